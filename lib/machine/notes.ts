import type { ErrorRecord } from '../error-record.ts';
import type { Edge } from './chart.ts';

/** What a machine tells its host, for tools that show it at work. */
export type MachineNote =
  /** Where it is, and the events that it would accept there. */
  | { type: 'position'; state: string; accepts: string[] }
  /** The first has neither `from` nor `cause`. */
  | { type: 'transition'; from?: string; to: string; cause?: Edge['cause']; event?: string }
  /** A failure for which the machine has a transition. */
  | { type: 'caught'; state: string; error: ErrorRecord };

// Beside the machines and not in them, because an observer belongs to one host and must not travel.
export const observers = new WeakMap<object, (note: MachineNote) => void>();

export function note(machine: object, what: MachineNote): void {
  observers.get(machine)?.(what);
}
