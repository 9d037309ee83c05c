import type { ErrorRecord } from '../../lib/error-record.ts';

// A command is an HTTP POST to /NAME on the control listener, with its arguments as JSON.
// The answer is one JSON line for each of these, and ends with a result or an error.

export type ControlLine = { progress: string } | { item: unknown } | { result?: unknown } | { error: ErrorRecord };

export interface CommandRun {
  /** Tell the user how it is going. */
  progress(text: string): void;
  /** Give a part of a result that comes bit by bit. Resolves when the user is ready for more. */
  item(value: unknown): Promise<void>;
  /** Aborted when the user no longer waits. */
  signal: AbortSignal;
}

/** Arguments come from the `aglets` command of the folder's own user. */
export type CommandTable = Record<string, (args: never, run: CommandRun) => Promise<unknown>>;
