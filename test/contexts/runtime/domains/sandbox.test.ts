import { expect } from 'chai';
import { Signal } from '../../../../contexts/runtime/domains/sandbox/worker-protocol.ts';
import { eventually } from '../../../support/scratch.ts';
import { useServers } from '../../../support/servers.ts';
import { expectFailure, failuresOf, play, witness } from '../../../support/witness.ts';

describe('The sandbox', () => {
  const start = useServers();

  it('stops a loop, spares its neighbour, and quarantines one that keeps failing with its state intact @long', async () => {
    const server = await start({ limits: { cpuMs: 2000, strikes: 2 } });
    const [aglet, neighbour] = [await witness(server), await witness(server)];
    await neighbour.sendMessage('count');
    await play(aglet, 'this.count = 41; await this.snapshot()');
    for (const _ of [1, 2])
      await expectFailure(play(aglet, 'this.count = 0; for (;;);'), 'MessageException', 'computed for more');
    await expectFailure(aglet.sendMessage('count'), 'NotHandledException', 'quarantined');
    await aglet.activate();
    expect([await aglet.sendMessage('count'), await neighbour.sendMessage('count')]).to.eql([42, 2]);
  });

  it('gives each query its own answer, also when it is woken before that is ready', async () => {
    const { notify, store } = Atomics;
    // The worker's signals, as the server's thread passes them to Atomics.
    let signals: Int32Array | undefined;
    Atomics.store = ((array: Int32Array, index: number, value: number) => {
      signals = array;
      return store(array, index, value);
    }) as typeof store;
    // A status is announced while its query waits. The pause lets a worker that was woken look for the answer.
    const onEvent = ({ type }: { type: string }) => {
      if (type !== 'agletStateChanged' || !signals) return;
      notify(signals, Signal.ANSWERED);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
    };
    try {
      const aglet = await witness(await start({ onEvent }));
      expect(await play(aglet, 'for (let i = 0; i < 20; i++) this.setText(String(i)); return "done"')).to.equal('done');
    } finally {
      Atomics.store = store;
    }
  });

  it('passes on what an aglet has logged before it hangs in a built-in @long', async () => {
    const lines: unknown[] = [];
    const server = await start({ limits: { cpuMs: 1000 }, onEvent: ({ text }) => lines.push(text) });
    const script = 'const big = new Float64Array(1e6); console.log("last words"); for (;;) big.sort()';
    await expectFailure(play(await witness(server), script), 'MessageException', 'computed for more');
    expect(lines).to.include('last words');
  });

  for (const [what, script, reason, cpuMs] of [
    ['takes too much memory', 'const all = []; for (;;) all.push(new Uint8Array(1e6))', '32 MB of memory', 20_000],
    ['loops over a slow built-in', 'const big = new Float64Array(1e6); for (;;) big.sort()', 'computed for more', 2000],
  ] as const) {
    it(`ends an aglet that ${what}; its owner's others go on from their checkpoints, and strangers' undisturbed${what.startsWith('loops') ? ' @long' : ''}`, async () => {
      const [server, other] = [
        await start({ limits: { cpuMs, memoryBytes: 32 * 2 ** 20 } }),
        await start({ domain: 'trusted' }),
      ];
      await server.trust(other);
      const stranger = await (await witness(other)).dispatch(server.url);
      const [aglet, sibling, suspended] = [await witness(server), await witness(server), await witness(server)];
      await play(sibling, 'this.count = 1');
      await suspended.suspend(600_000);
      await stranger.sendMessage('count');
      await expectFailure(play(aglet, script), 'MessageException', reason);
      expect([await sibling.sendMessage('count'), await stranger.sendMessage('count')]).to.eql([2, 2]);
      expect(failuresOf(server, stranger)).to.eql([]);
      await eventually(async () => expect(await suspended.isActive()).to.equal(true));
    });
  }
});
