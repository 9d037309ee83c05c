export type Cancel = () => void;

/** The runtime's only source of time, so that tests can replace it. */
export interface Clock {
  /** If so, aglets get their `Date` from it too. */
  readonly isVirtual?: boolean;
  /** Milliseconds since 1970. */
  now(): number;
  after(ms: number, callback: () => void): Cancel;
}

/** Node fires a longer timer at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: Date.now,

  after(ms, callback) {
    let timer: NodeJS.Timeout;
    const wait = (left: number): void => {
      const rest = left - LONGEST_TIMER_MS;
      timer = rest > 0 ? setTimeout(wait, LONGEST_TIMER_MS, rest) : setTimeout(callback, Math.max(left, 0));
    };
    wait(ms);
    return () => clearTimeout(timer);
  },
};

/** For measuring pauses: unlike `now`, it does not jump when the machine's clock is set. */
export function steadyNow(clock: Clock): number {
  return clock.isVirtual ? clock.now() : performance.now();
}

/** Resolves early when `stopping` aborts. */
export function sleep(clock: Clock, ms: number, stopping?: AbortSignal): Promise<void> {
  if (stopping?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const end = (): void => {
      cancel();
      stopping?.removeEventListener('abort', end);
      resolve();
    };
    const cancel = clock.after(ms, end);
    stopping?.addEventListener('abort', end);
  });
}

/** Settles as `promise` does, or as `otherwise` does if that takes longer than `ms`. */
export function within<Value>(
  clock: Clock,
  ms: number,
  promise: Promise<Value>,
  otherwise: () => Value,
): Promise<Value> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(ms, () => {
      try {
        resolve(otherwise());
      } catch (error) {
        reject(error);
      }
    });
    promise.then(resolve, reject).then(cancel);
  });
}

/** A clock whose timers can all be ended at once, when their server stops. They then never fire. */
export class StoppableClock implements Clock {
  readonly #clock: Clock;
  readonly #running = new Set<Cancel>();
  #isStopped = false;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get isVirtual(): boolean | undefined {
    return this.#clock.isVirtual;
  }

  now(): number {
    return this.#clock.now();
  }

  after(ms: number, callback: () => void): Cancel {
    if (this.#isStopped) return () => {};
    const cancel = this.#clock.after(ms, () => {
      this.#running.delete(cancel);
      callback();
    });
    this.#running.add(cancel);
    return () => {
      if (this.#running.delete(cancel)) cancel();
    };
  }

  stop(): void {
    this.#isStopped = true;
    for (const cancel of this.#running) cancel();
    this.#running.clear();
  }
}
