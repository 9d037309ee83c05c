import type { Message } from '../message.ts';
import type { Destination } from '../ticket.ts';

type Awaitable<Value> = Value | Promise<Value>;

/** A state's name, or the long form. Without `to`, the machine stays where it is and enters nothing. */
export type Transition<State extends string> =
  | State
  | {
      to?: State;
      /** Runs first. What it returns is the reply to the message; by default the reply is the new state's name. */
      action?: (message: Message) => unknown;
    };

/** For a machine without events the mapped type alone would be `{}`, which allows any name. */
export type Transitions<State extends string, Event extends string> = { [Name in Event]?: Transition<State> } & ([
  Event,
] extends [never]
  ? Record<string, never>
  : unknown);

export type AnyTransitions = Transitions<string, string>;

export interface StateDefinition<State extends string, Event extends string> {
  /** Be at this host: the aglet goes there before the entry action. Its own origin is tried for an hour. */
  at?: () => Destination;
  /**
   * Runs on entering. It may return an event. After a crash it may run again, from the same fields.
   * An async one that can return only one event needs `return 'done' as const`, or TypeScript sees any string.
   */
  // biome-ignore lint/suspicious/noConfusingVoidType: an action that raises no event is an ordinary void function
  entry?: () => Awaitable<Event | undefined | void>;
  /** Where to go when the entry action is done and has raised no event. */
  next?: State;
  /** Events come from the entry action, or as messages of that kind. */
  on?: Transitions<State, Event>;
  /** Where to go after this many milliseconds in the state. The wait outlasts a move or a restart. */
  after?: { ms: number | (() => number); to: State };
  /** Where to go when the move or the entry action fails. `getFailure` then says why. */
  onFailure?: State;
  /** The aglet is disposed of after the entry action. */
  final?: boolean;
}

export interface MachineDefinition<State extends string, Event extends string = never> {
  initial: State;
  states: { [Name in State]: StateDefinition<State, Event> };
  /** For events that the current state does not mention. */
  on?: Transitions<State, Event>;
  /** For states that have no `onFailure` of their own. */
  onFailure?: State;
}

/** Any machine, for code that only looks at its shape. */
export type AnyMachine = MachineDefinition<string, string>;

export function targetOf<State extends string>(transition: Transition<State> | undefined): State | undefined {
  return typeof transition === 'string' ? transition : transition?.to;
}

/** One arrow of a machine. `from` is undefined for those that leave every state. */
export interface Edge {
  from?: string;
  to: string;
  cause: 'event' | 'next' | 'timeout' | 'failure';
  /** The event's name, or the timeout in milliseconds when it is fixed. */
  detail?: string | number;
}

export function edgesOf(machine: AnyMachine): Edge[] {
  const edges: Edge[] = [];
  const add = (
    from: string | undefined,
    { on = {}, next, after, onFailure }: StateDefinition<string, string>,
  ): void => {
    for (const [event, transition] of Object.entries(on)) {
      const to = targetOf(transition);
      if (to !== undefined) edges.push({ from, to, cause: 'event', detail: event });
    }
    if (next !== undefined) edges.push({ from, to: next, cause: 'next' });
    if (after)
      edges.push({ from, to: after.to, cause: 'timeout', detail: typeof after.ms === 'number' ? after.ms : undefined });
    if (onFailure !== undefined) edges.push({ from, to: onFailure, cause: 'failure' });
  };
  for (const [name, state] of Object.entries(machine.states)) add(name, state);
  add(undefined, machine);
  return edges;
}
