import { type ErrorRecord, fromErrorRecord, thrownValueOf, toErrorRecord } from '../../lib/error-record.ts';

// An aglet's stack frames help its author, wherever it failed. The host's would only give away its paths.

const agletFrames = new WeakMap<Error, string>();
const revived = new WeakSet<Error>();

/** An error that came from an aglet, or from another server. */
export function revivedError(record: ErrorRecord): Error {
  const error = fromErrorRecord({ ...record, cause: undefined });
  if (record.cause) error.cause = revivedError(record.cause);
  if (record.frames) agletFrames.set(error, record.frames);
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
    frames: error && agletFrames.get(error),
    cause: cause && withAgletFrames(cause, error?.cause),
    value: error && thrownValueOf(error),
  };
}
