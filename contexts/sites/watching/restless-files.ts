import { RecentMap } from '../../../lib/recent-map.ts';
import { FILE_LIMIT, type Touch } from './edit.ts';
import type { SettleTimes } from './settle-times.ts';

/** Changes that follow each other without a long pause. */
interface Run {
  first: number;
  last: number;
}

interface FileRun extends Run {
  /** One write makes several events, so those within `editMs` count once. */
  writes: number;
  lastWrite: number;
}

/** A deploy may write a file twice, as when it copies it and then sets its owner. */
const RESTLESS_WRITES = 3;
/** In units of `deployMs`. Between writes that are further apart, a root has the time to settle. */
const RUN_PAUSE = 1.5;

/** Learns what changes all the time in a root, and so says nothing of a deploy. Times are given, in milliseconds. */
export class RestlessFiles {
  readonly #settleTimes: SettleTimes;
  /** In both, the stalest comes first. */
  readonly #files = new RecentMap<string, FileRun>(2 * FILE_LIMIT);
  readonly #areas = new RecentMap<string, Run>(2 * FILE_LIMIT);

  constructor(settleTimes: SettleTimes) {
    this.#settleTimes = settleTimes;
  }

  /** Tells whether the file is restless. No pause ends the run of one whose last edit `isWaiting` still. */
  noteFile({ file, isGone }: Touch, now: number, isWaiting: boolean): boolean {
    const { editMs, deployMs, longestMs } = this.#settleTimes;
    const before = this.#files.get(file);
    // The longer a file has been restless, the longer it must rest to count as an ordinary one again.
    const earnedMs = before && this.#isRestless(before) ? Math.min(before.last - before.first, longestMs) : 0;
    const goesOn = before && (isWaiting || now - before.last <= Math.max(RUN_PAUSE * deployMs, earnedMs));
    const run = goesOn ? { ...before, last: now } : { first: now, last: now, writes: 0, lastWrite: -Infinity };
    if (!isGone && now - run.lastWrite >= editMs) Object.assign(run, { writes: run.writes + 1, lastWrite: now });
    keep(this.#files, file, run, now - longestMs);
    return this.#isRestless(run);
  }

  /** For a file that is no page. Tells since when such files have kept changing in its area. */
  noteArea({ area }: Touch, now: number): number {
    const { unfinishedMs } = this.#settleTimes;
    const before = this.#areas.get(area);
    const first = before && now - before.last <= unfinishedMs ? before.first : now;
    keep(this.#areas, area, { first, last: now }, now - unfinishedMs);
    return first;
  }

  #isRestless({ first, last, writes }: FileRun): boolean {
    return writes >= RESTLESS_WRITES && last - first >= this.#settleTimes.restlessMs;
  }
}

/** Adds a run as the freshest, and forgets those that ended before `staleAt`. */
function keep<Kept extends Run>(runs: RecentMap<string, Kept>, key: string, run: Kept, staleAt: number): void {
  runs.set(key, run);
  for (const [other, { last }] of runs) {
    if (last >= staleAt) break;
    runs.delete(other);
  }
}
