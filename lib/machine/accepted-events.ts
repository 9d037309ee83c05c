import { IllegalStateException } from '../exceptions.ts';
import type { MachineDefinition, StateDefinition, Transition } from './definition.ts';
import { suggestion } from './near-name.ts';

/** The events that a machine accepts in one of its states: the state's own, and those of the whole machine. */
export class AcceptedEvents<State extends string, Event extends string> {
  readonly #machine: MachineDefinition<State, Event>;
  readonly #state: State;

  constructor(machine: MachineDefinition<State, Event>, state: State) {
    this.#machine = machine;
    this.#state = state;
  }

  get names(): Event[] {
    return Object.keys({ ...this.#machine.states[this.#state].on, ...this.#machine.on }) as Event[];
  }

  transitionFor(event: string): Transition<State> | undefined {
    const table = [this.#machine.states[this.#state].on, this.#machine.on].find((on) => on && Object.hasOwn(on, event));
    return table?.[event as Event];
  }

  isAcceptedInSomeState(event: string): boolean {
    const states = Object.values<StateDefinition<State, Event>>(this.#machine.states);
    return states.some(({ on }) => on && Object.hasOwn(on, event));
  }

  /** The event that an entry action has raised by returning this, if any. */
  raisedBy(result: unknown): Event | undefined {
    if (typeof result !== 'string') return undefined;
    if (this.transitionFor(result) !== undefined) return result as Event;
    const expected = (this.names.join(', ') || 'no event') + suggestion(result, this.names);
    throw new IllegalStateException(`The entry of "${this.#state}" raised "${result}", but it accepts ${expected}.`);
  }
}
