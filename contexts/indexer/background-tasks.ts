import { setMaxListeners } from 'node:events';
import { backOff } from '../../lib/back-off.ts';
import { messageOf } from '../../lib/error-record.ts';
import type { Cancel, Clock } from '../common/time/clock.ts';
import { StoreUnavailableError } from './repository/unavailable.ts';

const LONGEST_RETRY_MS = 900_000;

/** Work that the indexer does by itself, later. There is at most one task of each name, and none after `close`. */
export class BackgroundTasks {
  readonly clock: Clock;
  readonly #waiting = new Map<string, Cancel>();
  readonly #closing = new AbortController();
  readonly #firstRetryMs: number;
  readonly #log: (text: string) => void;

  constructor(clock: Clock, firstRetryMs: number, log: (text: string) => void) {
    this.clock = clock;
    this.#firstRetryMs = firstRetryMs;
    this.#log = log;
    // Every watch that is being made listens, and there may be many at once.
    setMaxListeners(0, this.#closing.signal);
  }

  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  /** No wait before the first attempt, and then twice as long each time. */
  backOff(attempts: number): number {
    return attempts === 0 ? 0 : backOff(attempts - 1, this.#firstRetryMs, LONGEST_RETRY_MS);
  }

  has(name: string): boolean {
    return this.#waiting.has(name);
  }

  /** Replaces a task of that name that has not begun. One that finds the database away is tried again. */
  after(name: string, ms: number, work: () => Promise<unknown>): void {
    this.cancel(name);
    if (this.closing.aborted) return;
    const tryAgain = (error: unknown): void => {
      if (!(error instanceof StoreUnavailableError)) throw error;
      if (!this.has(name)) this.after(name, this.#firstRetryMs, work);
    };
    const begin = (): void => {
      this.#waiting.delete(name);
      this.run(name, work().catch(tryAgain));
    };
    this.#waiting.set(name, this.clock.after(ms, begin));
  }

  /** For work that nobody waits for. */
  run(name: string, work: Promise<unknown>): void {
    work.catch((error) => this.closing.aborted || this.#log(`Could not ${name}: ${messageOf(error)}`));
  }

  cancel(name: string): void {
    this.#waiting.get(name)?.();
    this.#waiting.delete(name);
  }

  close(): void {
    this.#closing.abort(new Error('The indexer is stopping.'));
    for (const name of this.#waiting.keys()) this.cancel(name);
  }
}
