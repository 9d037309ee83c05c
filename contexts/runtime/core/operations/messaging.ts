import { AgletProxy } from '../../../../lib/aglet-proxy.ts';
import {
  IllegalArgumentException,
  InvalidAgletException,
  LimitExceededException,
  MessageException,
} from '../../../../lib/exceptions.ts';
import { hiddenField } from '../../../../lib/hidden-field.ts';
import type {
  AgletRef,
  AgletRequest,
  Answer,
  MessageRequest,
  RequestResult,
  SenderRecord,
  Serialized,
} from '../../../../lib/host-link.ts';
import { Message } from '../../../../lib/message.ts';
import { MessageManager } from '../../../../lib/message-manager.ts';
import { isMachineAlarm, isOwnAlarm } from '../../../../lib/own-alarms.ts';
import { serialize } from '../../../../lib/serialization.ts';
import { within } from '../../../common/time/clock.ts';
import { type Deferred, deferred } from '../../../common/time/deferred.ts';
import type { Loan } from '../../domains/protocol.ts';
import { failureOf, Interrupted, Moved, revivedError } from '../failures.ts';
import { checkValueSize, type Limits } from '../limits.ts';
import type { Needs } from '../needs.ts';
import type { Turn, TurnState, Wait } from '../resident/mailbox.ts';
import type { Resident } from '../resident/resident.ts';
import { principalOf } from '../rules.ts';
import { type Caller, senderOf } from './caller.ts';
import type { Lifecycle } from './lifecycle.ts';
import { handlerFailed, interrupted, notHandled, notSaved, refusal, turnName } from './message-errors.ts';

interface Source {
  sender?: SenderRecord;
  isAlarm: boolean;
  taken?: number;
  wait?: Wait;
  loan?: Loan;
}

/** The turn of a `Loan`. */
export interface LentMessage {
  kinds: string[];
  ended: Promise<void>;
  wasUsed: Promise<boolean>;
  /** The turn has become that of this message. */
  claim(message: MessageRequest, wait?: Wait): Promise<RequestResult>;
}

const passCounts = hiddenField<number>();
/** For messages whose answer will leave this server, whichever aglet gives it. */
const fromOutside = hiddenField<true>();

const NULL: Serialized = serialize(null);

interface Parts extends Needs<'unsaved' | 'clock' | 'limits' | 'events' | 'admission' | 'isStopping'> {
  lifecycle: Lifecycle;
  /** For a message that is delegated, or that follows its aglet. */
  send(target: AgletRef, request: AgletRequest, caller: Caller): Promise<RequestResult>;
}

/** Takes a message through an aglet's mailbox and handler, and brings back the reply. */
export class Messaging {
  readonly #parts: Parts;
  #lastSerial = 0;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async deliver(resident: Resident, message: MessageRequest, caller: Caller): Promise<RequestResult> {
    this.#parts.admission.checkMayMessage(caller, resident, message.kind);
    if (isOwnAlarm(message.kind)) {
      throw new IllegalArgumentException(
        `"${message.kind}" is an alarm that an aglet sets for itself, and cannot be sent.`,
      );
    }
    checkValueSize(message.arg, `The message "${message.kind}"`, this.#parts);
    if (resident.waiting) throw refusal(resident, message.kind);
    const isAsleep = resident.activity !== 'active' && resident.activity !== 'quarantined';
    if (isAsleep && resident.traits.wakesOn(message.kind)) await this.#parts.lifecycle.activate(resident, caller);
    if (resident.activity !== 'active' || resident.refusesMessages) throw refusal(resident, message.kind);

    const isFirstStop = !passCounts.get(message);
    if (isFirstStop && !caller.local && message.type !== Message.ONEWAY) fromOutside.set(message, true);
    const result = this.#enqueue(resident, message, caller);
    if (message.type === Message.ONEWAY) {
      result.catch((error) => this.#reportUnheard(resident, message.kind, error));
      return { ref: resident.ref };
    }
    return await this.#awaitReply(resident, message, result);
  }

  lend(resident: Resident, turn: Turn, loan: Loan, sender: SenderRecord): LentMessage {
    const message: MessageRequest = { op: 'message', kind: '', arg: NULL, type: Message.SYNCHRONOUS };
    const source: Source = { sender, isAlarm: false, loan };
    const answer = deferred<Answer>();
    return {
      kinds: loan.kinds,
      ended: this.#handle(resident, message, { turn }, answer, source),
      wasUsed: answer.promise.then(Boolean, () => false),
      claim: ({ kind, arg }, wait) => {
        Object.assign(message, { kind, arg });
        source.wait = wait;
        resident.noteWait(wait, turn);
        return this.#awaitReply(resident, message, this.#conclude(resident, message, answer.promise, wait, sender));
      },
    };
  }

  #awaitReply(resident: Resident, message: MessageRequest, result: Promise<RequestResult>): Promise<RequestResult> {
    const { clock, limits, unsaved } = this.#parts;
    const waitMs = replyTimeout(message, limits);
    const saved = (): Promise<unknown> =>
      unsaved.saved().catch((error) => Promise.reject(notSaved(message.kind, error)));
    const sendable = fromOutside.get(message) ? result.finally(saved) : result;
    return within(clock, waitMs, sendable, () => {
      // Its sender will not hear of an error now.
      result.catch((error) => error instanceof MessageException && this.#reportUnheard(resident, message.kind, error));
      const late = `The aglet did not answer "${message.kind}" within ${waitMs / 1000} s. It may still handle it.`;
      throw new LimitExceededException(late);
    });
  }

  /** Queue a message from the host itself. It is not forwarded; its turn is skipped unless `claim` agrees. */
  ring(resident: Resident, kind: string, claim: (turn: Turn) => boolean, arg: Serialized = serialize({})): void {
    const priority = Math.min(resident.traits.priorityOf(kind), MessageManager.MAX_PRIORITY);
    void resident.schedule(priority, async (turn) => {
      if (!claim(turn)) return;
      const message: MessageRequest = { op: 'message', kind, arg, type: Message.ONEWAY };
      const answer = deferred<Answer>();
      this.#conclude(resident, message, answer.promise).catch((error) => this.#reportUnheard(resident, kind, error));
      await this.#handle(resident, message, { turn }, answer, { isAlarm: true });
    });
  }

  /** Throws at once if the message cannot be queued. */
  #enqueue(resident: Resident, message: MessageRequest, caller: Caller, isRequeued = false): Promise<RequestResult> {
    const { mailbox } = resident;
    const wait = message.type === Message.ONEWAY ? undefined : caller.wait;
    const own = caller.local?.id === resident.id ? caller.local.turnState : undefined;
    const priority = isRequeued ? MessageManager.NORM_PRIORITY : resident.traits.priorityOf(message.kind);

    const sender = senderOf(caller);
    const answer = deferred<Answer>();
    const work = (turn: Turn, taken?: number): Promise<void> =>
      this.#handle(resident, message, { turn, isOperating: own?.turn === turn && own.isOperating }, answer, {
        sender,
        isAlarm: false,
        taken,
        wait,
      });

    let turn: Promise<void>;
    if (own && own.turn === mailbox.holder && message.type !== Message.ONEWAY) turn = mailbox.nest(own.turn, work);
    else if (priority === MessageManager.NOT_QUEUED && isRunning(resident)) turn = mailbox.beside(work);
    else {
      resident.noteWait(wait);
      const { kind, arg, type } = message;
      const queued = { kind, arg, type, sender };
      const job = {
        priority: Math.min(priority, MessageManager.MAX_PRIORITY),
        size: arg.length,
        wait,
        message: queued,
      };
      turn = mailbox.post(job, work);
    }
    turn.catch(answer.reject);
    return this.#conclude(resident, message, answer.promise, wait, sender);
  }

  /** Run the handler, and resolve when its turn ends. The answer may come before that, or when deferred long after. */
  async #handle(
    resident: Resident,
    message: MessageRequest,
    turnState: TurnState,
    answer: Deferred<Answer>,
    source: Source,
  ): Promise<void> {
    const { clock, limits } = this.#parts;
    const { instance, checkpoints } = resident;
    const { kind, arg, type } = message;
    // Under a loan, the message and its `wait` are known only later.
    const { sender, taken, loan } = source;
    if (!instance || resident.activity !== 'active') {
      const wakes = resident.activity === 'inactive' && resident.traits.wakesOn(kind);
      return answer.reject(wakes ? new Moved(resident.ref) : refusal(resident, kind));
    }

    resident.noteWait(source.wait, turnState.turn);
    if (this.#parts.events.isTraced) this.#trace(resident, message, source, answer.promise);
    const turnEnd = deferred<Error | undefined>();
    let failure: Error | undefined;
    let isAnswered = false;
    // The rest of the turn may be what the reply tells of, so it gets a moment to end.
    const afterTurn = async (given: Answer): Promise<Answer> => {
      turnState.releaseReply = () => turnEnd.resolve(undefined);
      const undone = await within<unknown>(clock, limits.unsavedMs, turnEnd.promise, () => checkpoints.catchUp());
      if (undone) throw undone;
      return given;
    };
    const answered = (given: Answer): void => {
      isAnswered = true;
      if (source.wait) source.wait.place = undefined;
      const waits = instance.staged.isPending || (fromOutside.get(message) && checkpoints.isDurable);
      answer.resolve(waits ? afterTurn(given) : given);
    };
    const abandoned = (why: Interrupted): void => {
      const { byTurn, movedTo, isFault } = why.circumstances;
      // A handler that moved its aglet answers with the proxy; one that stored or ended it, with null.
      if (byTurn === turnState.turn.id) answer.resolve({ reply: movedTo ? serialize(new AgletProxy(movedTo)) : NULL });
      // The fault is reported where it is found, and a one-way message has no sender who must hear of it too.
      else if (isFault && type === Message.ONEWAY) answer.resolve({ reply: NULL });
      else answer.reject(interrupted(message.kind, why));
    };

    const { undoCount } = checkpoints;
    try {
      const task = { op: 'message', kind, arg, type, timeStamp: clock.now(), sender, taken, loan } as const;
      const handling = await instance.perform(task, turnState, { answered, abandoned });
      if (handling === 'not-handled') answer.reject(notHandled(resident, message.kind));
      else if (handling !== 'deferred' && !isAnswered) answered({ reply: NULL });
    } catch (error) {
      if (error instanceof Interrupted) abandoned(error);
      else if (isAnswered) resident.fail(turnName(resident, message.kind), error);
      else answer.reject(handlerFailed(message.kind, error as Error));
      if (checkpoints.undoCount > undoCount) failure = handlerFailed(message.kind, error as Error);
    }
    if (!turnState.isOperating && taken === undefined) await resident.checkpoints.finishTurn(instance);
    turnEnd.resolve(failure);
  }

  #trace(resident: Resident, { kind, arg, type }: MessageRequest, source: Source, answer: Promise<Answer>): void {
    if (isMachineAlarm(kind)) return;
    const serial = ++this.#lastSerial;
    const sender = source.sender?.aglet?.id;
    resident.trace({ type: 'message', serial, kind, arg, sender, isAlarm: source.isAlarm });
    if (type === Message.ONEWAY) return;
    const reply = { type: 'reply', serial, kind, sender } as const;
    answer.then(
      (given) => {
        if ('reply' in given) resident.trace({ ...reply, reply: given.reply });
        else if ('exception' in given) resident.trace({ ...reply, error: given.exception });
      },
      (error) => resident.trace({ ...reply, ...failureOf(error) }),
    );
  }

  async #conclude(
    resident: Resident,
    message: MessageRequest,
    pending: Promise<Answer>,
    wait?: Wait,
    sender?: SenderRecord,
  ): Promise<RequestResult> {
    // The message was admitted to this aglet, so from here on it goes under the aglet's own passport.
    const asItself = (): Caller => ({ wait, sender, ...principalOf(resident.passport) });
    let answer: Answer;
    try {
      answer = await pending;
    } catch (error) {
      if (error instanceof Moved) return this.#parts.send(error.ref, this.#passOn(message), asItself());
      throw error;
    }
    if ('exception' in answer) throw handlerFailed(message.kind, revivedError(answer.exception));
    if ('reply' in answer) {
      checkValueSize(answer.reply, `The reply to "${message.kind}"`, this.#parts);
      return { ref: resident.ref, reply: answer.reply };
    }
    const passedOn = this.#passOn(message, answer);
    checkValueSize(passedOn.arg, `The message "${passedOn.kind}"`, this.#parts);
    if (answer.delegate.id === resident.id) return this.#enqueue(resident, passedOn, asItself(), true);
    // It may have changed the message, so it answers for it.
    const asSender = { ...asItself(), sender: resident.sender };
    return { ...(await this.#parts.send(answer.delegate, passedOn, asSender)), ref: resident.ref };
  }

  /** Each pass holds memory until the last is answered, so a message must not go round for ever. */
  #passOn(message: MessageRequest, { kind, arg }: { kind: string; arg: Serialized } = message): MessageRequest {
    const { passCount } = this.#parts.limits;
    const passes = (passCounts.get(message) ?? 0) + 1;
    if (passes > passCount) {
      throw new LimitExceededException(`"${kind}" was passed on ${passCount} times, and no aglet answered it.`);
    }
    const next = { ...message, kind, arg };
    passCounts.set(next, passes);
    if (fromOutside.get(message)) fromOutside.set(next, true);
    return next;
  }

  /** A one-way message has no sender to tell. */
  #reportUnheard(resident: Resident, kind: string, error: unknown): void {
    if (error instanceof MessageException) resident.fail(turnName(resident, kind), error.cause);
    else if (!this.#isDisposedOf(resident)) resident.fail(`The one-way message "${kind}"`, error);
  }

  /** Then its queue is dropped on purpose. What a stopping server drops is a loss, since the aglet lives on. */
  #isDisposedOf({ mailbox }: Resident): boolean {
    return mailbox.closedBy instanceof InvalidAgletException && !this.#parts.isStopping();
  }
}

export function replyTimeout({ type, timeout }: MessageRequest, limits: Limits): number {
  return Math.min(timeout ?? (type === Message.FUTURE ? limits.futureReplyMs : limits.replyMs), limits.futureReplyMs);
}

function isRunning({ instance }: Resident): boolean {
  return instance !== undefined && !instance.isPaused;
}
