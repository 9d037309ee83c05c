import { within } from '../../common/time/clock.ts';
import { deferred } from '../../common/time/deferred.ts';
import type { BackgroundTasks } from '../background-tasks.ts';
import type { Intake, Receipt } from '../intake/intake.ts';
import type { Watch } from '../repository/repository.ts';
import type { WatchCopies } from '../watch-copies.ts';
import type { Detectors } from './detectors.ts';

export interface GreetingParts {
  intake: Intake;
  detectors: Detectors;
  watchCopies: WatchCopies;
  tasks: BackgroundTasks;
}

/** When a detector has not greeted by now, its host is asked whether it lets it work. */
const REST_INQUIRY_MS = 2000;
/** A host whose other detectors are reporting can reach the indexer, and is only busy. It gets so many waits. */
const WAITS_FOR_BUSY_HOST = 15;
/** So many digests without pages in one wait show the same: the greeting may be queued behind heartbeats. */
const BUSY_DIGESTS = 10;

/**
 * Launches a detector, and resolves to its first digest, or to nothing if that does not come in time.
 * Rejects if it is known that it will not come.
 */
export async function launchAndHear(
  { intake, detectors, watchCopies, tasks: { clock, closing } }: GreetingParts,
  watch: Watch,
  inventory: string,
  waitMs: number,
): Promise<Receipt | undefined> {
  const greeting = deferred<Receipt | Error | undefined>();
  let heard = 0;
  const giveUp = (): void => greeting.resolve(closing.reason);
  closing.addEventListener('abort', giveUp);
  const stops = [
    () => closing.removeEventListener('abort', giveUp),
    intake.listen((receipt) => {
      const { site, changes } = receipt.digest;
      if (receipt.agletId === watch.agletId) greeting.resolve(receipt);
      else if (watchCopies.watchOf(site)?.host === watch.host) heard += changes.length > 0 ? BUSY_DIGESTS : 1;
    }),
    detectors.onRefusal((agletId, reason) => {
      if (agletId === watch.agletId) greeting.resolve(new Error(`The host did not take the detector. ${reason}`));
    }),
  ];
  async function inquire(): Promise<void> {
    const found = await detectors.locate(watch);
    if (found.state === 'resting') greeting.resolve(new Error(`For now ${found.reason}.`));
  }

  try {
    await detectors.launch(watch, inventory || undefined);
    closing.throwIfAborted();
    stops.push(clock.after(Math.min(REST_INQUIRY_MS, waitMs / 2), inquire));
    for (let count = 0; count < WAITS_FOR_BUSY_HOST; count++) {
      heard = 0;
      const outcome = await within(clock, waitMs, greeting.promise, () => undefined);
      if (outcome instanceof Error) throw outcome;
      if (outcome || heard < BUSY_DIGESTS) return outcome;
    }
    return undefined;
  } finally {
    for (const stop of stops) stop();
  }
}
