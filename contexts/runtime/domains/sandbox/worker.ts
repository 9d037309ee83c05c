import fs from 'node:fs';
import { type MessagePort, parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import releaseVariant from '@jitl/quickjs-wasmfile-release-sync';
import { newQuickJSWASMModuleFromVariant, newVariant, type QuickJSSyncVariant } from 'quickjs-emscripten-core';
import { messageOf } from '../../../../lib/error-record.ts';
import { builtFile } from '../../../common/package-files.ts';
import { RoundRobin } from '../../../common/round-robin.ts';
import { KERNEL_FILE } from '../../bundler/realm-names.ts';
import type { WasmLimits } from '../../wasm/budget.ts';
import { compute } from '../natives.ts';
import { LentTurn } from './lent-turn.ts';
import { OwnerMemory } from './owner-memory.ts';
import { QuickJsRealm, type RealmPorts } from './quickjs-realm.ts';
import { countTypes } from './type-count.ts';
import {
  cpuLimitReason,
  type FromWorker,
  type Lending,
  memoryLimitReason,
  refusalOf,
  Signal,
  type ToWorker,
  type WorkerSetup,
} from './worker-protocol.ts';

// The thread that runs all the sandboxed aglets of one owner.

type Work = Exclude<ToWorker, Lending>;

/** After this much unanswered output the worker waits, so that a loop cannot flood the main thread. */
const MAX_BYTES_AHEAD = 1 << 18;
const BYTES_PER_REPORT = 1 << 10;
/** After this much work the worker waits until it has been charged, which may pause it. */
const MAX_UNCHARGED_MICROSECONDS = 20_000;
/** A command that takes longer ends a loan, so that what it has said is not held back. */
const MAX_LENT_STEP_MS = 1;
/** For so long it waits for more work by itself, which is a quicker way to be woken than its event loop. */
const LINGER_MS = 2;

const { limits, wasmModule, signals, typeCount, answers } = workerData as WorkerSetup;
const port = parentPort as MessagePort;
const outbox: FromWorker[] = [];

let deadline = Number.POSITIVE_INFINITY;
let isOverdue = false;
let bytesAhead = 0;
let workingSince = 0;
let posted = 0;
/** `Signal.POSTED`, when it last looked at its port. */
let noticed = 0;
let lastInstance = 0;
/** While one aglet has this thread to itself, a command's first report goes ahead, so the host wakes while the rest runs. */
let sendsAhead = false;
let lent: LentTurn | undefined;

const memory = new OwnerMemory(limits.memoryBytes, (bytes) => Atomics.store(signals, Signal.MEMORY, bytes / 1024));
const wasmLimits: WasmLimits = {
  memory,
  charge: (microseconds) => void Atomics.add(signals, Signal.SPENT, microseconds),
  admitTypes: (types) => countTypes(typeCount, types),
};

const variant = newVariant(releaseVariant as unknown as QuickJSSyncVariant, {
  wasmModule,
  wasmMemory: memory.heap as never,
});
const engine = await newQuickJSWASMModuleFromVariant(variant);
const kernel = fs.readFileSync(builtFile(KERNEL_FILE), 'utf8');
const realms = new Map<number, QuickJsRealm>();
/** Bundles wait here for their first command, so that an instance answers for their top-level code. */
const unloaded = new Map<number, string>();

function endLoan(): void {
  if (lent) outbox.unshift(lent.close());
  lent = undefined;
}

function flush(): void {
  endLoan();
  posted += outbox.length;
  if (outbox.length > 0) port.postMessage(outbox.splice(0));
}

function post(message: FromWorker): void {
  outbox.push(message);
  flush();
}

function noteWork(): void {
  const now = performance.now();
  Atomics.add(signals, Signal.SPENT, Math.round((now - workingSince) * 1000));
  workingSince = now;
}

function isPastLimit(): boolean {
  isOverdue ||= performance.now() > deadline;
  return isOverdue || memory.isExhausted;
}

/** Asked every few hundred microseconds of an aglet's code, and before work that cannot be interrupted. */
function shouldStop(): boolean {
  if (!lent || performance.now() > workingSince + MAX_LENT_STEP_MS) flush();
  return isPastLimit();
}

function query(realm: number, text?: string): string {
  noteWork();
  Atomics.store(signals, Signal.ANSWERED, 0);
  post({ op: 'query', realm, text });
  // The notice of the previous answer can come late, and wake it before this one is ready.
  while (Atomics.load(signals, Signal.ANSWERED) === 0) Atomics.wait(signals, Signal.ANSWERED, 0);
  workingSince = performance.now();
  bytesAhead = 0;
  return receiveMessageOnPort(answers)?.message;
}

/** Gives the refusal, if there is one. */
function report(realm: number, text: string, isAtOnce: boolean): string | undefined {
  if (isPastLimit()) return undefined;
  const refusal = refusalOf(text, limits);
  if (refusal) return refusal;
  outbox.push({ op: 'report', realm, text });
  if (isAtOnce) flush();
  sendsAhead = false;
  bytesAhead += text.length + BYTES_PER_REPORT;
  if (bytesAhead > MAX_BYTES_AHEAD) query(realm);
  return undefined;
}

function portsFor(realm: number): RealmPorts {
  const whileRunning = (action: (text: string) => string) => (text: string) =>
    shouldStop() ? '{}' : (refusalOf(text, limits) ?? action(text));
  return {
    report: (text) => report(realm, text, sendsAhead),
    reportAtOnce: (text) => report(realm, text, true),
    query: whileRunning((text) => query(realm, text)),
    compute: whileRunning(compute),
  };
}

function deliver(realm: number, instance: number, text: string): void {
  workingSince = performance.now();
  deadline = workingSince + limits.cpuMs;
  isOverdue = false;
  sendsAhead = instance === lastInstance && !lent;
  lastInstance = instance;
  const bundle = unloaded.get(realm);
  if (bundle !== undefined) {
    unloaded.delete(realm);
    flush();
    realms.set(realm, new QuickJsRealm(engine, { kernel, bundle }, portsFor(realm), wasmLimits, shouldStop));
  }
  for (const gathered of realms.get(realm)?.deliver(text, lent !== undefined) ?? []) {
    // It is too late to refuse one, so its host gets what cannot be read.
    if (report(realm, gathered, false)) report(realm, '', false);
  }
  if (memory.isExhausted) throw new Error('out of memory');
  if (isOverdue) post({ op: 'stopped', realm, instance });
  noteWork();
  if (Atomics.load(signals, Signal.SPENT) > MAX_UNCHARGED_MICROSECONDS) query(realm);
}

/** After a command. What it has said is either all a part of the loan, or ends that. */
function followLoan(): void {
  if (!lent || outbox.length === 0) return;
  const command = lent.follow(outbox);
  if (!command) {
    endLoan();
    return;
  }
  outbox.length = 0;
  bytesAhead = 0;
  commands.add(command.instance, command);
  // The watchdog is to wait for this one too.
  Atomics.sub(signals, Signal.FINISHED, 1);
}

/** A loan comes right behind a command for its borrower. It is void if the host had yet to hear something. */
function borrow(lending: Lending): void {
  const last = inbox.at(-1);
  const isBehindBorrower = last?.op === 'deliver' && last.instance === lending.command.loan.borrower;
  lent = new LentTurn(lending, isBehindBorrower ? last.realm : 0);
  if (!isBehindBorrower || lending.heard !== posted + outbox.length) endLoan();
  Atomics.add(signals, Signal.FINISHED, 1);
}

function handle(message: Work): void {
  Atomics.store(signals, Signal.INSTANCE, message.op === 'deliver' ? message.instance : 0);
  if (message.op === 'open') unloaded.set(message.realm, message.code);
  else if (message.op === 'echo') post(message);
  else if (message.op === 'deliver') deliver(message.realm, message.instance, message.text);
  else {
    realms.get(message.realm)?.dispose();
    realms.delete(message.realm);
    unloaded.delete(message.realm);
  }
}

function reasonFor(error: unknown): string {
  if (memory.isExhausted) return memoryLimitReason(limits);
  return isOverdue ? cpuLimitReason(limits) : `its code broke the sandbox (${messageOf(error).slice(0, 200)})`;
}

/** Instances take turns, however much one of them has waiting. */
const commands = new RoundRobin<number, Work>();
/** Not yet sorted into those. One that concerns more than one instance waits for all before it, and the rest for it. */
const inbox: Work[] = [];

function next(): Work | undefined {
  Atomics.store(signals, Signal.INSTANCE, 0);
  while (Atomics.load(signals, Signal.PAUSED) === 1) {
    flush();
    Atomics.wait(signals, Signal.PAUSED, 1);
  }
  if (Atomics.load(signals, Signal.POSTED) !== noticed) takePosted();
  while (inbox[0]?.op === 'deliver') commands.add(inbox[0].instance, inbox.shift() as Work);
  return commands.take() ?? inbox.shift();
}

function takePosted(): void {
  noticed = Atomics.load(signals, Signal.POSTED);
  for (let received = receiveMessageOnPort(port); received; received = receiveMessageOnPort(port))
    take(received.message);
}

function take(messages: ToWorker[]): void {
  for (const message of messages) {
    endLoan();
    if (message.op === 'lend') borrow(message);
    else inbox.push(message);
  }
}

port.on('message', (first: ToWorker[]) => {
  try {
    take(first);
    do {
      for (let message = next(); message; message = next()) {
        handle(message);
        followLoan();
        Atomics.add(signals, Signal.FINISHED, 1);
      }
      flush();
    } while (Atomics.wait(signals, Signal.POSTED, noticed, LINGER_MS) !== 'timed-out');
  } catch (error) {
    noteWork();
    // The engine's heap cannot be relied on now, and only a new worker gives the memory back.
    post({ op: 'broken', reason: reasonFor(error) });
    process.exit();
  }
});
