import { type Cancel, systemClock } from '../../common/time/clock.ts';

/** Work that is done again and again, never twice at once, and sooner when there is cause. It must not reject. */
export class Routine {
  readonly #work: () => Promise<void>;
  readonly #intervalMs: number;
  #running: Promise<void> = Promise.resolve();
  #next?: Promise<void>;
  #cancelTimer?: Cancel;
  #isStopped = false;

  constructor(intervalMs: number, work: () => Promise<void>) {
    this.#intervalMs = intervalMs;
    this.#work = work;
  }

  /** Resolves at the end of a round that began after this call. The first call sets the routine going. */
  runSoon(): Promise<void> {
    this.#next ??= this.#running.then(() => {
      this.#next = undefined;
      this.#running = this.#round();
      return this.#running;
    });
    return this.#next;
  }

  stop(): void {
    this.#isStopped = true;
    this.#cancelTimer?.();
  }

  async #round(): Promise<void> {
    this.#cancelTimer?.();
    if (!this.#isStopped) await this.#work();
    if (!this.#isStopped) this.#cancelTimer = systemClock.after(this.#intervalMs, () => void this.runSoon());
  }
}
