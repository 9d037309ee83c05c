import { type ErrorRecord, fromErrorRecord, thrownValueOf, toErrorRecord } from '../../../lib/error-record.ts';
import type { AgletRef } from '../../../lib/host-link.ts';

// An aglet's stack frames help its author, wherever it failed. The host's would only give away its paths.

/**
 * Kept on the error, not in this module: where tsx runs a program as CommonJS, `import()` loads a second copy
 * of each module, and the console is loaded that way.
 */
const AGLET_FRAMES = Symbol.for('aglets.frames');
const revived = new WeakSet<Error>();

/** An error that came from an aglet, or from another server. */
export function revivedError(record: ErrorRecord): Error {
  const error = fromErrorRecord({ ...record, cause: undefined });
  if (record.cause) error.cause = revivedError(record.cause);
  if (record.frames) Object.defineProperty(error, AGLET_FRAMES, { value: record.frames });
  revived.add(error);
  return error;
}

/** Whether an aglet has chosen some of its words. */
export function quotesAnAglet(thrown: unknown): boolean {
  return thrown instanceof Error && (revived.has(thrown) || quotesAnAglet(thrown.cause));
}

/** What may be told of an error: its own words, and no frames but an aglet's. */
export function failureOf(thrown: unknown): { error: ErrorRecord } {
  return { error: withAgletFrames(toErrorRecord(thrown), thrown) };
}

function withAgletFrames({ name, message, cause }: ErrorRecord, thrown: unknown): ErrorRecord {
  const error = thrown instanceof Error ? thrown : undefined;
  return {
    name,
    message,
    frames: error && Reflect.get(error, AGLET_FRAMES),
    cause: cause && withAgletFrames(cause, error?.cause),
    value: error && thrownValueOf(error),
  };
}

/** It is thrown in the ordinary course of things, as at every hop, and nobody reads its stack. */
class Notice extends Error {
  constructor(message: string) {
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Not a failure: the aglet has gone on, and the request should follow it. */
export class Moved extends Notice {
  readonly ref: AgletRef;

  constructor(ref: AgletRef) {
    super(`The aglet ${ref.id} has gone to ${ref.address}.`);
    this.ref = ref;
  }
}

interface Circumstances {
  /** The turn that ended the instance by its own request, if one did. */
  byTurn?: number;
  movedTo?: AgletRef;
  /** The aglet broke a limit, or shared its sandbox with one that did. */
  isFault?: boolean;
}

/** Why the host is no longer waiting for an instance's work. */
export class Interrupted extends Notice {
  readonly circumstances: Circumstances;

  constructor(message: string, circumstances: Circumstances = {}) {
    super(message);
    this.circumstances = circumstances;
  }
}
