import { IllegalStateException, LimitExceededException, TransferInDoubtException } from '../../../../lib/exceptions.ts';
import { type Cancel, within } from '../../../common/time/clock.ts';
import { Interrupted } from '../failures.ts';
import type { Needs } from '../needs.ts';
import { Priority, type Turn, type TurnState } from '../resident/mailbox.ts';
import type { Resident } from '../resident/resident.ts';
import type { Caller } from './caller.ts';

/** `byTurn` is the aglet's own turn that asked for the operation, if one did. */
export type Operation<Result> = (turnState: TurnState, byTurn: number | undefined) => Promise<Result>;

interface OperationOptions {
  /** It may be done to a copy that a restore has quarantined. Anything that wakes, copies or moves one could double it. */
  suitsCopies?: boolean;
  /** For `seize`: a dispatch that the aglet begins meanwhile goes ahead. */
  letsItLeave?: boolean;
  priority?: number;
}

interface OpenOperations {
  /** Operations that one turn asks for without awaiting each still run one after the other. This is the last. */
  own?: Promise<unknown>;
  running: number;
  seizing: number;
  /** Those of `seizing` that keep it from leaving. */
  holding: number;
}

type Parts = Needs<'store' | 'unsaved' | 'clock' | 'limits' | 'places' | 'quotas'>;

/** Gives clone, dispatch, deactivate and the like an aglet to themselves, between its turns or inside its own. */
export class Operations {
  readonly #parts: Parts;
  readonly #open = new WeakMap<Resident, OpenOperations>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  isUnderWay(resident: Resident): boolean {
    return this.#openOn(resident).running > 0;
  }

  /** True while a retract, a dispose or the server's stop is waiting for it. */
  isWanted(resident: Resident): boolean {
    return this.#openOn(resident).holding > 0;
  }

  /** Others wait a limited time. The aglet's own request waits as long as it takes, even in doubt. */
  async run<Result>(
    resident: Resident,
    caller: Caller,
    operation: Operation<Result>,
    options: OperationOptions = {},
  ): Promise<Result> {
    if (resident.custody === 'in-doubt') throw this.#inDoubt(resident);
    const own = caller.local?.id === resident.id ? caller.local : undefined;
    if (own?.turnState?.isOperating) {
      throw new IllegalStateException(
        'An aglet cannot move, copy, store or end itself while that is being done to it.',
      );
    }
    const open = this.#openOn(resident);
    let isAbandoned = false;
    const work = async (turn: Turn): Promise<Result> => {
      if (resident.mailbox.closedBy) throw resident.mailbox.closedBy;
      if (isAbandoned) throw new IllegalStateException('Nobody waits for this any longer.');
      if (!options.suitsCopies) this.#checkNotCopy(resident);
      resident.noteWait(caller.wait, turn);
      open.running++;
      const { instance } = resident;
      try {
        return await operation({ turn, isOperating: true }, own?.turnState?.turn.id);
      } catch (error) {
        throw error instanceof Interrupted ? new LimitExceededException(error.message) : error;
      } finally {
        open.running--;
        if (!own && instance?.isEnded === false) await this.#keepChanges(resident, caller);
      }
    };

    const { holder } = resident.mailbox;
    if (holder && holder === own?.turnState?.turn) {
      return resident.mailbox.nest(holder, (turn) => {
        const begin = (): Promise<Result> => work(turn);
        const result = open.own ? open.own.then(begin, begin) : begin();
        open.own = result;
        return result;
      });
    }

    resident.noteWait(caller.wait);
    const result = resident.mailbox.post({ priority: options.priority ?? Priority.REQUEST, wait: caller.wait }, work);
    if (own) return result;
    const { clock, limits } = this.#parts;
    return within(clock, limits.operationMs, result, () => {
      isAbandoned = true;
      if (resident.custody !== 'here') throw this.#inDoubt(resident);
      throw new LimitExceededException(`The aglet ${resident.id} has been busy for ${limits.operationMs / 1000} s.`);
    });
  }

  /** Like `run`, but an aglet that does not yield in time is dropped, and its last checkpoint is acted on. */
  async seize<Result>(
    resident: Resident,
    caller: Caller,
    operation: Operation<Result>,
    options?: OperationOptions,
  ): Promise<Result> {
    const { clock, limits } = this.#parts;
    const open = this.#openOn(resident);
    let cancel: Cancel;
    const losePatience = (): void => {
      // A paused aglet is in the host's hands already; the delay is not its doing.
      if (resident.instance?.isPaused && resident.activity === 'active') {
        cancel = clock.after(limits.patienceMs, losePatience);
        return;
      }
      resident.isSeized = true;
      const text = `The aglet did not finish its turn within ${limits.patienceMs / 1000} s, and was dropped.`;
      if (resident.instance) resident.emit('agletFailed', { text });
      resident.drop(new Interrupted(text, { isFault: true }));
    };
    cancel = clock.after(limits.patienceMs, losePatience);
    const holds = options?.letsItLeave ? 0 : 1;
    open.seizing++;
    open.holding += holds;
    // Its patience must not run out on an aglet that is only waiting for its owner's share.
    const endCredit = caller.local ? undefined : this.#parts.quotas.cpuOf(resident.passport.owner).lift();
    try {
      return await this.run(resident, caller, operation, options);
    } finally {
      cancel();
      endCredit?.();
      open.holding -= holds;
      if (--open.seizing === 0 && resident.isSeized) {
        resident.isSeized = false;
        void resident.start();
      }
    }
  }

  /** What `onCloned` has changed, say, or a callback that has vetoed. If the disk refuses, the outcome still stands. */
  async #keepChanges(resident: Resident, caller: Caller): Promise<void> {
    await resident.checkpoints.catchUp();
    if (!caller.local) await this.#parts.unsaved.saved().catch(() => {});
  }

  #openOn(resident: Resident): OpenOperations {
    const open = this.#open.get(resident) ?? { running: 0, seizing: 0, holding: 0 };
    this.#open.set(resident, open);
    return open;
  }

  #checkNotCopy({ id, activity }: Resident): void {
    const { store, places } = this.#parts;
    if (activity !== 'quarantined' || !store.restoration.get(id)) return;
    throw new IllegalStateException(
      `The aglet ${id} at ${places.urlOf('')} is a copy from a backup, and may have lived on elsewhere. ` +
        `If it has not, that server's operator can run: aglets restored release ${id}`,
    );
  }

  #inDoubt({ id }: Resident): Error {
    const destination = this.#parts.store.aglets.get(id)?.destination;
    return new TransferInDoubtException(
      `The aglet ${id} was sent to ${destination}, which has not said whether it took it. ` +
        'It stays stored and frozen here, and moves or goes on by itself when that server answers.',
    );
  }
}
