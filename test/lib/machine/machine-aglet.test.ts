import { expect } from 'chai';
import { eventually } from '../../support/scratch.ts';
import { describeInBothDomains, expectFailure, expectTrace, traceOf } from '../../support/witness.ts';

/** A machine that starts in "a". `say` makes an entry action that logs. */
const machine = (states: string) => `import { MachineAglet } from 'aglets';
  const say = (text) => () => console.log(text);
  export default class extends MachineAglet { define() { return { initial: 'a', states: { ${states} } }; } }`;

describeInBothDomains('A state machine', (hosts) => {
  it('follows next, raised events and messages to its final state', async () => {
    const aglet = await hosts.home.create(
      machine(`a: { entry: say('a'), next: 'b' }, b: { entry: () => 'on', on: { on: 'c' } },
      c: { on: { peek: { action: () => 7 }, end: 'd' } }, d: { entry: say('d'), final: true }`),
    );
    expect(await aglet.sendMessage('peek')).to.equal(7);
    await expectFailure(aglet.sendMessage('on'), 'NotHandledException');
    expect(await aglet.sendMessage('end')).to.equal('d');
    await expectTrace(hosts.home, aglet, '[created] a d [disposed]');
  });

  it('enters a state at its host, and keeps a timeout over the hop and a restart', async () => {
    const server = await hosts.start();
    const aglet = await hosts.home.create(
      machine(
        `a: { at: () => '${server.url}', entry: say('there'), after: { ms: 2000, to: 'b' } }, b: { entry: say('late') }`,
      ),
    );
    await eventually(() => expect(traceOf(server, aglet)).to.include('[arrived] there'));
    await server.stop();
    await server.start();
    await eventually(() => expect(traceOf(server, aglet).match(/there|late/g)).to.eql(['there', 'late']));
  });

  it('takes the failure transition when a move fails', async () => {
    const aglet = await hosts.home.create(
      machine(
        `a: { at: () => '${hosts.away.url}nowhere', onFailure: 'b' }, b: { entry: () => console.log(this.getFailure().includes('nowhere')) }`,
      ),
    );
    await expectTrace(hosts.home, aglet, '[created] true');
  });

  it('logs a host that it passes over, if its own code does not ask why', async () => {
    const aglet = await hosts.home.create(
      machine(`a: { at: () => '${hosts.away.url}nowhere', onFailure: 'b' }, b: {}`),
    );
    await eventually(() => expect(traceOf(hosts.home, aglet)).to.match(/Going on after a failure: .*nowhere/));
  });

  it('has a failure only in the state that handles it, also over a hop and a restart', async () => {
    const server = await hosts.start();
    const aglet = await hosts.home.create(
      machine(`a: { entry: () => { throw new Error('down'); }, onFailure: 'b' },
      b: { at: () => '${server.url}', on: { ask: { action: () => this.getFailure() ?? 'none' }, go: 'c' } },
      c: { on: { ask: { action: () => this.getFailure() ?? 'none' } } }`),
    );
    await eventually(() => expect(traceOf(server, aglet)).to.include('[arrived]'));
    await server.stop();
    await server.start();
    expect(await eventually(() => aglet.sendMessage('ask'))).to.equal('down');
    await aglet.sendMessage('go');
    expect(await aglet.sendMessage('ask')).to.equal('none');
  });

  it('has the latest failure during a retry, and none once that succeeds', async () => {
    const aglet = await hosts.home.create(
      machine(`a: {
        entry: () => { console.log(this.getFailure()); if ((this.n = (this.n ?? 0) + 1) < 3) throw new Error('try' + this.n); },
        onFailure: 'a', on: { ask: { action: () => this.getFailure() ?? 'none' } } }`),
    );
    await expectTrace(hosts.home, aglet, '[created] undefined try1 try2');
    expect(await aglet.sendMessage('ask')).to.equal('none');
  });

  it('still shows a failure that it has no transition for after it is activated', async () => {
    const aglet = await hosts.home.create(machine(`a: { entry: () => { throw new Error('stuck'); } }`));
    await eventually(() => expect(hosts.home.failures.join()).to.include('stuck'));
    await aglet.deactivate();
    await aglet.activate();
    await expectFailure(aglet.sendMessage('anything'), 'NotHandledException');
    expect(hosts.home.textsOf('agletStateChanged').slice(-2)).to.eql(['a (failed: stuck)', 'a (failed: stuck)']);
  });

  it('takes its failure transition when an entry makes state that cannot be stored', async () => {
    const aglet = await hosts.home.create(
      machine(`a: { entry: () => { this.junk = () => {}; }, next: 'b', onFailure: 'c' }, b: {},
      c: { entry: () => console.log(this.junk, this.getFailure()), on: { go: 'b' } }`),
    );
    await eventually(() => expect(traceOf(hosts.home, aglet)).to.include('undefined this.junk cannot travel'));
    expect(await aglet.sendMessage('go')).to.equal('b');
  });

  it('lets the event of a slow entry action win over a timeout that came meanwhile', async () => {
    const aglet = await hosts.home.create(
      machine(`a: { entry: () => new Promise((done) => setTimeout(done, 40, 'won')), on: { won: 'b' }, after: { ms: 1, to: 'c' } },
      b: { entry: say('won') }, c: { entry: say('late') }`),
    );
    await expectTrace(hosts.home, aglet, '[created] won');
  });

  it("goes on from a checkpoint that was taken in a transition's action", async () => {
    const aglet = await hosts.home.create(
      machine(
        `a: { entry: () => 'on', on: { on: { to: 'b', action: async () => { if (!this.slept) { this.slept = true; await this.deactivate(1); } } } } }, b: { entry: say('b') }`,
      ),
    );
    await expectTrace(hosts.home, aglet, '[created] [deactivated] [activated] b');
  });

  it('answers messages between the steps of an endless loop', async () => {
    const aglet = await hosts.home.create(machine(`a: { next: 'a', on: { stop: 'b' } }, b: {}`));
    expect(await aglet.sendMessage('stop')).to.equal('b');
  });

  it('cannot be told from outside that its timeout has come', async () => {
    const aglet = await hosts.home.create(machine(`a: { after: { ms: 1e7, to: 'b' } }, b: {}`));
    await expectFailure(aglet.sendMessage('machine:timeout'), 'IllegalArgumentException');
  });

  it('is checked before it runs', async () => {
    await expectFailure(
      hosts.home.create(machine(`a: { next: 'typo' }`)),
      'AgletNotFoundException',
      '"a" leads to "typo"',
    );
    await expectFailure(hosts.home.create(machine('a: {}, b: {}')), 'AgletNotFoundException', 'nothing leads to "b"');
  });
});
