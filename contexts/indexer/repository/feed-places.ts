import { createHash } from 'node:crypto';
import type { FeedCursor, FeedEntry } from './history.ts';

/** Bounds the time that one read can take to find a quiet site's entries. */
export const MAX_SCANNED = 50_000;

/** The last entry that a read from `since` looks at. */
export function endOfStretch(since: number, head: number): number {
  return Math.max(since, Math.min(head, since + MAX_SCANNED));
}

/** The place after this entry, or at the start, of the feed with that id. */
export function cursorAfter(id: string, entry: FeedEntry | undefined): FeedCursor {
  const feed = createHash('sha256').update(`${id} ${entry?.at} ${entry?.url}`).digest('hex').slice(0, 32);
  return { feed, seq: entry?.seq ?? 0 };
}
