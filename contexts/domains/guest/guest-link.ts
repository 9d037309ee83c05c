import { type ErrorRecord, fromErrorRecord, toErrorRecord } from '../../../lib/error-record.ts';
import { IllegalStateException } from '../../../lib/exceptions.ts';
import type { HostLink } from '../../../lib/host-link.ts';
import { LazyMap } from '../../../lib/lazy-map.ts';
import type { KernelPorts, Outcome, Query, Report, WithoutInstance } from '../protocol.ts';
import { computeThrough, unwrap } from './outcome.ts';
import { watch } from './watched-promises.ts';

interface PendingCall {
  task: number;
  /** Made when the call was, so that a failure points to the caller's line. */
  site: Error;
  resolve(value: never): void;
  reject(error: Error): void;
}

interface Timer {
  task: number;
  callback(): unknown;
  repeatAfter?: number;
}

let lastId = 0;

/** One instance's line to its host. All that the instance waits for is here, so dropping this ends it. */
export class GuestLink implements HostLink {
  /** The task whose code is running. Calls and timers remember it, and restore it when they come back. */
  task = 0;
  readonly #instance: number;
  readonly #ports: KernelPorts;
  readonly #calls = new LazyMap<number, PendingCall>();
  readonly #timers = new LazyMap<number, Timer>();
  /** For each task in progress, what to check when it ends. */
  readonly #openTasks = new LazyMap<number, (() => void)[]>();
  #isRevoked = false;

  constructor(instance: number, ports: KernelPorts) {
    this.#instance = instance;
    this.#ports = ports;
  }

  call(name: string, args: unknown): Promise<never> {
    const result = new Promise<never>((resolve, reject) => {
      this.#checkNotRevoked();
      if (name === 'compress' || name === 'decompress')
        return resolve(computeThrough(this.#ports)(name, args as never) as never);
      const call = ++lastId;
      this.report({ op: 'call', call, task: this.task, name, args });
      this.#calls.set(call, { task: this.task, site: new Error(), resolve, reject });
    });
    return watch(result);
  }

  beginTask(task: number): void {
    this.task = task;
    this.#openTasks.set(task, []);
  }

  endTask(task: number, outcome: Outcome): void {
    for (const check of this.#openTasks.get(task) ?? []) check();
    this.#openTasks.delete(task);
    this.report({ op: 'done', task, outcome });
  }

  /** A turn may start several things and await them one by one, so it has until its end to handle a rejection. */
  noteRejection(error: unknown, isHandled: () => boolean): void {
    if (isHandled()) return;
    const check = (): void => {
      if (!isHandled()) this.report({ op: 'uncaught', source: 'promise', error: toErrorRecord(error) });
    };
    const checks = this.#openTasks.get(this.task);
    if (checks) checks.push(check);
    else this.setTimer(check, 0, false);
  }

  ask(name: string, args: unknown): never {
    this.#checkNotRevoked();
    const query: Query = { instance: this.#instance, task: this.task, name, args };
    return unwrap<never>(this.#ports.query(JSON.stringify(query)));
  }

  report(report: WithoutInstance<Report>): void {
    const send = (sent: typeof report): string | undefined =>
      this.#ports.report(JSON.stringify({ instance: this.#instance, ...sent }));
    const refusal = send(report);
    if (refusal === undefined) return;
    // Whoever waits for the report hears why it does not come.
    const { error } = JSON.parse(refusal) as { error: ErrorRecord };
    if (report.op === 'done') send({ ...report, outcome: { error } });
    else if (report.op === 'answer') send({ ...report, answer: { exception: error } });
    else if (report.op === 'call') throw fromErrorRecord(error);
    else send({ op: 'log', text: `(output is left out. ${error.message})` });
  }

  settle(call: number, outcome: Outcome): void {
    const pending = this.#calls.get(call);
    if (!pending) return;
    this.#calls.delete(call);
    this.task = pending.task;
    if ('error' in outcome)
      pending.reject(fromErrorRecord({ ...outcome.error, frames: toErrorRecord(pending.site).frames }));
    else pending.resolve(outcome.value as never);
  }

  setTimer(callback: () => unknown, delay: number, repeats: boolean): number {
    const timer = ++lastId;
    this.#timers.set(timer, { task: this.task, callback, repeatAfter: repeats ? delay : undefined });
    this.report({ op: 'setTimer', timer, delay });
    return timer;
  }

  clearTimer(timer: number): void {
    if (this.#timers.delete(timer)) this.report({ op: 'clearTimer', timer });
  }

  fireTimer(timer: number): void {
    const due = this.#timers.get(timer);
    if (!due) return;
    if (due.repeatAfter === undefined) this.#timers.delete(timer);
    else this.report({ op: 'setTimer', timer, delay: due.repeatAfter });
    this.task = due.task;
    void this.guard(due.callback);
  }

  /** Run a callback that nobody awaits, and tell the host if it fails. */
  async guard(callback: () => unknown): Promise<void> {
    try {
      await callback();
    } catch (error) {
      this.report({ op: 'uncaught', source: 'timer', error: toErrorRecord(error) });
    }
  }

  revoke(): void {
    this.#isRevoked = true;
    this.#calls.clear();
    this.#timers.clear();
  }

  #checkNotRevoked(): void {
    if (this.#isRevoked) throw new IllegalStateException('The aglet that this belongs to is no longer here.');
  }
}
