import type { DueQueue } from './due-queue.ts';
import type { PlanKeeper } from './plan-keeper.ts';

interface PlanChoresParts {
  keeper: PlanKeeper;
  due: DueQueue;
  now(): number;
  onReplanned(): void;
  onDone(): void;
  onFault(error: unknown): void;
}

/** A schedule's chores, which run in the background one at a time: making new plans, and scanning the due pages. */
export class PlanChores {
  readonly #parts: PlanChoresParts;
  #chore?: Promise<void>;
  #isReplanning = false;

  constructor(parts: PlanChoresParts) {
    this.#parts = parts;
  }

  /** The one that is running. It never rejects. */
  get chore(): Promise<void> | undefined {
    return this.#chore;
  }

  /** From when the plans are found to be outdated until all are made anew. */
  get isReplanning(): boolean {
    return this.#isReplanning;
  }

  /** When to `tend` for the next scan. Undefined if none is in sight, or a chore is running. */
  nextScanAt(): number | undefined {
    return this.#chore ? undefined : this.#parts.due.nextScanAt();
  }

  /** The interests or the bounds may have changed. */
  review(): void {
    this.#isReplanning = this.#parts.keeper.isOutdated;
  }

  /** Begins the chore that is due, if any is. */
  tend(): void {
    if (this.#chore) return;
    const { due, onDone, onFault } = this.#parts;
    const now = this.#parts.now();
    if (!this.#isReplanning && (due.nextScanAt() ?? Number.POSITIVE_INFINITY) > now) return;
    this.#chore = (this.#isReplanning ? this.#replan() : due.scan(now)).then(
      () => {
        this.#chore = undefined;
        onDone();
      },
      (error) => {
        this.#chore = undefined;
        onFault(error);
      },
    );
  }

  async #replan(): Promise<void> {
    await this.#parts.keeper.replan();
    this.review();
    this.#parts.onReplanned();
  }
}
