import { setImmediate as settle } from 'node:timers/promises';
import { expect } from 'chai';
import type { Clock } from '../../../../contexts/common/time/clock.ts';
import { type Deferred, deferred } from '../../../../contexts/common/time/deferred.ts';
import { Routine, UNTIL_WOKEN } from '../../../../contexts/common/time/routine.ts';

/** A routine whose rounds and timers end when the test says so. */
async function started() {
  const timers = new Map<number, () => void>();
  const clock: Clock = {
    now: () => 0,
    after(ms, callback) {
      timers.set(ms, callback);
      return () => void timers.delete(ms);
    },
  };
  const rounds: Deferred<number>[] = [];
  const routine = new Routine(clock, () => {
    rounds.push(deferred());
    return rounds.at(-1).promise;
  });
  const endRound = (waitMs: number) => settle(rounds.at(-1).resolve(waitMs));
  void routine.runSoon();
  await settle();
  return { routine, timers, rounds, endRound };
}

describe('Routine', () => {
  it('waits as long as each round says', async () => {
    const { timers, rounds, endRound } = await started();
    await endRound(0);
    await endRound(500);
    expect([rounds.length, [...timers.keys()]]).to.eql([2, [500]]);
    await settle(timers.get(500)());
    await endRound(UNTIL_WOKEN);
    expect([rounds.length, timers.size]).to.eql([3, 0]);
  });

  it('makes one more round for all who ask during a round', async () => {
    const { routine, timers, rounds, endRound } = await started();
    let answered = 0;
    for (const asked of [routine.runSoon(), routine.runSoon()]) void asked.then(() => answered++);
    await endRound(500);
    expect([rounds.length, timers.size, answered]).to.eql([2, 0, 0]);
    await endRound(UNTIL_WOKEN);
    expect([rounds.length, answered]).to.eql([2, 2]);
  });

  it('stops once its round is over, and leaves no timer', async () => {
    const { routine, timers, rounds, endRound } = await started();
    const asked = routine.runSoon();
    const stopped = routine.stop().then(() => 'stopped');
    expect(await Promise.race([stopped, settle('running')])).to.equal('running');
    await endRound(500);
    await Promise.all([asked, stopped]);
    expect([rounds.length, timers.size]).to.eql([1, 0]);
  });
});
