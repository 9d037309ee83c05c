import { Aglet } from '../aglet.ts';
import { messageOf, toErrorRecord } from '../error-record.ts';
import { IllegalStateException, NotSerializableException } from '../exceptions.ts';
import { isAnswered, Message } from '../message.ts';
import { MACHINE_STEP, MACHINE_TIMEOUT } from '../own-alarms.ts';
import { AcceptedEvents } from './accepted-events.ts';
import { checkMachine } from './check.ts';
import {
  type AnyMachine,
  type Edge,
  type MachineDefinition,
  type StateDefinition,
  type Transition,
  targetOf,
} from './definition.ts';
import { mermaidOf } from './mermaid.ts';
import { type MachineNote, observers } from './notes.ts';
import type { Position } from './position.ts';
import { type Sketch, sketchOf } from './sketch.ts';
import { goTo, isAt, stopTrying } from './travel.ts';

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
  #definition?: MachineDefinition<State, Event>;
  /** Whether its latest turn was a step of its own, and not an event or a timeout. */
  #isStepping = true;
  #hasReadFailure = false;

  /** Describe the machine. It is called on every host, so read fields inside the actions, not here. */
  abstract define(): MachineDefinition<State, Event>;

  /** Gives a `define` that has no return type its types: `define() { return this.stateMachine({ … }); }` */
  protected stateMachine(definition: MachineDefinition<State, Event>): MachineDefinition<State, Event> {
    return definition;
  }

  getState(): State {
    return this.machinePosition?.state ?? this.getDefinition().initial;
  }

  /**
   * The failure that is being handled: it lasts until the machine leaves the state that `onFailure` led to.
   * If that is the state that failed, it ends as soon as the entry action succeeds.
   */
  getFailure(): string | undefined {
    this.#hasReadFailure = true;
    return this.machinePosition?.failure;
  }

  /** The checked definition. */
  getDefinition(): MachineDefinition<State, Event> {
    if (!this.#definition) {
      if (typeof this.define !== 'function') {
        throw new IllegalStateException(`${this.constructor.name} needs a method define() that returns its machine.`);
      }
      const definition = this.define();
      checkMachine(this.constructor.name, definition as AnyMachine);
      const state = this.machinePosition?.state;
      if (state !== undefined && !Object.hasOwn(definition.states, state)) {
        throw new IllegalStateException(`${this.constructor.name} is in "${state}", which its machine does not have.`);
      }
      this.#definition = definition;
    }
    return this.#definition;
  }

  /** The events that would be accepted now. */
  getExpectedEvents(): Event[] {
    return this.#events.names;
  }

  /** The machine's shape, as plain data. @internal */
  getSketch(): Sketch {
    return sketchOf(this.constructor.name, this.getDefinition() as AnyMachine);
  }

  /** The machine as a Mermaid diagram, with its current state lit. */
  toMermaid(): string {
    return mermaidOf(this.getSketch(), this.getState());
  }

  override async run(): Promise<void> {
    if (!this.machinePosition) await this.#moveTo(this.getDefinition().initial);
    this.#showState();
    await this.#advance();
  }

  override async handleMessage(message: Message): Promise<boolean> {
    const kind = message.getKind();
    this.#isStepping = kind === MACHINE_STEP;
    const transition = this.#events.transitionFor(kind);
    if (kind === MACHINE_STEP) await this.#advance();
    else if (kind === MACHINE_TIMEOUT) await this.#timeOut();
    else if (transition !== undefined) await this.#take(transition, 'event', message);
    else if (!this.#events.isAcceptedInSomeState(kind)) return false;
    // The machine is about to move on, and the next state may wait for this: queue it again, behind the step.
    else if (this.#position.phase === 'leaving') this.getProxy().delegateMessage(message);
    else return false;
    return true;
  }

  /** A turn has made state that cannot be stored, and the fields are back at the last checkpoint. @internal */
  afterUndo(reason: string): void {
    this.#showState();
    const { phase = 'resting', pauses } = this.machinePosition ?? {};
    // After another turn, a step that was to come still comes.
    const isDue = phase === 'leaving' || pauses !== undefined;
    if (phase === 'resting' || (isDue && !this.#isStepping)) return;
    try {
      this.#fail(new NotSerializableException(reason));
    } catch {
      // It has no failure transition, and the turn's own failure tells why it stays.
    }
  }

  get #position(): Position<State, Event> {
    this.machinePosition ??= { state: this.getDefinition().initial, phase: 'entering' };
    return this.machinePosition;
  }

  get #state(): StateDefinition<State, Event> {
    return this.getDefinition().states[this.getState()];
  }

  get #events(): AcceptedEvents<State, Event> {
    return new AcceptedEvents(this.getDefinition(), this.getState());
  }

  async #advance(): Promise<void> {
    const position = this.#position;
    if (position.phase === 'entering') return this.#enter();
    if (position.phase === 'resting') return;
    const { raised, to, hasFailed } = position;
    // Still `leaving` meanwhile, so that a checkpoint taken in the action does not lose the way on.
    if (raised === undefined) await this.#take(to, hasFailed ? 'failure' : 'next');
    else await this.#take(this.#events.transitionFor(raised), 'event', undefined, raised);
  }

  /** What a slow entry action has achieved comes first, and cancels the timeout if it leaves the state. */
  async #timeOut(): Promise<void> {
    if (this.#position.phase === 'leaving') this.getAgletContext().setAlarm(MACHINE_TIMEOUT, 0);
    else await this.#take(this.#state.after?.to, 'timeout');
  }

  /** `message` is the event when it came from outside, and `raised` when it came from the entry action. */
  async #take(
    transition: Transition<State> | undefined,
    cause: Edge['cause'],
    message?: Message,
    raised?: Event,
  ): Promise<void> {
    const action = typeof transition === 'object' ? transition.action : undefined;
    let reply: unknown;
    try {
      reply = await action?.(message ?? new Message(raised ?? MACHINE_STEP));
    } catch (error) {
      // A sender hears of its failed event, and the machine stays as it is. A raised event has no sender.
      if (message) throw error;
      return this.#fail(error);
    }
    const to = targetOf(transition);
    if (to !== undefined) await this.#moveTo(to, cause, message?.getKind() ?? raised);
    else if (!message) this.#rest();
    if (message && !isAnswered(message)) message.sendReply(reply === undefined ? this.getState() : reply);
    if (to !== undefined) await this.#enter();
  }

  async #moveTo(state: State, cause?: Edge['cause'], event?: string): Promise<void> {
    this.#note({ type: 'transition', from: this.machinePosition?.state, to: state, cause, event });
    const context = this.getAgletContext();
    if (this.machinePosition && this.#state.after) context.cancelAlarm(MACHINE_TIMEOUT);
    stopTrying(this, this.#position);
    const { state: from, failure, trip } = this.#position;
    const handling = cause === 'failure' && { failure, isRetry: from === state };
    this.machinePosition = { state, phase: 'entering', trip, ...handling };
    const { after } = this.#state;
    if (after) context.setAlarm(MACHINE_TIMEOUT, typeof after.ms === 'number' ? after.ms : after.ms());
    this.#showState();
    await this.snapshot().catch((error) => {
      // The turn will be undone.
      if (error.name !== 'StorageError' && (this.constructor as typeof Aglet).durable) throw error;
      // Its writes and posts wait for the next checkpoint, so going on is safe, and stopping here would strand it.
      console.error(`No checkpoint on entering "${state}": ${messageOf(error)}`);
    });
  }

  async #enter(): Promise<void> {
    const { at, entry, next, final } = this.#state;
    let raised: Event | undefined;
    try {
      const destination = at && String(at());
      if (destination !== undefined && !isAt(this, this.#position, destination)) {
        const failure = await goTo(this, this.#position, destination);
        if (failure) this.#fail(failure, { isReported: true });
        return;
      }
      stopTrying(this, this.#position);
      this.#hasReadFailure = false;
      const result = await entry?.();
      raised = this.#events.raisedBy(result);
    } catch (error) {
      return this.#fail(error);
    }
    const { failure, isRetry } = this.#position;
    // Or a host would be passed over, or an error dropped, without a trace in the log.
    if (failure !== undefined && !this.#hasReadFailure) console.warn(`Going on after a failure: ${failure}`);
    if (isRetry) this.#position.failure = undefined;
    if (final) await this.dispose();
    else if (raised !== undefined || next !== undefined) this.#leave({ raised, to: next });
    else this.#rest();
  }

  #fail(error: unknown, { isReported = false } = {}): void {
    const position = this.#position;
    const { onFailure } = this.#state;
    const fallback = this.getDefinition().onFailure;
    // The machine's own failure state must not catch its own failures, or it would never come to rest.
    const to = onFailure ?? (fallback === position.state ? undefined : fallback);
    position.failure = messageOf(error);
    if (to === undefined) {
      Object.assign(position, { phase: 'resting', hasFailed: true });
      this.#showState();
      if (isReported) return;
      throw error;
    }
    this.#note({ type: 'caught', state: position.state, error: toErrorRecord(error) });
    this.#leave({ to, hasFailed: true });
  }

  /** The next transition is a turn of its own, so that waiting messages get through. */
  #leave({ raised, to, hasFailed }: Pick<Position<State, Event>, 'raised' | 'to' | 'hasFailed'>): void {
    Object.assign(this.#position, { phase: 'leaving', raised, to, hasFailed });
    this.getAgletContext().setAlarm(MACHINE_STEP, 0);
  }

  #rest(): void {
    const wasAtWork = !this.#isWaiting;
    this.#position.phase = 'resting';
    // A status that the entry action has set for itself stays.
    if (wasAtWork && this.getText() === this.getState()) this.#showState();
  }

  get #isWaiting(): boolean {
    const { at, entry, next, final } = this.#state;
    return this.#position.phase === 'resting' || !(at || entry || next || final);
  }

  #showState(): void {
    const state = this.getState();
    const accepts = this.getExpectedEvents();
    const awaited = [...accepts, ...(this.#state.after ? ['its timeout'] : [])];
    this.#note({ type: 'position', state, accepts });
    const { phase, hasFailed, failure } = this.#position;
    if (phase === 'resting' && hasFailed) this.setText(`${state} (failed: ${failure})`);
    else this.setText(this.#isWaiting && awaited.length > 0 ? `${state} (waits for ${awaited.join(', ')})` : state);
  }

  #note(note: MachineNote): void {
    observers.get(this)?.(note);
  }
}
