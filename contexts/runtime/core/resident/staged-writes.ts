import { LimitExceededException } from '../../../../lib/exceptions.ts';
import { megabytes } from '../limits.ts';

/** A write that waits for the aglet's next checkpoint. */
export interface Effect {
  size: number;
  /** Runs inside the checkpoint's transaction. */
  apply(): void;
  committed?(): void;
  /** It will never be applied: the instance has ended first, or its turn was undone. */
  discarded?(): void;
  /** Discarding it brings about another turn like the one that made it. */
  isRetried?: boolean;
}

/** What each effect costs, however small it is. */
const OVERHEAD = 256;

/** One instance's storage writes, posts and takes since its last checkpoint. They are committed with it, or never. */
export class StagedWrites {
  readonly #maxSize: number;
  #effects: Effect[] = [];
  /** Undone, but discarded only when the instance ends, since a retry now would fail in the same way. */
  #setAside?: Effect[];
  #size = 0;
  #isClosed = false;

  constructor(maxSize: number) {
    this.#maxSize = maxSize;
  }

  get isDirty(): boolean {
    return this.#effects.length > 0;
  }

  get hasTakenPost(): boolean {
    return this.#effects.some(({ isRetried }) => isRetried);
  }

  /** It has effects that are not on disk yet, here or in a checkpoint. */
  get isPending(): boolean {
    return this.#size > 0;
  }

  add(effect: Effect): void {
    if (this.#size + effect.size + OVERHEAD > this.#maxSize) {
      const limit = megabytes(this.#maxSize);
      throw new LimitExceededException(`An aglet may write and post ${limit} in one turn. Call snapshot() in between.`);
    }
    this.#size += effect.size + OVERHEAD;
    this.#effects.push(effect);
  }

  /** The effects so far become part of a checkpoint, which outlives the instance. */
  handOver(): Effect[] {
    return this.#effects.splice(0).map((effect) => ({ ...effect, committed: () => this.#committed(effect) }));
  }

  undo(): void {
    for (const effect of this.#effects.splice(0)) {
      this.#size -= effect.size + OVERHEAD;
      if (effect.isRetried) this.#setAside = [...(this.#setAside ?? []), effect];
      else effect.discarded?.();
    }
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
    for (const effect of effects) this.#committed(effect);
    return result;
  }

  close(): void {
    this.#isClosed = true;
    for (const effect of [...(this.#setAside?.splice(0) ?? []), ...this.#effects.splice(0)]) effect.discarded?.();
  }

  #committed(effect: Effect): void {
    this.#size -= effect.size + OVERHEAD;
    effect.committed?.();
  }
}
