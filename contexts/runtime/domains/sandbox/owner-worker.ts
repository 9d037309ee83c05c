import fs from 'node:fs';
import { createRequire } from 'node:module';
import { MessageChannel, Worker } from 'node:worker_threads';
import { messageOf } from '../../../../lib/error-record.ts';
import { builtFile } from '../../../common/package-files.ts';
import { WebAssembly } from '../../wasm/web-assembly.ts';
import type { Allowance, Realm, RealmHost } from '../domain.ts';
import { readQuery } from '../query-text.ts';
import { Inbox } from './inbox.ts';
import {
  cpuLimitReason,
  deliveryOf,
  type FromWorker,
  memoryLimitReason,
  type SandboxLimits,
  Signal,
  type ToWorker,
  type WorkerSetup,
} from './worker-protocol.ts';

/**
 * It lies outside the owner's memory limit, and a module can recurse through all of it. QuickJS's frames are on it too,
 * and at QuickJS's own limit they take 6 MB for calls and 16 MB for nested JSON. Only source code that is nested
 * thousands deep takes more, and ends the sandbox.
 */
const THREAD_STACK_MB = 24;

const WATCHDOG_TICK_MS = 250;
/** Time for the engine's own, gentler interrupt to work first. */
const WATCHDOG_GRACE_MS = 1500;
/** A thread on a busy machine can be slow to start, through no fault of an aglet's. */
const START_GRACE_MS = 20_000;

let engineCode: object | undefined;

/** One for all workers, which then share its machine code. Compiling it again would be half of a worker's start. */
function engine(): object {
  engineCode ??= new WebAssembly.Module(
    fs.readFileSync(createRequire(import.meta.url).resolve('@jitl/quickjs-wasmfile-release-sync/wasm')),
  );
  return engineCode;
}

/** What is not JSON then fails its host's check. */
function parsed(text: string): unknown {
  try {
    return readQuery(text);
  } catch {
    return undefined;
  }
}

/** The main thread's side of one owner's sandbox. It ends with its last realm. */
export class OwnerWorker {
  readonly #limits: SandboxLimits;
  readonly #allowance?: Allowance;
  readonly #onEnd: () => void;
  readonly #stopListening?: () => void;
  readonly #inbox = new Inbox<FromWorker>(
    (message) => this.#receive(message),
    (ms) => this.#charge(ms),
  );
  readonly #signals = new Int32Array(new SharedArrayBuffer(Object.keys(Signal).length * Int32Array.BYTES_PER_ELEMENT));
  readonly #answers = new MessageChannel();
  readonly #hosts = new Map<number, RealmHost>();
  readonly #worker: Worker;
  readonly #awaitedEchoes: (() => void)[] = [];
  readonly #outbox: ToWorker[] = [];
  #lastRealm = 0;
  #sent = 0;
  #heard = 0;
  #watchdog?: NodeJS.Timeout;
  #ending?: Promise<unknown>;

  constructor(limits: SandboxLimits, typeCount: Int32Array, allowance: Allowance | undefined, onEnd: () => void) {
    this.#limits = limits;
    this.#allowance = allowance;
    this.#stopListening = allowance?.listen(() => this.#showPause());
    this.#showPause();
    this.#onEnd = onEnd;
    const setup: WorkerSetup = {
      limits,
      wasmModule: engine(),
      signals: this.#signals,
      typeCount,
      answers: this.#answers.port2,
    };
    this.#worker = new Worker(builtFile('contexts/runtime/domains/sandbox/worker.js'), {
      workerData: setup,
      transferList: [setup.answers],
      execArgv: [],
      env: {},
      resourceLimits: { stackSizeMb: THREAD_STACK_MB, maxYoungGenerationSizeMb: 8 },
    });
    this.#worker.on('message', (messages: FromWorker[]) => this.#ending || this.#inbox.add(messages));
    this.#worker.on('error', (error: NodeJS.ErrnoException) => {
      const isMemory = error.code === 'ERR_WORKER_OUT_OF_MEMORY';
      this.#fail(isMemory ? memoryLimitReason(limits) : `its sandbox failed (${messageOf(error)})`);
    });
  }

  get memoryBytes(): number {
    return Atomics.load(this.#signals, Signal.MEMORY) * 1024;
  }

  openRealm(code: string, host: RealmHost): Realm {
    const realm = ++this.#lastRealm;
    this.#hosts.set(realm, host);
    this.#send({ op: 'open', realm, code });
    return {
      thread: this,
      deliver: (command) => {
        if (command.op !== 'message' || !command.loan) this.#send(deliveryOf(realm, command));
        else this.#send({ op: 'lend', realm, command: { ...command, loan: command.loan }, heard: this.#heard });
      },
      close: () => {
        if (!this.#hosts.delete(realm)) return;
        if (this.#hosts.size === 0) void this.end();
        else this.#send({ op: 'close', realm });
      },
    };
  }

  whenIdle(): Promise<void> {
    this.#send({ op: 'echo' });
    return new Promise((resolve) => this.#awaitedEchoes.push(resolve));
  }

  /** Any message does that. */
  endLoan(): void {
    void this.whenIdle();
  }

  async end(): Promise<void> {
    if (!this.#ending) {
      this.#ending = this.#worker.terminate();
      clearInterval(this.#watchdog);
      this.#inbox.close();
      this.#stopListening?.();
      this.#charge(0);
      this.#hosts.clear();
      this.#answers.port1.close();
      for (const resolve of this.#awaitedEchoes.splice(0)) resolve();
      this.#onEnd();
    }
    await this.#ending;
  }

  #showPause(): void {
    Atomics.store(this.#signals, Signal.PAUSED, Number(this.#allowance?.isPaused ?? false));
    Atomics.notify(this.#signals, Signal.PAUSED);
  }

  /** For that much work on this thread, and all that the worker has done since it was last charged. */
  #charge(ms: number): void {
    const spentMs = Atomics.exchange(this.#signals, Signal.SPENT, 0) / 1000;
    this.#allowance?.charge(ms + spentMs);
  }

  #send(message: ToWorker): void {
    if (this.#ending) return;
    if (this.#outbox.push(message) === 1) process.nextTick(() => this.#post());
    this.#sent = (this.#sent + 1) | 0;
    this.#watchdog ??= this.#startWatchdog();
  }

  #post(): void {
    this.#worker.postMessage(this.#outbox.splice(0));
    Atomics.add(this.#signals, Signal.POSTED, 1);
    Atomics.notify(this.#signals, Signal.POSTED);
  }

  #receive(message: FromWorker): void {
    this.#heard++;
    if (message.op === 'broken') this.#fail(message.reason);
    else if (message.op === 'echo') this.#awaitedEchoes.shift()?.();
    else this.#relay(message);
  }

  #relay(message: Extract<FromWorker, { realm: number }>): void {
    const host = this.#hosts.get(message.realm);
    if (message.op === 'report') host?.receive(parsed(message.text));
    else if (message.op === 'stopped') host?.stopped(message.instance, cpuLimitReason(this.#limits));
    else {
      this.#charge(0);
      const outcome = host && message.text !== undefined ? host.answer(parsed(message.text)) : {};
      this.#answers.port1.postMessage(JSON.stringify(outcome));
      Atomics.store(this.#signals, Signal.ANSWERED, 1);
      Atomics.notify(this.#signals, Signal.ANSWERED);
    }
  }

  /**
   * The engine's interrupt misses WebAssembly, and loops over slow built-ins. This runs only while the worker has work,
   * and counts ticks instead of time, so that a stall of the main thread is not blamed on an aglet.
   */
  #startWatchdog(): NodeJS.Timeout {
    let lastFinished = -1;
    let stuckMs = 0;
    return setInterval(() => {
      const finished = Atomics.load(this.#signals, Signal.FINISHED);
      const isPaused = this.#allowance?.isPaused && Atomics.load(this.#signals, Signal.INSTANCE) === 0;
      stuckMs = finished === lastFinished && !isPaused ? stuckMs + WATCHDOG_TICK_MS : 0;
      lastFinished = finished;
      if (finished === this.#sent) {
        clearInterval(this.#watchdog);
        this.#watchdog = undefined;
      } else if (stuckMs >= this.#limits.cpuMs + (finished === 0 ? START_GRACE_MS : WATCHDOG_GRACE_MS)) {
        this.#charge(this.#limits.cpuMs);
        this.#fail(cpuLimitReason(this.#limits));
      }
    }, WATCHDOG_TICK_MS);
  }

  #fail(reason: string): void {
    const running = Atomics.load(this.#signals, Signal.INSTANCE);
    const hosts = [...this.#hosts.values()];
    void this.end();
    // If none was running, all are blamed; or a sandbox that cannot start would be tried for ever.
    for (const host of hosts) host.lost((instance) => running === 0 || instance === running, reason);
  }
}
