import { HOUR_MS } from '../../../lib/time-units.ts';
import type { Clearance } from '../sources/page-source.ts';

const FIRST_PAUSE_MS = 1000;
/** Past either of these, the rounds that ask for every page will do. */
const LONGEST_PAUSE_MS = 4 * HOUR_MS;
const SIZE_LIMIT = 10_000;

/** Files that exist, but that the web server does not have yet or has failed on. Each pause is twice the last. */
export class RetryList {
  readonly #waiting = new Map<string, { pauseMs: number; dueAt: number }>();
  readonly #now: () => number;

  constructor(now: () => number) {
    this.#now = now;
  }

  get dueAt(): number {
    return Math.min(...Array.from(this.#waiting.values(), ({ dueAt }) => dueAt));
  }

  /** Returns whether the URL is new to the list. */
  note(url: string, { status }: Clearance): boolean {
    if (status !== 'missing' && status !== 'failed') this.#waiting.delete(url);
    else if (!this.#waiting.has(url) && this.#waiting.size < SIZE_LIMIT) {
      this.#waiting.set(url, { pauseMs: FIRST_PAUSE_MS, dueAt: this.#now() + FIRST_PAUSE_MS });
      return true;
    }
    return false;
  }

  takeDue(): string[] {
    const now = this.#now();
    const due = [...this.#waiting].filter(([, { dueAt }]) => dueAt <= now);
    for (const [url, { pauseMs }] of due) {
      if (pauseMs > LONGEST_PAUSE_MS) this.#waiting.delete(url);
      else this.#waiting.set(url, { pauseMs: pauseMs * 2, dueAt: now + pauseMs * 2 });
    }
    return due.map(([url]) => url);
  }
}
