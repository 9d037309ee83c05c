import { setImmediate as giveWay } from 'node:timers/promises';
import { type Clock, within } from '../../common/time/clock.ts';
import { deferred } from '../../common/time/deferred.ts';
import type { FeedCursor, FeedStretch } from '../repository/history.ts';
import type { Repository } from '../repository/repository.ts';
import type { ChangeTest } from './changes/change-filter.ts';
import { selectAfter } from './changes/selection.ts';

export type FeedSource = Pick<Repository, 'history' | 'feedHead' | 'watch' | 'watches'>;

/** A filter may pass over a long feed. The reader then gets no entries, and a later place to ask from. */
const LONGEST_SCAN_MS = 2000;

export interface Reading {
  since: number;
  limit: number;
  test: ChangeTest;
  /** See `History.after`. */
  everyRow?: boolean;
  /** How long to wait for an entry, if there is none yet. */
  waitMs: number;
  /** Ends the wait. */
  signal: AbortSignal;
}

/** Not if the index has been made anew since, or restored to before it, however far the feed has grown again. */
export async function isInFeed({ history }: FeedSource, cursor: FeedCursor): Promise<boolean> {
  const { feed, seq } = await history.cursorAt(cursor.seq);
  return feed === cursor.feed && seq === cursor.seq;
}

/** The next entries, as soon as there are any. */
export async function readFeed({ history }: FeedSource, clock: Clock, reading: Reading): Promise<FeedStretch> {
  const { limit, test, everyRow, signal } = reading;
  const deadline = clock.now() + reading.waitMs;
  let news = deferred<void>();
  const wake = (): void => news.resolve();
  const stopListening = history.listen(wake);
  signal.addEventListener('abort', wake);
  try {
    for (let { since } = reading; ; news = deferred()) {
      const stretch = await selectAfter(history, test, { since, limit, everyRow, signal });
      if (stretch.entries.length > 0 || signal.aborted) return stretch;
      if (stretch.next === since) {
        if (clock.now() >= deadline) return stretch;
        await within(clock, deadline - clock.now(), news.promise, () => {});
      } else if (clock.now() >= deadline + LONGEST_SCAN_MS) return stretch;
      else await giveWay();
      // The server may be stopping, and its repository closed.
      if (signal.aborted) return stretch;
      since = stretch.next;
    }
  } finally {
    stopListening();
    signal.removeEventListener('abort', wake);
  }
}
