import { expect } from 'chai';
import { TestNetwork } from '../../../../../contexts/tools/testing/index.ts';
import { Message } from '../../../../../lib/index.ts';
import { A } from '../../../../support/networks.ts';
import { expectFailure } from '../../../../support/witness.ts';
import { counter, FIRST, MIGRATION, SECOND } from './versions.ts';

/** Counts its stops in `field`, and goes on to the next of its addresses in `callback`. */
const tourist = (field: string, callback: string, pauseMs: number, members = '') =>
  counter(
    field,
    `async onCreation(stops) { this.stops = stops; await this.dispatch(stops[0]); }
     async ${callback}() {
       console.log('${field}', ++this.${field});
       ${pauseMs ? `await new Promise((resolve) => setTimeout(resolve, ${pauseMs}));` : ''}
       await this.dispatch(this.stops[this.${field} % this.stops.length]);
     } ${members}`,
  );

describe('An upgrade, wherever the aglet is', () => {
  let network: TestNetwork;
  afterEach(() => network.stop());

  async function start() {
    network = await TestNetwork.start({ hosts: ['home', 'a', 'b', 'c'], delay: [5, 30] });
    return network.host('home');
  }

  /** Gives the names under which it has counted. No stop may be missing or counted twice. */
  async function stopsAfter(ms: number) {
    await network.advance(ms);
    const stops = network.output.filter((line) => /^(count|total) \d/.test(line)).map((line) => line.split(' '));
    expect(stops.map(([, number]) => Number(number))).to.eql(stops.map((_, index) => index + 1));
    expect(network.failures).to.eql([]);
    return stops.map(([field]) => field);
  }

  for (const [callback, pauseMs, names] of [
    ['run', 0, ['a', 'b', 'c']],
    ['run', 6000, ['a', 'b', 'c']],
    ['run', 500, ['a', 'home']],
    ['onArrival', 500, ['a', 'b']],
  ] as const) {
    it(`catches one that moves on ${pauseMs} ms into every ${callback}, among ${names}`, async () => {
      const home = await start();
      const aglet = await home.create(
        tourist('count', callback, pauseMs),
        names.map((name) => network.host(name).url),
      );
      await network.advance(2000);
      await home.context.upgradeAglet(aglet, tourist('total', callback, pauseMs, MIGRATION));
      const stops = await stopsAfter(1000 + 8 * pauseMs);
      expect(stops.join()).to.match(/^(count,)+(total,){5,}total$/);
    });
  }

  it('lets such an aglet tour on with its old code if the new fails on arrival', async () => {
    const home = await start();
    const aglet = await home.create(tourist('count', 'run', 500), [A, network.host('b').url]);
    await network.advance(2000);
    const broken = tourist('total', 'run', 500, "onArrival() { throw new Error('lost'); }");
    await expectFailure(home.context.upgradeAglet(aglet, broken), 'AgletNotFoundException', 'onArrival. Error: lost');
    const before = network.output.length;
    expect(await stopsAfter(30_000)).not.to.include('total');
    expect(network.output.length - before).to.be.above(20);
  });

  async function counting() {
    const home = await start();
    const aglet = await home.create(FIRST);
    await aglet.sendMessage('add');
    await aglet.dispatch(A);
    const play = (script: string) => aglet.sendMessage(new Message('do', script));
    return { aglet, play, upgrade: () => home.context.upgradeAglet(aglet, SECOND) };
  }

  it('leaves an inactive one asleep across a crash, until a message wakes the new code', async () => {
    const { aglet, play, upgrade } = await counting();
    await play("this.getMessageManager().setPriority('add', api.MessageManager.ACTIVATE_AGLET)");
    await aglet.deactivate(0);
    await upgrade();
    await network.host('a').crash();
    await network.host('a').start();
    expect(await aglet.isActive()).to.equal(false);
    expect(await aglet.sendMessage('add')).to.eql(['total', 2]);
  });

  it('makes a suspended one active, with its alarms', async () => {
    const { aglet, play, upgrade } = await counting();
    await play("this.getAgletContext().setAlarm('ring', 5000)");
    await aglet.suspend(60_000);
    await upgrade();
    expect(await aglet.sendMessage('add')).to.eql(['total', 2]);
    await network.advance(120_000);
    expect(network.output.filter((line) => line.endsWith('ring'))).to.eql(['total ring']);
  });

  it('leaves a suspended one so, until its time, if the new code fails', async () => {
    const { aglet } = await counting();
    await aglet.suspend(60_000);
    const broken = counter('total', "onUpgrade() { throw new Error('hook'); }");
    await expectFailure(network.host('home').context.upgradeAglet(aglet, broken), 'AgletNotFoundException', 'hook');
    expect(await aglet.isActive()).to.equal(false);
    await network.advance(60_000);
    expect(await aglet.sendMessage('add')).to.eql(['count', 2]);
  });

  it('refuses a posted one, in the outbox and in the port, and takes it once it is collected', async () => {
    const { aglet, play, upgrade } = await counting();
    const { context } = network.host('b');
    const port = context.getPort('jobs');
    await port.open('anyone', { takesAglets: true });
    network.host('b').disconnect();
    await play(`await this.getAgletContext().getPort('jobs', '${context.getHostingURL()}').postAglet(this.getProxy())`);
    await expectFailure(upgrade(), 'NotHandledException', 'waits in the outbox');
    await network.host('b').reconnect();
    await network.advance(120_000);
    await expectFailure(upgrade(), 'NotHandledException', 'jobs');
    await port.collect();
    await upgrade();
    expect(await aglet.sendMessage('add')).to.eql(['total', 2]);
  });
});
