import type { Link } from '../../../../atp/transport.ts';
import { IllegalMonitorStateException, LimitExceededException } from '../../../../lib/exceptions.ts';
import type { QueuedMessage } from '../../../../lib/host-link.ts';
import { LazyMap } from '../../../../lib/lazy-map.ts';
import type { Cancel, Clock } from '../../../common/time/clock.ts';
import { type Limits, megabytes } from '../limits.ts';

/** Above those that an aglet can give its messages, but for lifecycle requests, which equal the highest. */
export const Priority = { REQUEST: 10, RUN: 11, START: 12 } as const;

/** One callback or handler, from its start to its end, with whatever it has nested inside. */
export interface Turn {
  readonly id: number;
}

/** What a piece of an aglet's code is running as. Code that outlives its task, in a timer say, has none. */
export interface TurnState {
  turn: Turn;
  /** Inside a callback such as `onDispatching`, while the operation that caused it waits. */
  isOperating?: boolean;
  /** Present while its reply waits for the end of the turn. Call it before a wait that may depend on that reply. */
  releaseReply?(): void;
}

/** Goes with an aglet's call, through forwarding and delegation, and says where it stands. */
export interface Wait {
  /** Without a `turn`, the call is still queued. It has no place while nothing but a host holds it up. */
  place?: { resident: object; turn?: Turn } | { link: Link; serial: number };
  /** Runs if the call goes well, once its result is on the way to the aglet. */
  afterReturn?(): void;
}

/** `taken` is the serial of a message that the running turn has asked for. */
export type Work<Result> = (turn: Turn, taken?: number) => Promise<Result>;

export interface JobOptions {
  priority: number;
  /** Given for a message, which counts against the mailbox's limits. */
  size?: number;
  wait?: Wait;
  /** What `peek` shows of it. */
  message?: Omit<Peeked, 'serial'>;
}

type Peeked = Omit<QueuedMessage, 'timeStamp'>;

interface Job extends JobOptions {
  serial: number;
  /** As a new turn, or as part of that one. */
  start(within?: Turn): void;
  cancel(reason: Error): void;
}

interface Parked {
  turn: Turn;
  resume(): void;
  cancelTimeout?: Cancel;
}

let lastTurn = 0;

/** Lets one turn of an aglet run at a time: the highest priority first, and within a priority the oldest. */
export class Mailbox {
  readonly #clock: Clock;
  readonly #limits: Limits;
  #queue: Job[] = [];
  #queuedSize = 0;
  /** Every turn that has begun and not ended, with the number of things that keep it from ending. */
  readonly #open = new LazyMap<number, { turn: Turn; holds: number }>();
  #holder?: Turn;
  /** Turns in `wait`, and those that get the mailbox back before anything in the queue. */
  #waiting: Parked[] = [];
  #returning: Parked[] = [];
  #closedBy?: Error;
  #lastSerial = 0;
  /** Told of each job that is queued, and when the holder lets go. */
  #peekers?: Set<(job?: Job) => void>;

  constructor(clock: Clock, limits: Limits) {
    this.#clock = clock;
    this.#limits = limits;
  }

  /** The turn that holds the mailbox now. */
  get holder(): Turn | undefined {
    return this.#holder;
  }

  get hasQueue(): boolean {
    return this.#queue.length > 0;
  }

  /** An aglet's call is in the queue. */
  get isWaitedFor(): boolean {
    return this.#queue.some(({ wait }) => wait);
  }

  /** What `close` was given. */
  get closedBy(): Error | undefined {
    return this.#closedBy;
  }

  /** Throws at once if a message does not fit. */
  post<Result>({ priority, size, wait, message }: JobOptions, work: Work<Result>): Promise<Result> {
    if (this.#closedBy) return Promise.reject(this.#closedBy);
    if (size !== undefined) this.#checkRoom(size);
    return new Promise((resolve, reject) => {
      const serial = ++this.#lastSerial;
      const start = (within?: Turn): void => {
        this.#holder = within ?? { id: ++lastTurn };
        this.nest(this.#holder, within ? (turn) => work(turn, serial) : work).then(resolve, reject);
      };
      const job = { serial, start, cancel: reject, priority, size, wait, message };
      const behind = this.#queue.findLastIndex((queued) => queued.priority >= priority);
      this.#queue.splice(behind + 1, 0, job);
      this.#queuedSize += size ?? 0;
      for (const tell of this.#peekers ?? []) tell(job);
      this.#advance();
    });
  }

  /** Run at once, as a turn that does not hold the mailbox. */
  beside<Result>(work: Work<Result>): Promise<Result> {
    this.#checkRoom(0);
    return this.nest({ id: ++lastTurn }, work);
  }

  /** Run at once as part of `turn`, which cannot end before this does. */
  async nest<Result>(turn: Turn, work: Work<Result>): Promise<Result> {
    const entry = this.#open.get(turn.id) ?? { turn, holds: 0 };
    this.#open.set(turn.id, entry);
    entry.holds++;
    try {
      // Never inside the call that posted it, which may be half way through changing something.
      await null;
      return await work(turn);
    } finally {
      if (--entry.holds === 0) this.#end(turn);
    }
  }

  /** Release the mailbox until notified, or for `timeout` milliseconds if that is not 0. */
  wait(turnId: number, timeout: number): Promise<void> {
    const turn = this.#requireHolder(turnId, 'waitMessage');
    return new Promise((resume) => {
      const parked: Parked = { turn, resume };
      if (timeout > 0) parked.cancelTimeout = this.#clock.after(timeout, () => this.#recall([parked]));
      this.#waiting.push(parked);
      this.#release();
    });
  }

  /** The longest waiter, or all of them, run first; the notifier goes on after them. */
  async notify(turnId: number, all: boolean): Promise<void> {
    const turn = this.#requireHolder(turnId, 'notifyMessage');
    if (this.#waiting.length === 0) return;
    await new Promise<void>((resume) => {
      this.#recall([...this.#waiting.slice(0, all ? undefined : 1), { turn, resume }]);
      this.#release();
    });
  }

  /** The oldest queued message that fits, or the first to come within `timeout` milliseconds if that is not 0. */
  peek(turnId: number, timeout: number, fits: (message: Peeked) => boolean): Promise<Peeked | undefined> {
    this.#requireHolder(turnId, 'receiveMessage');
    const fitting = ({ message, serial }: Job): Peeked[] => (message ? [{ ...message, serial }].filter(fits) : []);
    const [oldest] = this.#queue.flatMap(fitting).sort((one, other) => one.serial - other.serial);
    if (oldest) return Promise.resolve(oldest);
    return new Promise((resolve) => {
      const tell = (job?: Job): void => {
        const [found] = job ? fitting(job) : [];
        if (job && !found) return;
        this.#peekers?.delete(tell);
        cancelTimeout?.();
        resolve(found);
      };
      const cancelTimeout = timeout > 0 ? this.#clock.after(timeout, () => tell()) : undefined;
      this.#peekers = (this.#peekers ?? new Set()).add(tell);
    });
  }

  /** Tell once if something is queued before the holder lets go. */
  whenWanted(wanted: () => void): void {
    const tell = (job?: Job): void => {
      this.#peekers?.delete(tell);
      if (job) wanted();
    };
    this.#peekers = (this.#peekers ?? new Set()).add(tell);
  }

  /** Run that message as part of the holder's turn, if it is still queued. Resolves once its work has begun. */
  async take(turnId: number, serial: number): Promise<void> {
    const turn = this.#requireHolder(turnId, 'receiveMessage');
    const index = this.#queue.findIndex((job) => job.serial === serial && job.message);
    if (index < 0) return;
    const [job] = this.#queue.splice(index, 1) as [Job];
    this.#queuedSize -= job.size ?? 0;
    job.start(turn);
    // Behind the pause with which `nest` begins.
    await null;
  }

  exit(turnId: number): void {
    this.#requireHolder(turnId, 'exitMonitor');
    this.#release();
  }

  /** It has waited or notified, and goes on when the holder lets go. */
  isReturning(turn: Turn): boolean {
    return this.#returning.some((parked) => parked.turn === turn);
  }

  /** Reject that call, if it is still queued. */
  withdraw(wait: Wait, reason: Error): boolean {
    if (!this.#queue.some((job) => job.wait === wait)) return false;
    wait.place = undefined;
    this.#cancel((job) => job.wait === wait, reason);
    return true;
  }

  /** Reject the messages that are queued. */
  cancelMessages(reason: Error): void {
    this.#cancel(({ size }) => size !== undefined, reason);
  }

  /** Reject all that is queued, and all that comes later. */
  close(reason: Error): void {
    this.#closedBy = reason;
    this.#cancel(() => true, reason);
  }

  /** Take the mailbox from turns that will never go on. */
  forgetParked(): void {
    for (const { cancelTimeout } of this.#waiting) cancelTimeout?.();
    this.#waiting = [];
    this.#returning = [];
  }

  #cancel(isCancelled: (job: Job) => boolean, reason: Error): void {
    const cancelled = this.#queue.filter(isCancelled);
    this.#queue = this.#queue.filter((job) => !isCancelled(job));
    for (const job of cancelled) {
      this.#queuedSize -= job.size ?? 0;
      job.cancel(reason);
    }
  }

  #checkRoom(size: number): void {
    const { mailboxCount, mailboxSize } = this.#limits;
    if (this.#queue.length + this.#open.size >= mailboxCount || this.#queuedSize + size > mailboxSize) {
      const limit = `${mailboxCount} messages or ${megabytes(mailboxSize)}`;
      throw new LimitExceededException(`The aglet's mailbox is full (${limit}). Send again later.`);
    }
  }

  #requireHolder(turnId: number, method: string): Turn {
    if (this.#holder?.id === turnId) return this.#holder;
    throw new IllegalMonitorStateException(`${method} works only in the turn that holds the mailbox.`);
  }

  #recall(turns: Parked[]): void {
    for (const { cancelTimeout } of turns) cancelTimeout?.();
    this.#waiting = this.#waiting.filter((parked) => !turns.includes(parked));
    this.#returning.push(...turns);
    this.#advance();
  }

  #end(turn: Turn): void {
    this.#open.delete(turn.id);
    if (this.#waiting.length > 0) this.#waiting = this.#waiting.filter((parked) => parked.turn !== turn);
    if (this.#holder === turn) this.#release();
  }

  #release(): void {
    for (const tell of this.#peekers ?? []) tell();
    this.#holder = undefined;
    this.#advance();
  }

  #advance(): void {
    while (!this.#holder && this.#returning.length > 0) {
      const { turn, resume } = this.#returning.shift() as Parked;
      // One that did not await its wait or notify may have ended meanwhile.
      if (this.#open.has(turn.id)) this.#holder = turn;
      resume();
    }
    const job = this.#holder ? undefined : this.#queue.shift();
    this.#queuedSize -= job?.size ?? 0;
    job?.start();
  }
}

export function turnAt({ place }: Wait): Turn | undefined {
  return place && 'resident' in place ? place.turn : undefined;
}
