import { type ErrorRecord, messageOf } from '../../../../lib/error-record.ts';
import { LimitExceededException } from '../../../../lib/exceptions.ts';
import type { Answer } from '../../../../lib/host-link.ts';
import { LazyMap } from '../../../../lib/lazy-map.ts';
import type { MachineNote } from '../../../../lib/machine/notes.ts';
import { CleanUps } from '../../../common/clean-ups.ts';
import type { Clock } from '../../../common/time/clock.ts';
import type { Thread } from '../../domains/domain.ts';
import { KEPT_LATER, type Outcome, type Report, type Task } from '../../domains/protocol.ts';
import { failureOf, type Interrupted, revivedError } from '../failures.ts';
import type { Limits } from '../limits.ts';
import type { InstanceCommand, RealmHandle, RealmKey, Realms } from '../realms/realms.ts';
import type { Turn, TurnState, Wait } from './mailbox.ts';
import { OpenCalls } from './open-calls.ts';
import { StagedWrites } from './staged-writes.ts';
import { UncaughtErrors } from './uncaught-errors.ts';

export interface InstanceHost {
  call(name: string, args: unknown, turnState: TurnState | undefined, wait: Wait): Promise<unknown>;
  /** Its code is to run, or has made a call, while it has calls open. */
  waitsChanged?(): void;
  ask(name: string, args: unknown, turnState: TurnState | undefined): unknown;
  log(text: string, level?: 'debug' | 'warn'): void;
  machine?(note: MachineNote): void;
  /** Its code is about to run. */
  runs?(): void;
  /** It has answered a message, or ended that turn. Nothing that it has done since has been heard yet. */
  progressed?(endedTurn?: Turn): void;
  /** It has ended that turn, whose changes to its fields are yet to come. */
  endedUnkept?(turn: Turn): void;
  uncaught(what: string, error: ErrorRecord): void;
  fault(reason: string, isCulprit: boolean): void;
}

/** Hears the answer to a message, which may come before or after its handler returns. */
export interface AnswerListener {
  answered(answer: Answer): void;
  abandoned(why: Interrupted): void;
}

interface PendingTask {
  turnState?: TurnState;
  isInner?: boolean;
  resolve(value: unknown): void;
  reject(error: Error): void;
}

/** Only the sender is told of these. A handler that was stopped at a limit is reported where it ran. */
function isHandlersError({ name, cause }: ErrorRecord): boolean {
  return name === 'MessageException' && cause?.name !== 'LimitExceededException';
}

export interface InstanceParts {
  clock: Clock;
  limits: Limits;
  realms: Realms;
}

/** The host's handle on one aglet object in a realm. Its timers, calls and writes end with it. */
export class Instance {
  readonly staged: StagedWrites;
  readonly calls = new OpenCalls();
  /** They run when the instance ends, if not before. */
  readonly cleanUps = new CleanUps<unknown>();
  /** False while `onDispatching` would run none of the aglet's code. */
  hearsDispatch = false;
  readonly #parts: InstanceParts;
  readonly #host: InstanceHost;
  readonly #realm: RealmHandle;
  readonly #tasks = new LazyMap<number, PendingTask>();
  readonly #listeners = new LazyMap<number, AnswerListener>();
  readonly #timers = new CleanUps<number>();
  #lastTask = 0;
  #endedInner = false;
  /** Present while it is paused. */
  #heldBack?: InstanceCommand[];
  /** Errors are counted by themselves, so that much output does not hide them. */
  #logWindow = { start: 0, output: 0, errors: 0 };
  #uncaught?: UncaughtErrors;
  #endedBy?: Interrupted;

  constructor(parts: InstanceParts, realm: RealmKey, host: InstanceHost) {
    this.#parts = parts;
    this.#host = host;
    this.staged = new StagedWrites(parts.limits.stagedSize);
    this.#realm = parts.realms.join(realm, {
      receive: (report) => this.#receive(report),
      answer: ({ name, args, task }) => host.ask(name, args, this.#tasks.get(task)?.turnState),
      fault: (reason, isCulprit) => host.fault(reason, isCulprit),
    });
  }

  get isEnded(): boolean {
    return this.#endedBy !== undefined;
  }

  get isPaused(): boolean {
    return this.#heldBack !== undefined;
  }

  get hasTasks(): boolean {
    return this.#tasks.size > 0;
  }

  /** It has a timer, or a call that will come back without anybody's help. */
  get willBeWoken(): boolean {
    return this.#timers.size > 0 || this.calls.willEnd;
  }

  /** Its code has ended, as a turn and not inside an operation, and waits for nothing but timers. */
  get isAtRest(): boolean {
    return this.#tasks.size === 0 && this.calls.size === 0 && !this.#endedInner;
  }

  /** What its realm knows it by. */
  get number(): number {
    return this.#realm.instance;
  }

  get thread(): Thread | undefined {
    return this.#realm.thread;
  }

  isIn(realm: RealmKey): boolean {
    return this.#realm.isIn(realm);
  }

  /** Rejects with what the aglet threw, or with `Interrupted`. */
  perform(task: Task, turnState?: TurnState, listener?: AnswerListener): Promise<unknown> {
    if (this.#endedBy) return Promise.reject(this.#endedBy);
    const id = ++this.#lastTask;
    if (task.op !== 'waits') this.#noteChange();
    const isInner = turnState && (turnState.isOperating || this.#isRunning(turnState.turn));
    return new Promise((resolve, reject) => {
      this.#tasks.set(id, { turnState, isInner, resolve, reject });
      if (turnState) this.#host.runs?.();
      if (listener) this.#listeners.set(id, listener);
      this.#realm.deliver({ task: id, isInner, ...task });
    });
  }

  /** The calls that hold up this turn, as `OpenCalls.holdingUp` gives them. */
  async waitsOf(turn: Turn, isClosed: boolean): Promise<Wait[][]> {
    const tasks = [...this.#tasks].flatMap(([id, { turnState }]) => (turnState?.turn === turn ? id : []));
    if (this.isPaused || tasks.length === 0 || this.calls.size === 0) return [];
    const groups = await this.calls.holdingUp(turn, tasks.length, () => this.perform({ op: 'waits', tasks, isClosed }));
    return tasks.every((task) => this.#tasks.has(task)) ? groups : [];
  }

  /** Hold back its timers and the results of its calls, so that its state stays as it is. */
  pause(): void {
    this.#heldBack ??= [];
  }

  resume(): void {
    const commands = this.#heldBack ?? [];
    this.#heldBack = undefined;
    for (const command of commands) this.#wake(command);
  }

  /** Give up on all its turns. What they are waiting for never comes. */
  interrupt(why: Interrupted): void {
    for (const listener of this.#listeners.values()) listener.abandoned(why);
    for (const { reject } of this.#tasks.values()) reject(why);
    this.#listeners.clear();
    this.#tasks.clear();
    this.calls.clear();
  }

  /** For when no more of its code will run that could handle them. */
  reportWaitingErrors(): void {
    this.#uncaught?.releaseAll();
  }

  end(why: Interrupted): void {
    if (this.#endedBy) return;
    this.#endedBy = why;
    this.reportWaitingErrors();
    this.#realm.leave();
    this.interrupt(why);
    this.staged.close();
    this.#timers.runAll();
    this.cleanUps.runAll();
  }

  #receive(report: Report): void {
    const { stacks } = this.#realm;
    switch (report.op) {
      case 'done':
        this.#finish(report.task, report.outcome);
        break;
      case 'answer': {
        const { answer } = report;
        // An exception may stand in for a reply whose state could not be stored, and writes must not go without that.
        if (!('exception' in answer)) this.#host.progressed?.();
        this.#listeners
          .get(report.task)
          ?.answered('exception' in answer ? { exception: stacks.mapError(answer.exception) } : answer);
        this.#listeners.delete(report.task);
        break;
      }
      case 'call':
        void this.#serve(report);
        break;
      case 'state':
        try {
          this.#host.ask('keepState', report, this.#tasks.get(report.task)?.turnState);
        } catch (error) {
          this.#host.fault(`its state was refused (${messageOf(error)})`, true);
        }
        break;
      case 'listens':
        this.hearsDispatch = true;
        break;
      case 'setTimer':
        this.#setTimer(report.timer, report.delay);
        break;
      case 'clearTimer':
        this.#timers.run(report.timer);
        break;
      case 'log':
        if (this.#mayLog('output')) this.#host.log(stacks.mapText(report.text.slice(0, 16_000)), report.level);
        break;
      case 'machine': {
        const { note } = report;
        this.#host.machine?.(note.type === 'caught' ? { ...note, error: stacks.mapError(note.error) } : note);
        break;
      }
      case 'uncaught':
        this.#uncaught ??= new UncaughtErrors(this.#parts, (what, error) => {
          if (this.#mayLog('errors')) this.#host.uncaught(what, error);
        });
        this.#uncaught.add({ ...report, error: stacks.mapError(report.error) }, (task) => this.#tasks.has(task));
        break;
      case 'handled':
        this.#uncaught?.withdraw(report.rejection);
    }
  }

  #finish(id: number, outcome: Outcome): void {
    const task = this.#tasks.get(id);
    this.#tasks.delete(id);
    if (task?.turnState) {
      const isKeptLater = 'value' in outcome && outcome.value === KEPT_LATER;
      this.#endedInner = isKeptLater || task.isInner === true;
      if (isKeptLater) this.#host.endedUnkept?.(task.turnState.turn);
      else if (!task.isInner) this.#host.progressed?.(task.turnState.turn);
    }
    this.#uncaught?.endTurn(id);
    if ('error' in outcome) task?.reject(revivedError(this.#realm.stacks.mapError(outcome.error)));
    else task?.resolve(outcome.value);
    if ('error' in outcome || outcome.value !== 'deferred') this.#listeners.delete(id);
    this.#checkPending(this.#listeners, 'replies open');
  }

  async #serve(request: Extract<Report, { op: 'call' }>): Promise<void> {
    const { pendingCount } = this.#parts.limits;
    const { call, name, args, task } = request;
    const open = this.calls.add(request);
    this.#noteChange();
    let outcome: Outcome;
    try {
      if (this.calls.size > pendingCount) {
        throw new LimitExceededException(`An aglet may wait for ${pendingCount} things at a time.`);
      }
      outcome = { value: await this.#host.call(name, args, this.#tasks.get(task)?.turnState, open.wait) };
    } catch (error) {
      outcome = failureOf(error);
    }
    if (this.calls.delete(open)) {
      this.#wake({ op: 'settle', call, outcome });
      if ('value' in outcome) open.wait.afterReturn?.();
    } else if ('error' in outcome && isHandlersError(outcome.error)) {
      this.#host.uncaught('A message that it no longer waited for', outcome.error);
    }
  }

  #setTimer(timer: number, delay: number): void {
    const fire = (): void => {
      this.#timers.delete(timer);
      this.#wake({ op: 'timer', timer });
    };
    this.#timers.set(timer, this.#parts.clock.after(delay, fire));
    this.#checkPending(this.#timers, 'timers');
  }

  #checkPending({ size }: { size: number }, what: string): void {
    const { pendingCount } = this.#parts.limits;
    if (size > pendingCount) this.#host.fault(`it had more than ${pendingCount} ${what}`, true);
  }

  #noteChange(): void {
    this.calls.forgetAnswers();
    if (this.calls.size > 0) this.#host.waitsChanged?.();
  }

  #wake(command: InstanceCommand): void {
    if (this.#endedBy) return;
    this.#noteChange();
    if (this.#heldBack) this.#heldBack.push(command);
    else {
      this.#host.runs?.();
      this.#realm.deliver(command);
    }
  }

  #isRunning(turn: Turn): boolean {
    for (const { turnState } of this.#tasks.values()) if (turnState?.turn === turn) return true;
    return false;
  }

  #mayLog(kind: 'output' | 'errors'): boolean {
    const { clock, limits } = this.#parts;
    const now = clock.now();
    if (now - this.#logWindow.start > limits.logWindowMs) this.#logWindow = { start: now, output: 0, errors: 0 };
    if (++this.#logWindow[kind] === limits.logLines + 1) {
      const what = kind === 'output' ? 'output is' : 'errors are';
      this.#host.log(`(${what} left out: more than ${limits.logLines} lines in ${limits.logWindowMs / 1000} s)`);
    }
    return this.#logWindow[kind] <= limits.logLines;
  }
}
