import { setImmediate as giveWay } from 'node:timers/promises';
import type { ChangeKind, FeedEntry, FeedStretch, History } from '../../repository/history.ts';
import type { ChangeFilter, ChangeTest } from './change-filter.ts';
import { Comparison, changeIn } from './comparison.ts';

/** How long one read may spend on pages' words. It gives way to other work meanwhile. */
const READING_MS = 2000;
const RECENT_BATCH = 200;

/** A minor change would show nothing without the surroundings. */
export function comparisonFor(
  history: History,
  entry: FeedEntry,
  filter: ChangeFilter,
): Promise<Comparison | undefined> {
  return Comparison.of(history, changeIn(entry), filter.minor === true || entry.minor === true);
}

/** Those of the next `limit` entries that pass. It may stop early, but `next` always moves on if the feed does. */
export async function selectAfter(
  history: History,
  test: ChangeTest,
  { signal, ...range }: { since: number; limit: number; everyRow?: boolean; signal: AbortSignal },
): Promise<FeedStretch> {
  const stretch = await history.after({ ...range, site: test.filter.site });
  const deadline = performance.now() + READING_MS;
  const entries: FeedEntry[] = [];
  for (const entry of stretch.entries) {
    if (await passes(history, test, entry)) entries.push(entry);
    if (signal.aborted || performance.now() > deadline) return { entries, next: entry.seq };
  }
  return { entries, next: stretch.next };
}

/** The newest entries that pass, as far back as there is time to look. */
export async function selectRecent(history: History, test: ChangeTest, limit: number): Promise<FeedEntry[]> {
  const { site, minor, change: kinds } = test.filter;
  const range = {
    site,
    minor: minor ? undefined : false,
    change: kinds?.length === 1 ? (kinds[0] as ChangeKind) : undefined,
  };
  const deadline = performance.now() + READING_MS;
  const entries: FeedEntry[] = [];
  for (let before: number | undefined; ; ) {
    const batch = await history.recent({ ...range, limit: RECENT_BATCH, before });
    for (const entry of batch) {
      if (await passes(history, test, entry)) entries.push(entry);
      if (entries.length === limit || performance.now() > deadline) return entries;
    }
    if (batch.length < RECENT_BATCH) return entries;
    before = batch.at(-1)?.seq;
    await giveWay();
  }
}

async function passes(history: History, test: ChangeTest, entry: FeedEntry): Promise<boolean> {
  if (!test.admits(entry)) return false;
  return !test.readsWords || test.passes(entry.change, await comparisonFor(history, entry, test.filter));
}
