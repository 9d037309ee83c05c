import { type Clock, within } from '../../../common/time/clock.ts';
import { deferred } from '../../../common/time/deferred.ts';

export const UNTIL_WOKEN = Number.POSITIVE_INFINITY;

/** Takes one step after another until it is stopped. A wake-up that comes during a step is not lost. */
export class Loop {
  readonly #ended: Promise<void>;
  readonly #stopping = new AbortController();
  #news = deferred<void>();

  /** `step` never rejects, and gives the milliseconds to wait before the next. */
  constructor(clock: Clock, step: (stopping: AbortSignal) => Promise<number>) {
    this.#ended = this.#run(clock, step);
  }

  /** Ends the wait. */
  wake(): void {
    this.#news.resolve();
  }

  /** Resolves when the last step is over. */
  stop(): Promise<void> {
    this.#stopping.abort();
    this.wake();
    return this.#ended;
  }

  async #run(clock: Clock, step: (stopping: AbortSignal) => Promise<number>): Promise<void> {
    const { signal } = this.#stopping;
    while (!signal.aborted) {
      this.#news = deferred();
      const waitMs = await step(signal);
      if (waitMs === UNTIL_WOKEN) await this.#news.promise;
      else if (waitMs > 0) await within(clock, waitMs, this.#news.promise, () => {});
    }
  }
}
