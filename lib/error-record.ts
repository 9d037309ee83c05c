import * as exceptions from './exceptions.ts';
import { RecentMap } from './recent-map.ts';

/** An error as it crosses a protection domain or a socket. */
export interface ErrorRecord {
  name: string;
  message: string;
  /** The stack frames alone, one a line. */
  frames?: string;
  cause?: ErrorRecord;
  /** What a handler threw, as `serialize` writes it, for the sender of the message. Hosts only pass it along. */
  value?: string;
}

export const MAX_CAUSES = 4;
const MAX_TEXT_LENGTH = 8000;

const classesByName = new Map<string, new (message: string, options?: ErrorOptions) => Error>(
  Object.entries({ ...exceptions, TypeError, RangeError, SyntaxError, ReferenceError }),
);

const thrownValues = new WeakMap<Error, string>();

const throwSites = new RecentMap<unknown, Error>(32);

/** A value that is no Error has no stack. This gives it that of the caller. */
export function noteThrowSite(thrown: unknown): void {
  if (!(thrown instanceof Error)) throwSites.set(thrown, new Error());
}

/** The `value` of the record that this error was made from. */
export function thrownValueOf(error: Error): string | undefined {
  return thrownValues.get(error);
}

export function toErrorRecord(thrown: unknown, depth = 0): ErrorRecord {
  try {
    return recordOf(thrown, depth);
  } catch {
    // Failing here would leave the turn that threw without an end.
    return { name: 'Error', message: 'a value that cannot be read was thrown' };
  }
}

function recordOf(thrown: unknown, depth: number): ErrorRecord {
  if (!(thrown instanceof Error)) {
    const site = throwSites.get(thrown);
    return {
      name: 'Error',
      message: describe(thrown).slice(0, MAX_TEXT_LENGTH),
      ...(site && { frames: framesInStack(site) }),
    };
  }
  // That of `Promise.any` has no line of its own.
  const cause = thrown instanceof AggregateError ? (thrown.cause ?? thrown.errors?.[0]) : thrown.cause;
  return {
    name: String(thrown.name),
    message: String(thrown.message).slice(0, MAX_TEXT_LENGTH),
    frames: framesInStack(thrown),
    cause: cause !== undefined && depth < MAX_CAUSES ? toErrorRecord(cause, depth + 1) : undefined,
  };
}

function framesInStack(error: Error): string {
  const frames = String(error.stack ?? '')
    .split('\n')
    .filter((line) => /^\s+at /.test(line));
  // QuickJS begins with the constructors of the error's own classes, and V8 with the line that made it.
  let own = 0;
  for (let type = error.constructor; type?.prototype instanceof Error; type = Object.getPrototypeOf(type)) {
    own = Math.max(own, frames.findIndex((frame) => frame.includes(`at ${type.name} (`)) + 1);
  }
  return frames.slice(own).join('\n').slice(0, MAX_TEXT_LENGTH);
}

/** Without frames in the record, the error keeps the stack of the place where it is made. */
export function fromErrorRecord({ name, message, frames, cause, value }: ErrorRecord): Error {
  const ErrorClass = classesByName.get(name) ?? Error;
  const error = new ErrorClass(message, cause && { cause: fromErrorRecord(cause) });
  if (error.name !== name) error.name = name;
  if (frames) error.stack = `${name}: ${message}\n${frames}`;
  if (value) thrownValues.set(error, value);
  return error;
}

/** The text to show for anything that was thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : describe(thrown);
}

function describe(value: unknown): string {
  try {
    return typeof value === 'object' ? JSON.stringify(value) : String(value);
  } catch {
    return 'a value that is not an Error was thrown';
  }
}

/** Where in an aglet's source an error, or its cause, was thrown. Begins with a line break, or is empty. */
export function framesOf(error: ErrorRecord | undefined): string {
  if (!error) return '';
  return framesOf(error.cause) || (error.frames ? `\n${error.frames}` : '');
}
