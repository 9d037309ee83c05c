// How often a page changes, as far as visits have shown, and what follows from that.

export interface Bounds {
  leastMs: number;
  greatestMs: number;
}

/** Changes are taken to come at random, at the rate `changes / spanMs`. Old evidence counts less in both. */
export interface Rhythm {
  changes: number;
  spanMs: number;
  /** The last few visits, oldest first. */
  history: [at: number, isChanged: boolean][];
}

const HISTORY_LENGTH = 12;
/** A guess counts for one observed change. */
const GUESS_WEIGHT = 1;
/**
 * What a visit leaves of the evidence before it. An estimate from a few visits swings widely, and uneven waits cost
 * more freshness than the estimate wins. So it forgets quickly only when the estimate is in doubt.
 */
const MEMORY = { usual: 0.98, inDoubt: 0.4 };
/** A run of like results that had a smaller chance than this suggests that the page has new habits. */
const SURPRISE = 0.01;
/**
 * Freshness alone would give up on a page that changes faster than it can be visited. But its links are needed, and
 * visits that all find a change could never show the estimate to be wrong.
 */
const MOST_CHANGES_PER_WAIT = 3;

export function guessRhythm(meanGapMs: number): Rhythm {
  return { changes: GUESS_WEIGHT, spanMs: GUESS_WEIGHT * meanGapMs, history: [] };
}

/** After a visit at `at`, `gapMs` after the one before. One that follows closely, as a sync may, teaches little. */
export function learn(rhythm: Rhythm, at: number, gapMs: number, isChanged: boolean, bounds: Bounds): Rhythm {
  const history = [...rhythm.history, [at, isChanged] as Rhythm['history'][number]].slice(-HISTORY_LENGTH);
  // Visits that all find a change do not show how much more often it changes.
  const isRestless = history.length === HISTORY_LENGTH && history.every(([, each]) => each);
  const isInDoubt = isRestless || chanceOfLastRun(history, meanGapOf(rhythm)) < SURPRISE;
  const share = isChanged ? 1 : Math.min(gapMs / intervalOf(rhythm, 1, bounds), 1);
  const memory = (isInDoubt ? MEMORY.inDoubt : MEMORY.usual) ** share;
  // A visit cannot tell one change from several, so it counts as many as were to be expected, given that there was one.
  const expected = Math.max(gapMs, 1) / meanGapOf(rhythm);
  const changes = rhythm.changes * memory + (isChanged ? expected / -Math.expm1(-expected) : 0);
  const spanMs = Math.max(rhythm.spanMs * memory + gapMs, 1);
  // An estimate far beyond the bounds would take long to come back.
  const [fewest, most] = [spanMs / meanGapFor(2 * bounds.greatestMs, bounds), spanMs / (bounds.leastMs / 2)];
  return { changes: clamp(changes, fewest, most), spanMs, history };
}

/** Of the latest visits that all found a change, or all found none. */
function chanceOfLastRun(history: Rhythm['history'], meanGapMs: number): number {
  let chance = 1;
  for (const [index, [at, isChanged]] of history.entries()) {
    const [before, wasChanged] = history[index - 1] ?? [];
    if (before === undefined) continue;
    const ofChange = chanceOfChange(meanGapMs, at - before);
    chance = (isChanged === wasChanged ? chance : 1) * (isChanged ? ofChange : 1 - ofChange);
  }
  return chance;
}

/** The mean time between changes. */
export function meanGapOf({ changes, spanMs }: Pick<Rhythm, 'changes' | 'spanMs'>): number {
  return spanMs / changes;
}

/** The geometric middle of the bounds. A page that changes this often is visited this often. */
export function usualInterval({ leastMs, greatestMs }: Bounds): number {
  return Math.sqrt(leastMs * greatestMs);
}

/**
 * Staleness grows with the square of a short wait. So requests win the most when the wait goes by the root of the time
 * between changes, and of the weight. In proportion to that time, they would win less than even waits for all pages.
 */
export function intervalOf(rhythm: Rhythm, weight: number, bounds: Bounds): number {
  return clamp(Math.sqrt((meanGapOf(rhythm) * usualInterval(bounds)) / weight), bounds.leastMs, bounds.greatestMs);
}

/** The time between changes that leads to this interval. */
export function meanGapFor(intervalMs: number, bounds: Bounds): number {
  return intervalMs ** 2 / usualInterval(bounds);
}

/** The interval, scattered by `luck` (0 to 1) so that pages which were fetched together do not fall due together. */
export function waitFor(intervalMs: number, luck: number, { leastMs, greatestMs }: Bounds): number {
  const shortest = Math.max(Math.min(intervalMs * 0.8, greatestMs * 0.6), leastMs);
  // The last tenth of the greatest interval is left for the visit itself.
  const longest = Math.max(Math.min(intervalMs * 1.2, greatestMs * 0.9), shortest);
  return Math.round(shortest + luck * (longest - shortest));
}

export function chanceOfChange(meanGapMs: number, ageMs: number): number {
  return -Math.expm1(-Math.max(ageMs, 0) / meanGapMs);
}

/**
 * The fresh time that is won by visiting now: the chance of a change, times how long the new copy would last, less
 * what a later visit would win as well. The chance alone would spend a budget on pages that are stale again at once.
 */
export function gainOfVisit(meanGapMs: number, ageMs: number): number {
  const lifeMs = Math.max(meanGapMs, ageMs / MOST_CHANGES_PER_WAIT);
  const chance = chanceOfChange(lifeMs, ageMs);
  return chance * lifeMs - (1 - chance) * Math.max(ageMs, 0);
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}
