import { LimitExceededException } from '../../../lib/exceptions.ts';
import { StorageError } from '../../store/sqlite/storage-errors.ts';
import type { Checkpoint } from '../../store/tables/aglet-table.ts';
import type { Environment } from '../environment.ts';
import { megabytes } from '../limits.ts';
import { within } from '../time/clock.ts';
import { type Instance, Interrupted } from './instance.ts';
import { Priority } from './mailbox.ts';
import type { Resident } from './resident.ts';
import { writeSnapshot } from './snapshot.ts';

/** Takes one resident's checkpoints, and commits them in the order in which they were taken. */
export class Checkpoints {
  readonly #environment: Environment;
  readonly #resident: Resident;
  readonly #stop: (instance: Instance, reason: string) => void;
  #latest: Promise<unknown> = Promise.resolve();

  /** `stop` ends an instance for a fault of its own. */
  constructor(environment: Environment, resident: Resident, stop: (instance: Instance, reason: string) => void) {
    this.#environment = environment;
    this.#resident = resident;
    this.#stop = stop;
  }

  /** Resolves when all that have been asked for are committed, or have failed. */
  get settled(): Promise<unknown> {
    return this.#latest;
  }

  /** Commit its state, all that it has staged, and `also`, together. Without an instance, the last checkpoint stands. */
  commit<Result = void>(also?: (checkpoint: Checkpoint) => Result): Promise<Result> {
    const { store } = this.#environment;
    const { id, instance } = this.#resident;
    return this.#inOrder(async () => {
      if (!instance) return store.commit(() => also?.(store.aglets.checkpointOf(id)) as Result);
      const checkpoint = await this.#capture(instance);
      return instance.ledger.commitWith((applyEffects) =>
        store.commit(() => {
          store.aglets.saveCheckpoint(id, checkpoint);
          applyEffects();
          return also?.(checkpoint) as Result;
        }),
      );
    });
  }

  /** Commit what it has staged, and `also`, for an aglet whose state will never be needed again. */
  commitLast(also: () => void): Promise<void> {
    const commit = (applyEffects?: () => void): Promise<void> =>
      this.#environment.store.commit(() => {
        applyEffects?.();
        also();
      });
    return this.#inOrder(() => this.#resident.instance?.ledger.commitWith(commit) ?? commit());
  }

  /** There may be no next turn to do it, and what the aglet has posted or taken would then wait for ever. */
  retryLater(instance: Instance): void {
    if (instance.isEnded) return;
    const { clock, limits } = this.#environment;
    const retry = async (): Promise<void> => {
      if (instance.isEnded) return;
      await this.commit().catch((error) => {
        if (!(error instanceof StorageError)) throw error;
        this.retryLater(instance);
      });
    };
    instance.onEnd(
      'checkpoint',
      clock.after(limits.longestRetryMs, () => void this.#resident.schedule(Priority.REQUEST, retry)),
    );
  }

  #inOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#latest.then(work);
    this.#latest = result.catch(() => {});
    return result;
  }

  async #capture(instance: Instance): Promise<Checkpoint> {
    const { clock, limits, quotas } = this.#environment;
    const { passport } = this.#resident;
    // It may have to wait for its owner's other aglets, but an aglet must not hold on by never answering.
    const capture = instance.perform({ op: 'capture' });
    const wait = (): Promise<unknown> =>
      within(clock, limits.operationMs, capture, () => {
        if (quotas.cpuOf(passport.owner).wasPausedSince(clock.now() - limits.operationMs)) return wait();
        this.#stop(instance, 'it did not give up its state');
        throw new Interrupted('It did not give up its state.', { isFault: true });
      });
    const state = await wait();
    if (typeof state !== 'string' || state.length > limits.stateSize) {
      const advice = "Keep what is large in its context's storage.";
      throw new LimitExceededException(`The aglet's state is larger than ${megabytes(limits.stateSize)}. ${advice}`);
    }
    const { traits } = this.#resident;
    const snapshot = writeSnapshot({ state, ...traits.toSnapshot() });
    // A paused aglet is being stored or moved, which must not fail for this.
    if (!instance.isPaused) quotas.checkState(passport, snapshot.length);
    return { snapshot, owed: 'onActivation', subscriptions: [...traits.subscriptions] };
  }
}
