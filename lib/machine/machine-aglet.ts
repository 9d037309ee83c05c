import { Aglet } from '../aglet.ts';
import { IllegalStateException } from '../exceptions.ts';
import type { Message } from '../message.ts';
import { AcceptedEvents } from './accepted-events.ts';
import { type Chart, type ChartState, lineOf } from './chart.ts';
import { checkMachine } from './check.ts';
import type { AnyDefinition, GroupsOf, MachineDefinition } from './definition.ts';
import { mermaidOf } from './mermaid.ts';
import type { Position } from './position.ts';
import { type Sketch, sketchOf } from './sketch.ts';
import { Stepper } from './stepper.ts';
import { fitPosition, fitTimeouts } from './upgrade.ts';

/**
 * An aglet written as a state machine. Each transition commits a checkpoint, and each entry action is a turn
 * of its own, so the aglet answers messages between steps and goes on from the same state after a crash.
 * If you override `run` or `handleMessage`, call `super`.
 *
 * @example
 * export default class Boomerang extends MachineAglet<'away' | 'back'> {
 *   define(): MachineDefinition<'away' | 'back'> {
 *     return {
 *       initial: 'away',
 *       states: {
 *         away: { at: () => 'atp://127.0.0.1:4435', entry: () => console.log('Hello'), next: 'back' },
 *         back: { at: () => this.getAgletInfo().getOrigin(), final: true },
 *       },
 *     };
 *   }
 * }
 */
export abstract class MachineAglet<State extends string, Event extends string = never> extends Aglet {
  private machinePosition?: Position<State, Event>;
  #checked?: { definition: MachineDefinition<State, Event>; chart: Chart };
  readonly #stepper = new Stepper<State, Event>(this, {
    chart: () => this.#chart,
    position: () => this.machinePosition,
    setPosition: (position) => {
      this.machinePosition = position;
    },
  });
  #renamed?: Map<string, string>;

  /** Describe the machine. It is called on every host, so read fields inside the actions, not here. */
  abstract define(): MachineDefinition<State, Event>;

  /** Gives a `define` that has no return type its types: `define() { return this.stateMachine({ … }); }` */
  protected stateMachine(definition: MachineDefinition<State, Event>): MachineDefinition<State, Event> {
    return definition;
  }

  /** A state in a group has its full name, such as `shopping.paying`. */
  getState(): State {
    return this.machinePosition?.state ?? (this.#chart.leafOf(this.#chart.root.initial as string).name as State);
  }

  /** Whether it is in that state, or anywhere in that group. */
  isInState(name: State | GroupsOf<State>): boolean {
    return lineOf(this.#state).some((state) => state.parent && state.name === name);
  }

  /**
   * The failure that is being handled: it lasts until the machine leaves the state that `onFailure` led to.
   * If that is the state that failed, it ends as soon as the entry action succeeds.
   */
  getFailure(): string | undefined {
    this.#stepper.hasReadFailure = true;
    return this.machinePosition?.failure;
  }

  /** The checked definition. */
  getDefinition(): MachineDefinition<State, Event> {
    const { definition, chart } = this.#check();
    const state = this.machinePosition?.state;
    if (state === undefined || chart.states.has(state)) return definition;
    throw new IllegalStateException(`${this.constructor.name} is in "${state}", which its machine does not have.`);
  }

  /** The events that would be accepted now, unless a guard refuses them. */
  getExpectedEvents(): Event[] {
    return new AcceptedEvents<Event>(this.#state).names;
  }

  /** The machine's shape, as plain data. @internal */
  getSketch(): Sketch {
    return sketchOf(this.constructor.name, this.#chart);
  }

  /** The machine as a Mermaid diagram, with its current state lit. */
  toMermaid(): string {
    return mermaidOf(this.getSketch(), this.getState());
  }

  override run(): Promise<void> {
    return this.#stepper.run();
  }

  override handleMessage(message: Message): Promise<boolean> {
    return this.#stepper.handleMessage(message);
  }

  /** A turn has made state that cannot be stored, and the fields are back at the last checkpoint. @internal */
  afterUndo(reason: string): void {
    this.#stepper.afterUndo(reason);
  }

  /**
   * For `onUpgrade`: the states that the old code had under other names. The machine goes on where it was, and runs no
   * entry action again.
   *
   * @example this.renameStates({ waiting: 'locked.ready' });
   */
  protected renameStates(successors: Record<string, State | GroupsOf<State>>): void {
    this.#renamed = new Map([...(this.#renamed ?? []), ...Object.entries(successors)]);
  }

  /** `onUpgrade` is done. `alarms` are those that the old code had set. @internal */
  afterUpgrade(alarms: string[]): void {
    if (!this.machinePosition) return;
    fitPosition(this.machinePosition, this.#chart, this.#renamed ?? new Map());
    fitTimeouts(this.getAgletContext(), this.#chart, this.getState(), alarms);
    this.#stepper.lookForNext();
  }

  #check(): { definition: MachineDefinition<State, Event>; chart: Chart } {
    if (this.#checked) return this.#checked;
    const { name } = this.constructor;
    if (typeof this.define !== 'function') {
      throw new IllegalStateException(`${name} needs a method define() that returns its machine.`);
    }
    const definition = this.define();
    const chart = checkMachine(name, definition as AnyDefinition);
    this.#checked = { definition, chart };
    return this.#checked;
  }

  get #chart(): Chart {
    return this.#check().chart;
  }

  get #state(): ChartState {
    return this.#chart.get(this.getState());
  }
}
