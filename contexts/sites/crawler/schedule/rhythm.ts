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
/** A guess counts for half an observed change, so the first visits outweigh it. */
const GUESS_WEIGHT = 0.5;
/** What a visit leaves of the evidence before it. A run of like results suggests that the page has new habits. */
const MEMORY = { usual: 0.85, afterRun: 0.55 };
const RUN_LENGTH = 4;
/** With two visits for each change, most find none. Visits that all find one would not show how often it changes. */
const VISITS_PER_CHANGE = 2;
/** Freshness alone would give up on a page that changes far faster than it can be visited. Its links are needed. */
const MOST_CHANGES_PER_WAIT = 8;

/** The rhythm that leads to this interval. */
export function guessRhythm(intervalMs: number): Rhythm {
  return { changes: GUESS_WEIGHT, spanMs: GUESS_WEIGHT * VISITS_PER_CHANGE * intervalMs, history: [] };
}

/** After a visit at `at`, `gapMs` after the one before. One that follows closely, as a sync may, teaches little. */
export function learn(rhythm: Rhythm, at: number, gapMs: number, isChanged: boolean, bounds: Bounds): Rhythm {
  const history = [...rhythm.history, [at, isChanged] as Rhythm['history'][number]].slice(-HISTORY_LENGTH);
  const isRun = history.length >= RUN_LENGTH && history.slice(-RUN_LENGTH).every(([, each]) => each === isChanged);
  const share = isChanged ? 1 : Math.min(gapMs / intervalOf(rhythm, 1, bounds), 1);
  const memory = (isRun ? MEMORY.afterRun : MEMORY.usual) ** share;
  // A visit cannot tell one change from several, so it counts as many as were to be expected, given that there was one.
  const expected = Math.max(gapMs, 1) / meanGapOf(rhythm);
  const changes = rhythm.changes * memory + (isChanged ? expected / -Math.expm1(-expected) : 0);
  const spanMs = Math.max(rhythm.spanMs * memory + gapMs, 1);
  // An estimate far beyond the bounds would take long to come back.
  const [fewest, most] = [spanMs / (4 * VISITS_PER_CHANGE * bounds.greatestMs), spanMs / (bounds.leastMs / 2)];
  return { changes: clamp(changes, fewest, most), spanMs, history };
}

/** The mean time between changes. */
export function meanGapOf({ changes, spanMs }: Pick<Rhythm, 'changes' | 'spanMs'>): number {
  return spanMs / changes;
}

/** Staleness grows with the square of a short wait, so a weight shortens the wait by its root. */
export function intervalOf(rhythm: Rhythm, weight: number, { leastMs, greatestMs }: Bounds): number {
  return clamp(meanGapOf(rhythm) / VISITS_PER_CHANGE / Math.sqrt(weight), leastMs, greatestMs);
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
