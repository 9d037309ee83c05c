import { type ErrorRecord, fromErrorRecord, toErrorRecord } from '../../../../lib/error-record.ts';
import { IllegalStateException } from '../../../../lib/exceptions.ts';
import type { HostLink, Reading } from '../../../../lib/host-link.ts';
import { LazyMap } from '../../../../lib/lazy-map.ts';
import type { CheckpointMode, KernelPorts, Outcome, Report, WithoutInstance } from '../protocol.ts';
import { Awaited } from './awaited.ts';
import { computeThrough, unwrap } from './outcome.ts';

interface PendingCall {
  name: string;
  task: number;
  /** Made when the call was, so that a failure points to the caller's line. */
  site?: Error;
  reading?: Reading<never, unknown>;
  resolve(value: never): void;
  reject(error: unknown): void;
}

interface Timer {
  task: number;
  callback(): unknown;
  repeatAfter?: number;
}

/** What stands between a durable aglet and its host: `StateKeeper`. */
export interface ReportGate {
  wake(): void;
  beginTurn(task: number, isInner: boolean): void;
  holds(report: WithoutInstance<Report>): boolean;
  notePost(): void;
  keep(mode: CheckpointMode): void;
  keepBeforeTelling(): void;
  finish(): void;
}

/** Noting a call's line costs nearly as much as the rest of a local message, so a server stops after so many have gone well. */
export const NOTED_CALLS = 100;

let lastId = 0;

/** Those whose keepers have work when this command ends: its own, and any that its code made reply through a module's variable. */
export const unfinished = new Set<GuestLink>();

/** One instance's line to its host. All that the instance waits for is here, so dropping this ends it. */
export class GuestLink implements HostLink {
  /** The task whose code is running. Calls and timers remember it, and restore it when they come back. */
  task = 0;
  readonly awaited = new Awaited();
  /** Present if its aglet is durable. */
  keeper?: ReportGate;
  /** For `aglets run` and tests. */
  notesEveryCall = false;
  #callsSinceFailure = 0;
  #instance: number;
  readonly #ports: KernelPorts;
  readonly #calls = new LazyMap<number, PendingCall>();
  readonly #timers = new LazyMap<number, Timer>();
  /** Present while its reports wait for the aglet that will take it over. */
  #kept?: WithoutInstance<Report>[];
  #isRevoked = false;

  constructor(instance: number, ports: KernelPorts) {
    this.#instance = instance;
    this.#ports = ports;
  }

  get isRevoked(): boolean {
    return this.#isRevoked;
  }

  /** For code that runs before there is an aglet: its timers and errors are to be the first aglet's. */
  keepForFirstAglet(): void {
    this.#kept = [];
  }

  passTo(instance: number): void {
    const kept = this.#kept ?? [];
    this.#instance = instance;
    this.#kept = undefined;
    for (const report of kept) this.report(report);
  }

  get pendingCalls(): string[] {
    return Array.from(this.#calls.values(), ({ name }) => name);
  }

  call(name: string, args: unknown): Promise<never> {
    return this.callAndRead(name, args);
  }

  callAndRead(name: string, args: unknown, reading?: Reading<never, unknown>): Promise<never> {
    const isNoted = this.notesEveryCall || this.#callsSinceFailure++ < NOTED_CALLS;
    const site = isNoted ? new Error() : undefined;
    const call = ++lastId;
    const promise = new Promise<never>((resolve, reject) => {
      this.#checkNotRevoked();
      if (name === 'compress' || name === 'decompress')
        return resolve(computeThrough(this.#ports)(name, args as never) as never);
      this.report({ op: 'call', call, task: this.task, name, args });
      this.#calls.set(call, { name, task: this.task, site, reading, resolve, reject });
      this.awaited.add(call, this.task, 'call');
    });
    if (this.awaited.has(call)) this.awaited.noteAsync(promise);
    return promise;
  }

  inBackground<Result>(makeCall: () => Result): [Result, () => void] {
    const earlier = lastId;
    const result = makeCall();
    const call = lastId;
    const pending = call > earlier ? this.#calls.get(call) : undefined;
    if (pending) this.awaited.delete(call);
    const noteWait = (): void => {
      if (!pending || !this.#calls.has(call)) return;
      // What follows the reply belongs to the turn that asks for it, which may be a later one.
      if (!this.awaited.has(call)) pending.task = this.task;
      this.awaited.add(call, this.task, 'call');
    };
    return [result, noteWait];
  }

  ask(name: string, args: unknown): never {
    this.#checkNotRevoked();
    // Other aglets can read a property at once, and tell of it.
    if (name === 'setProperty') this.keeper?.keepBeforeTelling();
    const value = unwrap<never>(this.#ports.query({ instance: this.#instance, task: this.task, name, args }));
    if (name === 'acceptPost') this.keeper?.notePost();
    return value;
  }

  report(report: WithoutInstance<Report>): void {
    if (this.keeper?.holds(report)) unfinished.add(this);
    else this.send(report);
  }

  send(report: WithoutInstance<Report>): void {
    if (this.#kept && report.op !== 'done' && report.op !== 'log') {
      this.#kept.push(report);
      return;
    }
    const error = this.#offer(report);
    if (!error) return;
    // Whoever waits for the report hears why it does not come.
    if (report.op === 'done') this.#offer({ ...report, outcome: { error } });
    else if (report.op === 'answer') this.#offer({ ...report, answer: { exception: error } });
    else if (report.op === 'call') throw fromErrorRecord(error);
    else this.#offer({ op: 'log', text: `(output is left out. ${error.message})` });
  }

  settle(call: number, outcome: Outcome): void {
    const pending = this.#calls.get(call);
    if (!pending) return;
    this.#calls.delete(call);
    this.awaited.delete(call);
    this.task = pending.task;
    const { site, reading, resolve, reject } = pending;
    try {
      if ('error' in outcome) throw fromErrorRecord({ ...outcome.error, frames: site && toErrorRecord(site).frames });
      resolve((reading ? reading.value(outcome.value as never) : outcome.value) as never);
    } catch (error) {
      this.#callsSinceFailure = 0;
      reading?.failed(error);
      reject(error);
    }
  }

  setTimer(callback: () => unknown, delay: number, repeats: boolean, task = this.task): number {
    const timer = ++lastId;
    this.#timers.set(timer, { task, callback, repeatAfter: repeats ? delay : undefined });
    this.awaited.add(timer, task, repeats ? 'interval' : 'timer');
    this.report({ op: 'setTimer', timer, delay });
    return timer;
  }

  /** Go on with that task in a command of this instance's own. */
  resume(task: number, callback: () => void): void {
    this.setTimer(callback, 0, false, task);
  }

  clearTimer(timer: number): void {
    if (this.#timers.has(timer)) this.awaited.delete(timer);
    if (this.#timers.delete(timer)) this.report({ op: 'clearTimer', timer });
  }

  fireTimer(timer: number): void {
    const due = this.#timers.get(timer);
    if (!due) return;
    if (due.repeatAfter === undefined) this.#timers.delete(timer);
    else this.report({ op: 'setTimer', timer, delay: due.repeatAfter });
    this.task = due.task;
    void this.guard(due.callback, 'timer');
  }

  /** Run a callback that nobody awaits, and tell the host if it fails. */
  async guard(callback: () => unknown, source: 'timer' | 'callback' = 'callback'): Promise<void> {
    try {
      await callback();
    } catch (error) {
      this.report({ op: 'uncaught', source, error: toErrorRecord(error) });
    }
  }

  revoke(): void {
    this.#isRevoked = true;
    this.#calls.clear();
    this.#timers.clear();
    // A proxy or the kernel may hold this link for long, and the aglet's memory should not stay with it.
    this.keeper = undefined;
  }

  #offer(report: WithoutInstance<Report>): ErrorRecord | undefined {
    (report as Report).instance = this.#instance;
    return this.#ports.report(report as Report);
  }

  #checkNotRevoked(): void {
    if (this.#isRevoked) throw new IllegalStateException('The aglet that this belongs to is no longer here.');
  }
}
