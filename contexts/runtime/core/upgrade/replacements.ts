import { isDeepStrictEqual } from 'node:util';
import type { Passport } from '../../../../atp/identity/passport.ts';
import { AgletNotFoundException, IllegalStateException, LimitExceededException } from '../../../../lib/exceptions.ts';
import type { Upgraded } from '../../../../lib/host-link.ts';
import type { Checkpoint } from '../../store/tables/aglet-table.ts';
import { Interrupted } from '../failures.ts';
import { megabytes } from '../limits.ts';
import type { Needs } from '../needs.ts';
import type { Caller } from '../operations/caller.ts';
import { type Lifecycle, whilePaused } from '../operations/lifecycle.ts';
import type { Operations } from '../operations/operations.ts';
import { Priority, type TurnState } from '../resident/mailbox.ts';
import type { Resident } from '../resident/resident.ts';
import { readSnapshot } from '../resident/snapshot.ts';
import type { Holds } from './holds.ts';
import { Trial, type TrialParts } from './trial.ts';

/** New code, which is in the store, and the way to its owner's signature. */
export interface NewCode {
  bundle: string;
  passportFor(old: Passport, className: string): Promise<Passport>;
}

interface Version {
  passport: Passport;
  checkpoint: Checkpoint;
}

interface Parts extends TrialParts, Needs<'store' | 'unsaved' | 'quotas' | 'hooks' | 'operator'> {
  operations: Operations;
  lifecycle: Lifecycle;
  holds: Holds;
}

/**
 * The holder's half of an upgrade. One transaction replaces the passport and the state together, so a crash leaves
 * the old code with the old state, or the new with the new. The mailbox is held throughout, and keeps its queue.
 */
export class Replacements {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Throws unless that caller may upgrade the aglet now. */
  check(resident: Resident, caller: Caller): void {
    const { admission, hooks } = this.#parts;
    admission.checkMayUpgrade(caller, resident.passport);
    hooks.emit('checkRequest', resident, 'upgrade');
    const waiting = admission.whyWaiting(resident.passport.owner);
    if (waiting)
      throw new IllegalStateException(`The aglet ${resident.id} cannot be upgraded now, because ${waiting}.`);
  }

  async replace(resident: Resident, caller: Caller, code: NewCode): Promise<Upgraded> {
    const { operations, holds } = this.#parts;
    let loading: Promise<Error | undefined> | undefined;
    const operation = async (turnState: TurnState): Promise<Version | undefined> => {
      try {
        holds.forget(resident.id);
        this.check(resident, caller);
        return resident.passport.bundle === code.bundle ? undefined : await this.#swap(resident, turnState, code);
      } finally {
        // With whichever code it has now, and ahead of the messages that wait.
        if (!operations.isWanted(resident)) resident.isSeized = false;
        loading = resident.start();
      }
    };
    const priority = holds.takeOver(resident) ? Priority.START : Priority.REQUEST;
    // An aglet that is on its way out is followed: refusing its dispatch would break the very tour that is to go on.
    const old = await operations.seize(resident, caller, operation, { letsItLeave: true, priority });
    const failure = await loading;
    if (old && failure && resident.activity === 'quarantined') await this.#undo(resident, old, failure);
    const { ref, state, passport } = resident;
    return { ...ref, state, className: passport.className, bundle: passport.bundle, isChanged: old !== undefined };
  }

  /** Gives what it has replaced. */
  async #swap(resident: Resident, turnState: TurnState, code: NewCode): Promise<Version> {
    const { unsaved, lifecycle } = this.#parts;
    const trial = new Trial(this.#parts, resident, code.bundle);
    const showOutput = (): void => {
      for (const text of trial.output.splice(0)) resident.emit('showMessage', { text });
    };
    try {
      // Whatever fails here, the old instance has noticed nothing.
      const tried = await whilePaused(resident, async () => {
        const before = await resident.checkpoints.commit((checkpoint) => checkpoint);
        const className = await trial.findClass();
        const after = await trial.migrate(className, before);
        this.#checkRoom(resident.passport, after);
        await trial.rehearse(className, after);
        return { before, after, passport: await code.passportFor(resident.passport, className) };
      });
      const { passport } = tried;
      if (resident.activity === 'active') resident.instance?.resume();
      await lifecycle.putAway(resident, turnState, new Interrupted('The aglet was upgraded.'));
      const old = { passport: resident.passport, checkpoint: unsaved.checkpointOf(resident.id) };
      // `onDeactivating` may have changed it.
      const isSame = isDeepStrictEqual({ ...old.checkpoint }, { ...tried.before });
      const checkpoint = isSame ? tried.after : await trial.migrate(passport.className, old.checkpoint);
      showOutput();
      await this.#commit(resident, { passport, checkpoint });
      return old;
    } finally {
      trial.close();
      showOutput();
    }
  }

  /** It has passed its trial and yet could not be loaded, so none of its callbacks has run. */
  async #undo(resident: Resident, old: Version, cause: Error): Promise<never> {
    const { operations, lifecycle, operator } = this.#parts;
    await operations.run(resident, operator, () => this.#commit(resident, old));
    await lifecycle.activate(resident, operator);
    throw new AgletNotFoundException(`The aglet has its old code again, because the new failed in starting. ${cause}`, {
      cause,
    });
  }

  async #commit(resident: Resident, { passport, checkpoint }: Version): Promise<void> {
    const { store, unsaved, hooks } = this.#parts;
    await unsaved.commit(() => {
      if (resident.mailbox.closedBy) throw resident.mailbox.closedBy;
      this.#checkRoom(passport, checkpoint);
      store.aglets.setCode(passport, 'here');
      store.aglets.saveCheckpoint(resident.id, checkpoint);
      hooks.emit('upgraded', passport, resident.passport);
    });
    resident.takeCode(passport, checkpoint);
    hooks.emit('upgradeCommitted', passport);
    resident.emit('showMessage', { text: `(its code is now ${passport.className}, ${passport.bundle.slice(0, 8)})` });
  }

  #checkRoom(passport: Passport, { snapshot }: Checkpoint): void {
    const { limits, quotas } = this.#parts;
    if ((readSnapshot(snapshot).state?.length ?? 0) > limits.stateSize) {
      throw new LimitExceededException(`After onUpgrade, the state would be over ${megabytes(limits.stateSize)}.`);
    }
    quotas.checkState(passport, snapshot.length, () => this.#parts.unsaved.growthBeside(passport.id, passport.owner));
  }
}
