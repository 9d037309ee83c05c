import type { Passport } from '../../../../atp/identity/passport.ts';
import { LimitExceededException, NotSerializableException } from '../../../../lib/exceptions.ts';
import type { Serialized } from '../../../../lib/host-link.ts';
import { LazyMap } from '../../../../lib/lazy-map.ts';
import { StorageError } from '../../../common/sqlite/storage-errors.ts';
import { type Clock, within } from '../../../common/time/clock.ts';
import { SMALL_STATE } from '../../domains/protocol.ts';
import type { Store } from '../../store/store.ts';
import type { Checkpoint, OwedCallback } from '../../store/tables/aglet-table.ts';
import { Interrupted } from '../failures.ts';
import { type Limits, megabytes } from '../limits.ts';
import type { QuotaRules } from '../rules.ts';
import type { Alarms } from './alarms.ts';
import type { Gatherings } from './gatherings.ts';
import type { Instance } from './instance.ts';
import type { Turn } from './mailbox.ts';
import { type AlarmTime, readSnapshot, type Snapshot, writeSnapshot } from './snapshot.ts';
import type { Traits } from './traits.ts';
import type { UnsavedCheckpoints } from './unsaved-checkpoints.ts';

/** What has caused a turn. It stays in the checkpoints until that turn ends, so that a crash makes it happen again. */
type Cause = { owed: OwedCallback; init?: Serialized } | { alarm: [kind: string, time: AlarmTime] };

/** All of a checkpoint that the host knows without asking the aglet. */
type Surroundings = Omit<Checkpoint, 'snapshot'> & { traits: Snapshot };

/** The resident, as far as its checkpoints need it. */
interface Checkpointed {
  id: string;
  passport: Passport;
  instance?: Instance;
  traits: Traits;
  alarms: Alarms;
  fail(what: string, thrown: unknown): void;
}

export interface CheckpointParts {
  store: Store;
  unsaved: UnsavedCheckpoints;
  gatherings: Gatherings;
  clock: Clock;
  limits: Limits;
  quotas: QuotaRules;
  /** Serialize each aglet after every turn, to report state that could not travel at once. */
  checksState: boolean;
}

/** Takes one resident's checkpoints, and gives them to the server's `UnsavedCheckpoints`. */
export class Checkpoints {
  /** False for an aglet that has opted out, and so has a checkpoint only when it or its host asks for one. */
  isDurable = false;
  /** How often its changes have been undone. */
  undoCount = 0;
  readonly #parts: CheckpointParts;
  readonly #resident: Checkpointed;
  readonly #stop: (instance: Instance, reason: string) => void;
  readonly #causes = new LazyMap<Turn, Cause>();
  /** The `Surroundings` of the last checkpoint, as JSON. */
  #surroundings = '';
  #mayPassQuota = false;
  /** What `#checkState` last found. */
  #fault?: string;

  /** `stop` ends an instance for a fault of its own. */
  constructor(parts: CheckpointParts, resident: Checkpointed, stop: (instance: Instance, reason: string) => void) {
    this.#parts = parts;
    this.#resident = resident;
    this.#stop = stop;
  }

  /** A new instance goes on from the last checkpoint, in that turn. */
  reset(turn: Turn, owed: OwedCallback, init: Serialized | undefined): void {
    this.isDurable = false;
    this.#causes.clear();
    if (owed !== 'onActivation') this.#causes.set(turn, { owed, init });
    this.#surroundings = JSON.stringify(this.#surroundingsNow());
  }

  /** That turn handles an alarm that is no longer in the aglet's table. */
  noteAlarm(turn: Turn, kind: string, time: AlarmTime): void {
    if (this.isDurable) this.#causes.set(turn, { alarm: [kind, time] });
  }

  /** From the next checkpoint on, a crash will not make that turn happen again. */
  noteEnd(turn: Turn): void {
    this.#causes.delete(turn);
  }

  /** Take a checkpoint of all that has changed, without waiting for the disk. Without `state`, its fields have not. */
  take(instance: Instance, state?: Serialized, endedTurn?: Turn): void {
    const { unsaved } = this.#parts;
    const { id, passport } = this.#resident;
    if (endedTurn) this.#causes.delete(endedTurn);
    const surroundings = this.#surroundingsNow();
    const text = JSON.stringify(surroundings);
    const isChanged = state !== undefined || text !== this.#surroundings;
    if (!isChanged && !instance.staged.isDirty) return;

    const checkpoint = isChanged ? this.#checkpointWith(state, surroundings) : undefined;
    const growth = checkpoint && state !== undefined ? this.#checkRoom(state, checkpoint) : undefined;
    this.#surroundings = text;
    const failed = (error: unknown): void => this.#resident.fail('Its checkpoint', error);
    unsaved.add(id, { owner: passport.owner, checkpoint, growth, effects: instance.staged.handOver(), failed });
  }

  /** Its fields have been taken if they had changed. Not in a turn that has taken a post: a crash must give that back. */
  takeBeforeSending(instance: Instance): void {
    if (this.isDurable && !instance.staged.hasTakenPost) this.take(instance);
  }

  /** The aglet's fields are back at the last checkpoint. What it has asked of its host since then goes back too. */
  undo(instance: Instance, isRestored: boolean): void {
    // After the failure of its turn, which names the cause.
    if (!isRestored) this.#parts.clock.after(0, () => this.#stop(instance, 'its fields could not be put back'));
    const { traits: now, alarms } = this.#resident;
    const { traits, subscriptions }: Surroundings = JSON.parse(this.#surroundings);
    this.undoCount++;
    instance.staged.undo();
    now.restore(traits, subscriptions);
    const wanted = new Map(traits.alarms);
    // If it rang again, it would only fail again.
    for (const cause of this.#causes.values()) if ('alarm' in cause) wanted.delete(cause.alarm[0]);
    for (const kind of new Set([...now.alarms.keys(), ...wanted.keys()])) {
      const time = wanted.get(kind);
      if (JSON.stringify(time) !== JSON.stringify(now.alarms.get(kind))) alarms.set(kind, time ?? null);
    }
  }

  /** Commit what a turn wrote, posted or took. If the disk refuses, that is reported, and tried again. */
  async finishTurn(instance: Instance | undefined, mustCommit = false): Promise<void> {
    const { checksState, unsaved } = this.#parts;
    if (instance && checksState && !this.isDurable) await this.#checkState(instance);
    if (!instance || instance.isEnded || instance.isPaused || !(mustCommit || instance.staged.isPending)) return;
    const isTaken = this.isDurable && !instance.staged.isDirty;
    await (isTaken ? unsaved.saved() : this.commit()).catch((error) => {
      if (!(error instanceof StorageError)) this.#resident.fail('Its checkpoint', error);
    });
  }

  /** For an aglet that has opted out: report state that would stop its next checkpoint, once. */
  async #checkState(instance: Instance): Promise<void> {
    const outcome = await instance.perform({ op: 'capture' }).catch((error: unknown) => error);
    const fault = outcome instanceof NotSerializableException ? outcome : undefined;
    if (fault && fault.message !== this.#fault) this.#resident.fail('Checking its state', fault);
    this.#fault = fault?.message;
  }

  /** Its code is about to run. Should it then wait for long, what it has changed must not wait with it. */
  watch({ cleanUps }: Instance): void {
    if (!this.isDurable || cleanUps.has(this)) return;
    const { clock, limits } = this.#parts;
    const cancel = clock.after(limits.unsavedMs, () => {
      cleanUps.delete(this);
      void this.catchUp();
    });
    // Or the timer would keep all of a departed aglet in memory.
    cleanUps.set(this, cancel);
  }

  /**
   * Take what a turn has changed so far. Not if the turn would be repeated after a crash, or if it has written,
   * posted or taken: the rest of it may belong with that.
   */
  async catchUp(): Promise<void> {
    const { instance } = this.#resident;
    if (!this.isDurable || !instance || instance.isPaused || instance.staged.isDirty || this.#causes.size > 0) return;
    if (instance.isAtRest) this.take(instance);
    // State that cannot be stored fails the turn when that ends, and the realm reports it if there is none.
    else await instance.perform({ op: 'checkpoint', mode: 'ifIdle' }).catch(() => {});
  }

  /**
   * Commit its state, all that it has staged, and `also`, together. Without an instance, the last checkpoint stands.
   * By default a paused aglet may pass its quota, since it is being stored or moved, which must not fail for that.
   */
  async commit<Result = void>(
    also?: (checkpoint: Checkpoint) => Result,
    mayPassQuota = this.#resident.instance?.isPaused ?? false,
  ): Promise<Result> {
    const { unsaved, gatherings } = this.#parts;
    const { id, passport, instance } = this.#resident;
    if (instance) {
      this.#causes.clear();
      this.#mayPassQuota = mayPassQuota;
      const asked = this.#askForState(instance, also ? 'always' : 'ifChanged').finally(() => {
        this.#mayPassQuota = false;
      });
      const taken = asked.then(() => this.take(instance));
      await gatherings.join(passport.owner, taken);
    }
    return unsaved.commit(() => also?.(unsaved.checkpointOf(id)) as Result);
  }

  /** Commit what it has staged, and `also`, for an aglet whose state will never be needed again. */
  commitLast(also: () => void): Promise<void> {
    const commit = (applyEffects?: () => void): Promise<void> =>
      this.#parts.unsaved.commit(() => {
        applyEffects?.();
        also();
      });
    return this.#resident.instance?.staged.commitWith(commit) ?? commit();
  }

  #askForState(instance: Instance, mode: 'always' | 'ifChanged'): Promise<unknown> {
    const { clock, limits, quotas } = this.#parts;
    const { owner } = this.#resident.passport;
    // It may have to wait for its owner's other aglets, but an aglet must not hold on by never answering.
    const asked = instance.perform({ op: 'checkpoint', mode });
    const wait = (): Promise<unknown> =>
      within(clock, limits.operationMs, asked, () => {
        if (quotas.cpuOf(owner).wasPausedSince(clock.now() - limits.operationMs)) return wait();
        this.#stop(instance, 'it did not give up its state');
        throw new Interrupted('It did not give up its state.', { isFault: true });
      });
    return wait();
  }

  #surroundingsNow(): Surroundings {
    const { traits } = this.#resident;
    const now: Surroundings = {
      owed: 'onActivation',
      traits: traits.toSnapshot(),
      subscriptions: [...traits.subscriptions],
    };
    for (const cause of this.#causes.values()) {
      if ('owed' in cause) now.owed = cause.owed;
      else if (!traits.alarms.has(cause.alarm[0])) now.traits.alarms?.push(cause.alarm);
    }
    return now;
  }

  #checkpointWith(changed: Serialized | undefined, { traits, ...rest }: Surroundings): Checkpoint {
    const state = changed ?? readSnapshot(this.#parts.unsaved.checkpointOf(this.#resident.id).snapshot).state;
    const [init] = [...this.#causes.values()].flatMap((cause) => ('init' in cause ? cause.init : []));
    return { snapshot: writeSnapshot({ state, init, ...traits }), ...rest };
  }

  /** Gives how much more of its owner's quota the checkpoint takes. */
  #checkRoom(state: Serialized, { snapshot }: Checkpoint): number {
    const { limits, quotas, unsaved } = this.#parts;
    const { id, passport } = this.#resident;
    if (state.length > limits.stateSize) {
      const advice = "Keep what is large in its context's storage.";
      throw new LimitExceededException(`The aglet's state is larger than ${megabytes(limits.stateSize)}. ${advice}`);
    }
    if (this.#mayPassQuota || state.length <= SMALL_STATE) return 0;
    return quotas.checkState(passport, snapshot.length, () => unsaved.growthBeside(id, passport.owner));
  }
}
