import { setTimeout as sleep } from 'node:timers/promises';
import type { VirtualClock } from '../../contexts/tools/testing/virtual-clock.ts';

/** Waits for `work`, which uses real files or sockets too, while a hundred times as much time passes on the clock. */
export async function hurried<Result>(clock: VirtualClock, work: Promise<Result>): Promise<Result> {
  const settled = Promise.allSettled([work]);
  while (!(await Promise.race([settled, sleep(10)]))) {
    const until = clock.now() + 1000;
    while (clock.fireNext(until));
  }
  return work;
}
