import { type ErrorRecord, thrownValueOf, toErrorRecord } from './error-record.ts';
import { MessageException } from './exceptions.ts';
import type { HostLink } from './host-link.ts';
import { deserialize, serialize } from './serialization.ts';

export const MAX_THROWN_LENGTH = 100_000;

/**
 * The record of what a handler threw, with the error itself for the sender. A failure cannot be refused, so a note takes
 * the place of any part that cannot travel.
 */
export function toThrownRecord(thrown: unknown): ErrorRecord {
  const record = toErrorRecord(thrown);
  if (!(thrown instanceof Error)) return record;
  try {
    const value = serialize(thrown, { isLenient: true });
    if (value.length <= MAX_THROWN_LENGTH) return { ...record, value };
  } catch {
    // It is nested too deeply.
  }
  return { ...record, value: undefined, message: `${record.message} (its class and fields were too large to send)` };
}

/** Give a failed message's exception the handler's own error as its cause, in place of the one made from its record. */
export function restoreThrown(failure: unknown, link: HostLink): void {
  if (!(failure instanceof MessageException && failure.cause instanceof Error)) return;
  const text = thrownValueOf(failure.cause);
  let thrown: unknown;
  try {
    thrown = text && deserialize(text, { link });
  } catch {
    // Its host made it up, and the record says all that there is to say.
  }
  if (!(thrown instanceof Error)) return;
  // The records' stacks have been mapped to the lines of the source.
  let [error, recorded]: unknown[] = [thrown, failure.cause];
  while (error instanceof Error && recorded instanceof Error) {
    Reflect.set(error, 'stack', recorded.stack);
    [error, recorded] = [error.cause, recorded.cause];
  }
  failure.cause = thrown;
}
