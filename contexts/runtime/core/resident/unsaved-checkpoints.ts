import type { Cancel, Clock } from '../../../common/time/clock.ts';
import type { Store } from '../../store/store.ts';
import type { Checkpoint } from '../../store/tables/aglet-table.ts';
import type { Limits } from '../limits.ts';
import type { Effect } from './staged-writes.ts';

/** What one aglet has to commit. */
export interface Unsaved {
  owner: string;
  /** Absent if the stored one stands. */
  checkpoint?: Checkpoint;
  /** How much more room than the stored one it takes, where a quota counts that. */
  growth?: number;
  effects: Effect[];
  /** Hears that the disk has refused it. It is tried again. */
  failed?(error: unknown): void;
}

const NOTHING_TO_SAVE = Promise.resolve();

/**
 * The checkpoints that are only in memory so far: the latest of each aglet.
 *
 * Aglets on one server go on from each other's answers without waiting for the disk. That is safe because all of
 * these are committed together or not at all, and nothing leaves the server before `saved` resolves.
 */
export class UnsavedCheckpoints {
  readonly #store: Store;
  readonly #clock: Clock;
  readonly #limits: Limits;
  #entries = new Map<string, Unsaved>();
  /** The commit that will take whatever is added now. */
  #next?: Promise<void>;
  /** The latest commit that took any entries, until its outcome is known. */
  #underWay?: Promise<unknown>;
  #cancelTimer?: Cancel;

  constructor(store: Store, clock: Clock, limits: Limits) {
    this.#store = store;
    this.#clock = clock;
    this.#limits = limits;
  }

  /** It takes the place of that aglet's earlier checkpoint, and adds to its effects. */
  add(id: string, entry: Unsaved): void {
    this.#entries.set(id, merged(this.#entries.get(id), entry));
    // A post should be on its way at once.
    if (entry.effects.length > 0) this.#saveUnasked();
    else this.#saveWithin(this.#limits.unsavedMs);
  }

  /** What that aglet would go on from. */
  checkpointOf(id: string): Checkpoint {
    return this.#entries.get(id)?.checkpoint ?? this.#store.aglets.checkpointOf(id);
  }

  /** How much that owner's other aglets are about to store. */
  growthBeside(id: string, owner: string): number {
    let sum = 0;
    for (const [other, entry] of this.#entries) if (other !== id && entry.owner === owner) sum += entry.growth ?? 0;
    return sum;
  }

  /** Resolves when all that are here now are on disk. Rejects if the disk refuses them. */
  saved(): Promise<unknown> {
    if (this.#entries.size === 0) return this.#underWay ?? NOTHING_TO_SAVE;
    if (!this.#next) {
      const forget = (): void => {
        if (this.#next === next) this.#next = undefined;
      };
      const next = this.commit(forget);
      next.catch(forget);
      this.#next = next;
    }
    return this.#next;
  }

  /** Commit `work` with all of them. Whatever stores something that an aglet has decided goes through here. */
  commit<Result>(work: () => Result): Promise<Result> {
    let taken: Map<string, Unsaved> | undefined;
    const committing: Promise<Result> = this.#store
      .commit(() => {
        for (const [id, { checkpoint, effects }] of this.#entries) {
          if (checkpoint) this.#store.aglets.saveCheckpoint(id, checkpoint);
          for (const effect of effects) effect.apply();
        }
        const result = work();
        if (this.#entries.size === 0) return result;
        const entries = this.#entries;
        this.#entries = new Map();
        this.#store.ifNotStored(() => this.#putBack(entries));
        this.#underWay = committing;
        taken = entries;
        return result;
      })
      .then((result) => {
        for (const { effects } of taken?.values() ?? []) for (const effect of effects) effect.committed?.();
        return result;
      })
      .finally(() => {
        if (this.#underWay === committing) this.#underWay = undefined;
      });
    return committing;
  }

  #putBack(entries: Map<string, Unsaved>): void {
    for (const [id, later] of this.#entries) entries.set(id, merged(entries.get(id), later));
    this.#entries = entries;
    this.#saveWithin(this.#limits.unsavedMs);
  }

  #saveWithin(ms: number): void {
    this.#cancelTimer ??= this.#clock.after(ms, () => {
      this.#cancelTimer = undefined;
      this.#saveUnasked();
    });
  }

  #saveUnasked(): void {
    this.saved().catch((error) => {
      this.#saveWithin(this.#limits.unsavedMs);
      for (const entry of [...this.#entries.values()]) {
        const { failed } = entry;
        entry.failed = undefined;
        failed?.(error);
      }
    });
  }
}

function merged(earlier: Unsaved | undefined, later: Unsaved): Unsaved {
  if (!earlier) return later;
  const { checkpoint = earlier.checkpoint, growth = earlier.growth } = later;
  return { ...earlier, checkpoint, growth, effects: earlier.effects.concat(later.effects) };
}
