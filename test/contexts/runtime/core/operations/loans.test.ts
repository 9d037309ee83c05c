import { Worker } from 'node:worker_threads';
import { expect } from 'chai';
import type { AgletProxy } from '../../../../../lib/index.ts';
import { type TestServer, useServers } from '../../../../support/servers.ts';
import { describeInBothDomains, expectFailure, failuresOf, play, witness } from '../../../../support/witness.ts';

/** Begins a caller's script. After `warm()`, a sandbox delivers the next call to `callee` by itself. */
const calling = (callee: AgletProxy) => `
  const callee = this.getAgletContext().getAgletProxy(new api.AgletID('${callee.getAgletID()}'));
  const ask = (script) => callee.sendMessage(new api.Message('do', script));
  const attempt = (script) => ask(script).catch((error) => error.name + ': ' + error.message);
  const warm = async () => { for (let i = 0; i < 20; i++) await ask('return 1'); };`;

async function pair(server: TestServer) {
  const [caller, callee] = [await witness(server), await witness(server)];
  const run = <Reply>(script: string) => play<Reply>(caller, calling(callee) + script);
  const afterMany = (script: string) => run(`await warm(); return attempt(${JSON.stringify(script)})`);
  return { caller, callee, run, afterMany };
}

describeInBothDomains('A call after many to the same aglet', (hosts) => {
  for (const [what, script, reply] of [
    ['gives no reply', '', null],
    ['replies with objects', 'return new Map([[1, [2n]]])', new Map([[1, [2n]]])],
    ['waits first', 'await sleep(1); return 2', 2],
    ['asks its host first', 'this.setText("busy"); return this.getText()', 'busy'],
    ['defers its reply', 'm.enableDeferedReply(); setTimeout(() => m.sendReply(3), 1)', 3],
    ['calls itself', 'return this.getProxy().sendMessage(new api.Message("do", "return 4"))', 4],
    ['throws', 'throw new RangeError("no")', 'MessageException: The handler of "do" failed: RangeError: no'],
    ['disposes of its aglet', 'await this.dispose()', null],
  ] as const) {
    it(`reaches a handler that ${what}`, async () => {
      expect(await (await pair(hosts.home)).afterMany(script)).to.eql(reply);
    });
  }

  it('names its sender and its time', async () => {
    const { caller, run } = await pair(hosts.home);
    const script = 'return [String(m.getSender().proxy.getAgletID()), m.getSender().owner, m.getTimeStamp()]';
    const [before, [id, owner, time]] = await run<[number, [string, string, number]]>(
      `await warm(); return [Date.now(), await ask(${JSON.stringify(script)})]`,
    );
    expect([id, owner]).to.eql([String(caller.getAgletID()), hosts.home.server.id]);
    expect(time).to.be.within(before, Date.now());
  });

  it('reports an error that comes after the reply', async () => {
    const { callee, afterMany } = await pair(hosts.home);
    expect(await afterMany('m.sendReply(5); throw new Error("late")')).to.equal(5);
    await play(callee, '');
    expect(failuresOf(hosts.home, callee)).to.eql(['Handling "do" failed: Error: late']);
  });

  it('is handled once, and what it changes is kept', async () => {
    const server = await hosts.start();
    const { callee, run } = await pair(server);
    const counts = await run(`const all = [];
      for (let i = 0; i < 300; i++) all.push(await ask(i % 3 ? 'return this.count' : 'return ++this.count'));
      return all`);
    expect(counts).to.eql(Array.from({ length: 300 }, (_, i) => Math.floor(i / 3) + 1));
    await callee.dispatch(hosts.away.url);
    expect(await play(callee, 'return this.count')).to.equal(100);
  });

  it('does not overtake a one-way message', async () => {
    const { run } = await pair(hosts.home);
    const counts = await run(`const all = [];
      for (const waits of [false, true, false, true]) {
        await warm();
        const sent = callee.sendOnewayMessage(new api.Message('do', 'this.count++'));
        if (waits) await sent;
        all.push(await ask('return this.count'));
      }
      return all`);
    expect(counts).to.eql([1, 2, 3, 4]);
  });

  it('does not run beside a turn that is open', async () => {
    const { callee, run } = await pair(hosts.home);
    const seen = run(`const seen = new Set();
      for (let count = 0; count < 10; seen.add(count % 2)) count = await ask('return this.count');
      return seen`);
    for (let i = 0; i < 5; i++) await play(callee, 'this.count++; await sleep(5); this.count++');
    expect(await seen).to.eql(new Set([0]));
  });

  it('is refused once the aglet has closed its mailbox, or is deactivated', async () => {
    const closing = await pair(hosts.home);
    const reply = closing.run(`await warm(); await ask('this.getMessageManager().destroy()'); return attempt('')`);
    expect(await reply).to.include('has closed its mailbox');

    const { callee, run } = await pair(hosts.home);
    const calls = run(`await ask('this.count = 1'); for (;;) await ask('')`);
    calls.catch(() => {});
    while ((await play(callee, 'await sleep(5); return this.count')) === 0);
    await callee.deactivate();
    await expectFailure(calls, 'MessageException', 'is inactive');
  });

  it('follows its aglet to another server', async () => {
    const { run } = await pair(hosts.home);
    const move = JSON.stringify(`await this.dispatch('${hosts.away.url}')`);
    const where = 'return this.getAgletContext().getHostingURL()';
    expect(await run(`await warm(); await ask(${move}); return ask('${where}')`)).to.equal(hosts.away.url);
  });

  it('is found in a circle', async () => {
    const { afterMany } = await pair(hosts.home);
    expect(await afterMany('await m.getSender().proxy.sendMessage("count")')).to.include('wait for each other');
  });

  it('is held to the limit on size, and so is its reply', async () => {
    const { run, afterMany } = await pair(await hosts.start({ limits: { valueSize: 2000 } }));
    expect(await run('await warm(); return attempt(" ".repeat(2000))')).to.include('The message "do" is');
    expect(await afterMany('return " ".repeat(2000)')).to.include('The reply to "do" is');
  });
});

describe('Calls within one sandbox', () => {
  const start = useServers();

  it("mostly do without the server's thread", async () => {
    const { run } = await pair(await start());
    const { postMessage } = Worker.prototype;
    let crossings = 0;
    Worker.prototype.postMessage = function (...args) {
      crossings++;
      postMessage.apply(this, args);
    };
    await run('for (let i = 0; i < 1000; i++) await ask("return 1")').finally(() => {
      Worker.prototype.postMessage = postMessage;
    });
    // Each would otherwise take two.
    expect(crossings).to.be.below(1000);
  });

  it('are held to protections, as soon as those change', async () => {
    const [server, other] = [await start(), await start()];
    await Promise.all([server.trust(other), other.trust(server)]);
    const { caller, run } = await pair(server);
    // After a stranger's host, it no longer speaks for its owner.
    await caller.dispatch(other.url);
    await caller.dispatch(server.url);
    const allow = (kind: string) =>
      JSON.stringify(`this.setProtections(new api.Protections([new api.MessageProtection('*', '${kind}')]))`);
    const refusals = await run<string[]>(`await ask(${allow('do')}); await warm();
      const other = await callee.sendMessage('count').catch(String);
      await warm(); await ask(${allow('count')});
      return [other, await attempt('')]`);
    expect(refusals[0]).to.include('takes no "count" message');
    expect(refusals[1]).to.include('takes no "do" message');
  });

  it('cannot be passed off as begun', async () => {
    const { run } = await pair(await start());
    const forged = `const request = { op: 'message', kind: 'count', arg: '[0]', type: 0 };
      await warm(); await callee.link().call('request', { target: callee.ref, request, isBegun: true })`;
    await expectFailure(run(forged), 'MessageException', 'No turn was lent');
  });

  for (const [what, script] of [
    ['loops', 'for (;;);'],
    ['hangs in a built-in', 'const big = new Float64Array(1e6); for (;;) big.sort()'],
  ]) {
    it(`stop the handler that ${what}, and blame no other @long`, async () => {
      const server = await start({ limits: { cpuMs: 1000 } });
      const { caller, callee, afterMany } = await pair(server);
      expect(String(await afterMany(script as string).catch(String))).to.include('computed for more');
      expect(failuresOf(server, callee).join()).to.include('The aglet was stopped: it computed');
      expect(failuresOf(server, caller).join()).not.to.include('The aglet was stopped: it computed');
    });
  }
});
