import type { Cancel, Clock } from './clock.ts';

/** A wait that only `runSoon` ends. */
export const UNTIL_WOKEN = Number.POSITIVE_INFINITY;

/** Never rejects, and gives the milliseconds to wait before the next. */
type Round = (stopping: AbortSignal) => Promise<number>;

/** Work that is done again and again, never twice at once, and sooner when there is cause. */
export class Routine {
  readonly #clock: Clock;
  readonly #round: Round;
  readonly #stopping = new AbortController();
  #running: Promise<void> = Promise.resolve();
  #next?: Promise<void>;
  #cancelTimer?: Cancel;

  constructor(clock: Clock, round: Round) {
    this.#clock = clock;
    this.#round = round;
  }

  /** With the same wait after each round. */
  static every(clock: Clock, intervalMs: number, work: () => Promise<unknown>): Routine {
    return new Routine(clock, () => work().then(() => intervalMs));
  }

  /** Resolves at the end of a round that began after this call. The first call sets the routine going. */
  runSoon(): Promise<void> {
    this.#next ??= this.#running.then(() => {
      this.#next = undefined;
      this.#running = this.#run();
      return this.#running;
    });
    return this.#next;
  }

  /** Resolves when the last round is over. */
  stop(): Promise<void> {
    this.#stopping.abort();
    this.#cancelTimer?.();
    return this.#running;
  }

  async #run(): Promise<void> {
    const { signal } = this.#stopping;
    this.#cancelTimer?.();
    if (signal.aborted) return;
    const waitMs = await this.#round(signal);
    if (signal.aborted || waitMs === UNTIL_WOKEN) return;
    if (waitMs > 0) this.#cancelTimer = this.#clock.after(waitMs, () => void this.runSoon());
    else void this.runSoon();
  }
}
