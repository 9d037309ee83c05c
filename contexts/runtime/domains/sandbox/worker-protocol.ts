import type { MessagePort } from 'node:worker_threads';
import { excessIn } from '../../../common/json-excess.ts';
import type { Command, Loan } from '../protocol.ts';
import { jsonLineOf } from '../query-text.ts';

export const DEFAULT_MEMORY_BYTES = 256 * 2 ** 20;

export interface SandboxLimits {
  /** For all the aglets of one owner together. */
  memoryBytes: number;
  /** How long an aglet may compute between two waits for its host. */
  cpuMs: number;
  /** The characters in one report or query. The server's own thread has to parse it. */
  reportSize: number;
}

/** @internal */
export interface WorkerSetup {
  limits: SandboxLimits;
  /** QuickJS, as a `WebAssembly.Module`. */
  wasmModule: object;
  /** Indexed by `Signal`. Shared, so that it can be read while the other thread is busy. */
  signals: Int32Array;
  /** The owner's, for `countTypes`. */
  typeCount: Int32Array;
  /** Carries the answers to queries, which the worker waits for. */
  answers: MessagePort;
}

export const Signal = {
  /** Counts the messages that the worker has finished. */
  FINISHED: 0,
  /** The instance that it is working for, or 0. */
  INSTANCE: 1,
  /** Set when an answer is ready. */
  ANSWERED: 2,
  /** Microseconds of work that have not been charged yet. */
  SPENT: 3,
  /** Set while the owner is over its share. The worker then begins no command. */
  PAUSED: 4,
  /** The size of its memory, in KB. */
  MEMORY: 5,
  /** Counts the lists that have been posted to it. */
  POSTED: 6,
} as const;

// Waking the other thread costs more than most messages do, so they cross in lists.

export interface Delivery {
  op: 'deliver';
  realm: number;
  instance: number;
  text: string;
}

export interface Lending {
  op: 'lend';
  realm: number;
  command: Extract<Command, { op: 'message' }> & { loan: Loan };
  /** How many of the worker's messages the host had handled when it decided. */
  heard: number;
}

export function deliveryOf(realm: number, command: Command): Delivery {
  return { op: 'deliver', realm, instance: command.instance, text: JSON.stringify(command) };
}

export type ToWorker =
  | { op: 'open'; realm: number; code: string }
  | Delivery
  | Lending
  | { op: 'close'; realm: number }
  /** Comes back behind all that the worker had to say before. */
  | { op: 'echo' };

export type FromWorker =
  | { op: 'report'; realm: number; text: string }
  /** Without text it only waits for the main thread to catch up. */
  | { op: 'query'; realm: number; text?: string }
  | { op: 'stopped'; realm: number; instance: number }
  | { op: 'echo' }
  | { op: 'broken'; reason: string };

export function cpuLimitReason({ cpuMs }: SandboxLimits): string {
  return `it computed for more than ${cpuMs / 1000} s without waiting for its host`;
}

export function memoryLimitReason({ memoryBytes }: SandboxLimits): string {
  return `it needed more than the ${Math.round(memoryBytes / 2 ** 20)} MB of memory that its owner has here`;
}

/** Several times the largest batch that any host call takes. */
export const MAX_REPORT_VALUES = 100_000;

/**
 * The `Outcome` that refuses a text from a realm, if parsing it would cost too much. This runs on the sandbox's
 * thread, so that the server's own never sees such a text.
 */
export function refusalOf(text: string, { reportSize }: SandboxLimits): string | undefined {
  const excess =
    text.length > reportSize
      ? `is larger than ${Math.round(reportSize / 2 ** 20)} MB`
      : excessIn(jsonLineOf(text), MAX_REPORT_VALUES);
  const message = `What the aglet gave its host ${excess}. Give it in parts, and keep large state in storage.`;
  return excess && JSON.stringify({ error: { name: 'LimitExceededException', message } });
}
