import type { Clock } from './clock.ts';

/** The pauses of loops that retry, each of which news can cut short. */
export class Pauses {
  readonly #clock: Clock;
  readonly #ends = new Map<string, () => void>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  wait(key: string, ms: number): Promise<void> {
    this.hurry(key);
    return new Promise((resume) => {
      const cancel = this.#clock.after(ms, () => this.hurry(key));
      this.#ends.set(key, () => {
        cancel();
        this.#ends.delete(key);
        resume();
      });
    });
  }

  hurry(key: string): void {
    this.#ends.get(key)?.();
  }
}
