import { LimitExceededException } from '../../../lib/exceptions.ts';
import { megabytes } from '../limits.ts';

/** A write that waits for the aglet's next checkpoint. */
export interface Effect {
  size: number;
  /** Runs inside the checkpoint's transaction. */
  apply(): void;
  committed?(): void;
  /** The instance ended first, so it will never be applied. */
  discarded?(): void;
}

/** What each effect costs, however small it is. */
const OVERHEAD = 256;

/** One instance's storage writes, posts and takes since its last checkpoint. They are committed with it, or never. */
export class Ledger {
  readonly #maxSize: number;
  #effects: Effect[] = [];
  #size = 0;
  #isClosed = false;

  constructor(maxSize: number) {
    this.#maxSize = maxSize;
  }

  get isDirty(): boolean {
    return this.#effects.length > 0;
  }

  add(effect: Effect): void {
    if (this.#size + effect.size + OVERHEAD > this.#maxSize) {
      const limit = megabytes(this.#maxSize);
      throw new LimitExceededException(`An aglet may write and post ${limit} in one turn. Call snapshot() in between.`);
    }
    this.#size += effect.size + OVERHEAD;
    this.#effects.push(effect);
  }

  /** `commit` must run the function that it is given inside its transaction. If it fails, the effects wait on. */
  async commitWith<Result>(commit: (applyEffects: () => void) => Promise<Result>): Promise<Result> {
    const effects = this.#effects;
    this.#effects = [];
    let result: Result;
    try {
      result = await commit(() => {
        for (const effect of effects) effect.apply();
      });
    } catch (error) {
      this.#effects = [...effects, ...this.#effects];
      if (this.#isClosed) this.close();
      throw error;
    }
    for (const effect of effects) {
      this.#size -= effect.size + OVERHEAD;
      effect.committed?.();
    }
    return result;
  }

  close(): void {
    this.#isClosed = true;
    for (const effect of this.#effects.splice(0)) effect.discarded?.();
  }
}
