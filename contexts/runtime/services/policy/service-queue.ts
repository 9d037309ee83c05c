import { RoundRobin } from '../../../common/round-robin.ts';
import type { CpuBudget } from './cpu-budget.ts';

/** How a host service bills the owner that it works for. */
export interface Bill {
  charge(ms: number): void;
  /** For the time since that `performance.now()`, unless the owner has paid for it in this way already. */
  chargeSince(start: number): void;
  /** For long work, between its steps: waits while the owner is over its share. */
  pace(): Promise<void>;
}

/** A number of slots, for which those who wait take turns by key. */
class Slots {
  readonly #waiting = new RoundRobin<string, () => void>();
  #free: number;

  constructor(count: number) {
    this.#free = count;
  }

  async enter(key: string): Promise<void> {
    if (this.#free > 0) this.#free--;
    else await new Promise<void>((admit) => this.#waiting.add(key, admit));
  }

  leave(): void {
    const admit = this.#waiting.take();
    if (admit) admit();
    else this.#free++;
  }
}

/** Bounds the host services at work. Owners take turns, so do each owner's aglets, and none gets over half. */
export class ServiceQueue {
  readonly #count: number;
  readonly #shared: Slots;
  readonly #byOwner = new Map<string, Slots>();

  constructor(count: number) {
    this.#count = count;
    this.#shared = new Slots(count);
  }

  async run<Result>(
    { owner, aglet, budget }: { owner: string; aglet: string; budget: CpuBudget },
    work: (bill: Bill) => Promise<Result>,
  ): Promise<Result> {
    const own = this.#byOwner.get(owner) ?? new Slots(Math.ceil(this.#count / 2));
    this.#byOwner.set(owner, own);
    const enter = async (): Promise<void> => {
      await budget.whenAllowed();
      await this.#shared.enter(owner);
    };
    const pace = async (): Promise<void> => {
      this.#shared.leave();
      await enter();
    };
    await own.enter(aglet);
    await enter();
    try {
      const chargeSince = (start: number): void => budget.chargeSpan(start, performance.now());
      return await work({ charge: (ms) => budget.charge(ms), chargeSince, pace });
    } finally {
      this.#shared.leave();
      own.leave();
    }
  }
}
