import { headOfFeed } from '../../repository/sql/sql-history.ts';
import type { Database } from './database.ts';
import { runAwaiting } from './postgres-runner.ts';

/** Notified by each commit that adds to the feed. */
export const FEED_CHANNEL = 'aglets_feed';
const POLL_MS = 2000;

/** Tells listeners when any process has added to the feed. Notifications can be lost, so it also looks for itself. */
export class FeedListeners {
  readonly #database: Database;
  readonly #listeners = new Set<() => void>();
  #stopWatching: (() => void) | undefined;
  #seenSeq: number | undefined;
  #isLooking = false;

  constructor(database: Database) {
    this.#database = database;
  }

  add(listener: () => void): () => void {
    this.#listeners.add(listener);
    this.#stopWatching ??= this.#watch();
    return () => void this.#listeners.delete(listener);
  }

  close(): void {
    this.#listeners.clear();
    this.#stopWatching?.();
    this.#stopWatching = undefined;
  }

  #watch(): () => void {
    const stopListening = this.#database.listen(FEED_CHANNEL, () => this.#tell());
    const timer = setInterval(() => void this.#look(), POLL_MS).unref();
    return () => {
      stopListening();
      clearInterval(timer);
    };
  }

  async #look(): Promise<void> {
    if (this.#isLooking || this.#listeners.size === 0) return;
    this.#isLooking = true;
    // An outage is reported by those who read. The next look makes up for this one.
    const head = await runAwaiting(this.#database, headOfFeed()).catch(() => undefined);
    this.#isLooking = false;
    if (!head || head.seq === this.#seenSeq) return;
    this.#seenSeq = head.seq;
    this.#tell();
  }

  #tell(): void {
    for (const listener of this.#listeners) listener();
  }
}
