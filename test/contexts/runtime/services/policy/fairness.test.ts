import { expect } from 'chai';
import type { Clock } from '../../../../../contexts/common/time/clock.ts';
import { CpuBudget } from '../../../../../contexts/runtime/services/policy/cpu-budget.ts';
import { ServiceQueue } from '../../../../../contexts/runtime/services/policy/service-queue.ts';
import { useServers } from '../../../../support/servers.ts';
import { expectFailure, play, witness } from '../../../../support/witness.ts';

/** Stands still until `wake` moves it to its timer. */
function steppedClock() {
  let now = 0;
  let timer: { at: number; callback(): void } | undefined;
  const clock: Clock = {
    now: () => now,
    after(ms, callback) {
      timer = { at: now + ms, callback };
      return () => {
        timer = undefined;
      };
    },
  };
  const wake = () => {
    now = timer?.at ?? now;
    timer?.callback();
  };
  return { clock, wake };
}

describe('fair scheduling', () => {
  const start = useServers();

  it('has an owner pay for work by waiting, host services included', async () => {
    const { clock, wake } = steppedClock();
    const user = { owner: 'a', aglet: '1', budget: new CpuBudget(clock, 0.25) };
    const queue = new ServiceQueue(2);
    await queue.run(user, async (bill) => bill.charge(3000));
    const next = queue.run(user, async () => clock.now());
    await new Promise(setImmediate);
    wake();
    expect(await next).to.equal((3000 - 1000) / 0.25);
  });

  it('charges once for a time in which several calls of one owner were under way', () => {
    const budget = new CpuBudget(steppedClock().clock, 1);
    const totals = [
      [10, 20],
      [30, 40],
      [35, 45],
      [0, 50],
      [60, 70],
    ].map(([start, end]) => {
      budget.chargeSpan(start, end);
      return budget.totalMs;
    });
    expect(totals).to.deep.equal([10, 20, 25, 50, 60]);
  });

  it('gives host services to owners in turn, and to the aglets of one owner in turn', async () => {
    const { clock } = steppedClock();
    const queue = new ServiceQueue(1);
    const served: string[] = [];
    const ask = (name: string) =>
      queue.run({ owner: name.charAt(0), aglet: name, budget: new CpuBudget(clock, 1) }, async () => {
        served.push(name);
        await new Promise(setImmediate);
      });
    await Promise.all(['a1', 'a1', 'a1', 'a1', 'a2', 'b1', 'b1'].map(ask));
    expect(served).to.eql(['a1', 'b1', 'a1', 'b1', 'a2', 'a1', 'a1']);
  });

  it("runs an aglet between the many timers of its owner's other aglet", async () => {
    const server = await start();
    const [busy, other] = [await witness(server), await witness(server)];
    const tick = "for (const end = Date.now() + 10; Date.now() < end; ); console.log('tick')";
    await play(busy, `for (let i = 0; i < 3000; i++) setTimeout(() => { if (!globalThis.isOver) { ${tick} } })`);
    await new Promise((resolve) => setTimeout(resolve, 50));
    await play(other, 'globalThis.isOver = true');
    expect(server.output.filter((line) => line === 'tick').length).to.be.below(1500);
  });

  it('refuses what is too large or too intricate before the server parses it, and the aglet lives on', async () => {
    const server = await start({ limits: { reportSize: 2 ** 20 } });
    const aglet = await witness(server);
    const large = "'x'.repeat(2 ** 20)";
    for (const [script, reason] of [
      [`return ${large}`, 'larger than 1 MB'],
      [`await this.getAgletContext().getStorage('s').set('k', ${large})`, 'larger than 1 MB'],
      [`this.setText(${large})`, 'larger than 1 MB'],
      [`this.big = ${large}; try { await this.snapshot() } finally { delete this.big }`, 'larger than 1 MB'],
      ["await this.getAgletContext().getStorage('s').getMany(Array(100_001).fill(0))", 'more than 100000 values'],
    ] as const) {
      await expectFailure(play(aglet, script), 'MessageException', reason);
    }
    expect(await aglet.sendMessage('count')).to.equal(1);
  });
});
