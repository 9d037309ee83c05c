import { type Clock, within } from './clock.ts';
import { deferred } from './deferred.ts';

/** How long a request for news is held. ATP gives up on a request after 30 s. */
const HOLD_MS = 20_000;

/**
 * Waits that news of their topic cuts short: the pauses of loops that retry, and requests that are held so that a
 * server which cannot be dialled still hears at once.
 */
export class Waiters {
  readonly #clock: Clock;
  readonly #topics = new Map<string, Set<() => void>>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Resolves at the next news, or after `ms` without any. */
  async wait(topic: string, ms = HOLD_MS): Promise<void> {
    const { promise, resolve } = deferred();
    const waiting = this.#topics.get(topic) ?? new Set();
    this.#topics.set(topic, waiting.add(resolve));
    await within(this.#clock, ms, promise, () => {});
    waiting.delete(resolve);
    if (waiting.size === 0) this.#topics.delete(topic);
  }

  wake(topic: string): void {
    for (const resolve of this.#topics.get(topic) ?? []) resolve();
  }
}
