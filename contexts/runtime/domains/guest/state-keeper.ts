import { type ErrorRecord, toErrorRecord } from '../../../../lib/error-record.ts';
import type { HostLink, Serialized } from '../../../../lib/host-link.ts';
import { LazyMap } from '../../../../lib/lazy-map.ts';
import { isToItself, OUTWARD_CALLS } from '../outward-calls.ts';
import { type CheckpointMode, KEPT_LATER, type Report, type Task, type WithoutInstance } from '../protocol.ts';
import type { Guest } from './guest.ts';
import type { GuestLink, ReportGate } from './guest-link.ts';
import { StateCopy } from './state-copy.ts';

type AnyReport = WithoutInstance<Report>;
type Held = Extract<AnyReport, { op: 'call' | 'answer' | 'done' }>;

interface OpenTurn {
  /** It is part of another turn or of an operation, which answers for what it changes. */
  isInner: boolean;
  /** It has run since the state was last compared. */
  hasRun: boolean;
  /** Its changes were undone with those of another turn, for this reason. */
  failure?: ErrorRecord;
}

/** After these, other turns run, or the aglet waits for others. */
const MONITOR_CALLS = ['waitMessage', 'notifyMessage', 'peekMessage'];

/** Whether others can learn something from this call. The rest are services, which are part of the aglet's work. */
const isRevealing = (name: string): boolean => OUTWARD_CALLS.includes(name) || MONITOR_CALLS.includes(name);

const isSending = (report: Held): boolean => report.op === 'call' && OUTWARD_CALLS.includes(report.name);

/**
 * Gives the host a durable aglet's changed state ahead of anything that could reveal it.
 *
 * Replies, messages and the ends of turns wait here until the aglet's code has nothing more to run, so it makes no
 * difference whether a handler replies before or after it changes a field.
 *
 * A turn that has taken a post sends without that. Half of its work would either lose the post or count it twice, so
 * after a crash all of it is done again.
 *
 * Many an aglet arrives, changes its fields and leaves. So until a plain one that has arrived reveals something or ends
 * its `run`, its state is neither copied nor serialized, and its `onArrival` and `run` are kept or undone together.
 */
export class StateKeeper implements ReportGate {
  readonly #guest: Guest;
  readonly #link: GuestLink;
  readonly #turns = new LazyMap<number, OpenTurn>();
  readonly #held: Held[] = [];
  /** Of the last good state. An aglet that has been told to give that up seldom runs again, and has none until it does. */
  #copy?: StateCopy;
  /** What it then gave up. Another aglet may change its fields, through a module's variable, before they are copied. */
  #givenUp?: Serialized;
  /** The last good state in place of a copy, until the first is kept after an arrival. */
  #arrivedWith?: Serialized;
  #isFirstTurn = true;
  /** The code that is running has called a service, or ended an inner turn, and so will go on. */
  #goesOn = false;
  /** It has taken a post since its state was last kept. */
  #hasPost = false;

  constructor(guest: Guest, link: GuestLink, { state, isArrival }: Extract<Task, { op: 'start' }>) {
    this.#guest = guest;
    this.#link = link;
    if (state === null) guest.giveState(false);
    else if (isArrival && guest.isPlain) this.#arrivedWith = state;
    this.wake();
  }

  /** Its code is about to run. */
  wake(): void {
    if (this.#arrivedWith === undefined) this.#copy ??= new StateCopy(this.#guest.roots);
  }

  beginTurn(task: number, isInner: boolean): void {
    this.#turns.set(task, { isInner, hasRun: true });
  }

  notePost(): void {
    this.#hasPost = true;
  }

  /** True if the report is to wait for `finish`. */
  holds(report: AnyReport): boolean {
    if (report.op !== 'call' && report.op !== 'answer' && report.op !== 'done') return false;
    const callsService = report.op === 'call' && !isRevealing(report.name);
    const endsInnerWork = report.op === 'done' && (this.#turns.get(report.task)?.isInner ?? true);
    if (callsService || endsInnerWork) this.#goesOn = true;
    if (endsInnerWork) this.#turns.delete(report.task);
    // Once one waits, the others wait behind it, so that they keep their order.
    const waits = !callsService && (this.#held.length > 0 || this.#reveals(report));
    if (waits) this.#held.push(report);
    return waits;
  }

  /** The aglet's code has nothing more to run. The host gets its state, and then all that was held. */
  finish(): void {
    const running = this.#turns.get(this.#link.task);
    if (running) running.hasRun = true;
    const isAtRest = !this.#isMidTurn && !this.#goesOn;
    this.#goesOn = false;
    if (this.#held.length === 0 && !isAtRest) return;

    const held = this.#held.splice(0);
    const endingTurns = held.flatMap(({ op, task }) => (op === 'done' && this.#turns.has(task) ? task : []));
    const isFirstToEnd = this.#isFirstTurn && endingTurns.length > 0;
    if (isFirstToEnd) this.#isFirstTurn = false;
    if (isFirstToEnd && this.#leavesToRun(held)) return;
    const staysWhole = this.#isHandlingPost && held.every((report) => isSending(report) || !this.#reveals(report));
    const fault = staysWhole ? undefined : this.#keepOrUndo(endingTurns);
    for (const report of held) {
      const error = this.#reveals(report) ? (fault ?? this.#turns.get(report.task)?.failure) : undefined;
      const isToldByItsTurn = error && report.op === 'answer' && endingTurns.includes(report.task);
      if (!isToldByItsTurn) this.#release(report, error);
    }
    for (const task of endingTurns) this.#turns.delete(task);
  }

  /** For a checkpoint. An aglet that waits for a service is in the middle of a step, and so is not idle. */
  keep(mode: CheckpointMode): void {
    if (mode === 'ifIdle' && (this.#isHandlingPost || !this.#link.pendingCalls.every(isRevealing))) return;
    try {
      this.#keep({ isForced: mode === 'always' });
    } catch (error) {
      if (this.#isMidTurn) throw error;
      this.#undo(toErrorRecord(error));
      // Nobody waits for such a checkpoint.
      if (mode !== 'ifIdle') throw error;
      this.#link.send({ op: 'uncaught', source: 'callback', error: toErrorRecord(error) });
    }
  }

  keepBeforeTelling(): void {
    if (!this.#isHandlingPost) this.keep('ifChanged');
  }

  get #isHandlingPost(): boolean {
    return this.#hasPost && this.#isMidTurn;
  }

  /** The changes since the state was last compared may be those of a turn that has not ended. */
  get #isMidTurn(): boolean {
    if (this.#turns.has(this.#link.task)) return true;
    return this.#turns.size > this.#link.pendingCalls.filter((name) => name === 'waitMessage').length;
  }

  /** Ends `onArrival` without keeping its changes, if it has gone well and is all that has happened here. */
  #leavesToRun([report, ...others]: Held[]): boolean {
    const isAlone = others.length === 0 && this.#turns.size === 1 && this.#guest.isPlain;
    const endsCallback = report?.op === 'done' && !('error' in report.outcome || 'value' in report.outcome);
    if (this.#arrivedWith === undefined || !isAlone || !endsCallback) return false;
    this.#turns.clear();
    this.#link.send({ ...report, outcome: { value: KEPT_LATER } });
    return true;
  }

  /** Gives why the state cannot be kept, if it cannot. */
  #keepOrUndo(endingTurns: number[]): ErrorRecord | undefined {
    const isMidTurn = this.#isMidTurn;
    try {
      this.#keep({ endsTurn: endingTurns.includes(this.#link.task) });
      return undefined;
    } catch (error) {
      const fault = toErrorRecord(error);
      // Within a turn a field may hold anything for a while. What it sends meanwhile fails.
      if (endingTurns.length > 0 || !isMidTurn) this.#undo(fault);
      if (!isMidTurn) this.#link.send({ op: 'uncaught', source: 'timer', error: fault });
      return fault;
    }
  }

  #keep({ endsTurn = false, isForced = false }): void {
    if (isForced || !this.#copy?.isUnchanged() || this.#givenUp !== undefined) {
      const state = this.#guest.giveState(endsTurn, isForced ? undefined : this.#givenUp);
      this.#givenUp = isForced ? state : undefined;
      this.#arrivedWith = undefined;
      if (isForced || !this.#copy?.update()) this.#copy = undefined;
      if (!isForced) this.wake();
    }
    this.#hasPost = false;
    for (const turn of this.#turns.values()) turn.hasRun = false;
  }

  #undo(fault: ErrorRecord): void {
    const isRestored = this.#restore();
    this.#hasPost = false;
    (this.#link as HostLink).ask('undoChanges', { isRestored });
    for (const turn of this.#turns.values()) if (turn.hasRun) turn.failure = fault;
    const { machine } = this.#guest;
    if (!machine || !isRestored) return;
    machine.afterUndo(fault.message);
    try {
      this.#keep({});
    } catch {
      // There is no room even for the failure. Its next turn finds that too.
    }
  }

  /** An object that has been frozen since, say, cannot be put back. */
  #restore(): boolean {
    try {
      if (this.#arrivedWith === undefined) this.#copy?.restore();
      else {
        this.#guest.goBackTo(this.#arrivedWith);
        this.#arrivedWith = undefined;
        this.wake();
      }
      this.#guest.capture();
      return this.#copy?.isUnchanged() ?? false;
    } catch {
      return false;
    }
  }

  #reveals(report: Held): boolean {
    if (report.op === 'done') return this.#turns.has(report.task);
    return report.op === 'answer' || !isToItself(this.#guest.id, report.args);
  }

  /** Sends the report, or `error` in its place. */
  #release(report: Held, error: ErrorRecord | undefined): void {
    const link = this.#link;
    if (!error) {
      try {
        link.send(report);
      } catch (refusal) {
        this.#release(report, toErrorRecord(refusal));
      }
    } else if (report.op === 'done') link.send({ ...report, outcome: { error } });
    else if (report.op === 'answer') link.send({ ...report, answer: { exception: error } });
    // The aglet's code can run again only in a new command.
    else link.setTimer(() => link.settle(report.call, { error }), 0, false);
  }
}
