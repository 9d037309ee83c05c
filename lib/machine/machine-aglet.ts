import { Aglet } from '../aglet.ts';
import { messageOf, toErrorRecord } from '../error-record.ts';
import { IllegalStateException, NotSerializableException } from '../exceptions.ts';
import { isAnswered, Message } from '../message.ts';
import { sameAddress } from '../ticket.ts';
import { giveUp, isHome, mayPass, nextPause } from '../way-home.ts';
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
import { suggestion } from './near-name.ts';
import { type MachineNote, observers } from './notes.ts';
import type { Position } from './position.ts';
import { type Sketch, sketchOf } from './sketch.ts';

/** Alarms that the machine sets for itself. */
const STEP = 'machine:step';
const TIMEOUT = 'machine:timeout';
/** Hosts let nobody send these, or a stranger could make a timeout come early. */
export const MACHINE_KINDS: readonly string[] = [STEP, TIMEOUT];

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
    return Object.keys({ ...this.#state.on, ...this.getDefinition().on }) as Event[];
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
    this.#isStepping = kind === STEP;
    const transition = this.#transitionFor(kind);
    if (kind === STEP) await this.#advance();
    else if (kind === TIMEOUT) await this.#timeOut();
    else if (transition !== undefined) await this.#take(transition, 'event', message);
    else if (!this.#isEvent(kind)) return false;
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

  #transitionFor(event: string): Transition<State> | undefined {
    const table = [this.#state.on, this.getDefinition().on].find((on) => on && Object.hasOwn(on, event));
    return table?.[event as Event];
  }

  #isEvent(kind: string): boolean {
    const states = Object.values<StateDefinition<State, Event>>(this.getDefinition().states);
    return states.some(({ on }) => on && Object.hasOwn(on, kind));
  }

  async #advance(): Promise<void> {
    const position = this.#position;
    if (position.phase === 'entering') return this.#enter();
    if (position.phase === 'resting') return;
    const { raised, to, hasFailed } = position;
    // Still `leaving` meanwhile, so that a checkpoint taken in the action does not lose the way on.
    if (raised === undefined) await this.#take(to, hasFailed ? 'failure' : 'next');
    else await this.#take(this.#transitionFor(raised), 'event', undefined, raised);
  }

  /** What a slow entry action has achieved comes first, and cancels the timeout if it leaves the state. */
  async #timeOut(): Promise<void> {
    if (this.#position.phase === 'leaving') this.getAgletContext().setAlarm(TIMEOUT, 0);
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
      reply = await action?.(message ?? new Message(raised ?? STEP));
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
    if (this.machinePosition && this.#state.after) context.cancelAlarm(TIMEOUT);
    this.#endPauses();
    const { state: from, failure, trip } = this.#position;
    const handling = cause === 'failure' && { failure, isRetry: from === state };
    this.machinePosition = { state, phase: 'entering', trip, ...handling };
    const { after } = this.#state;
    if (after) context.setAlarm(TIMEOUT, typeof after.ms === 'number' ? after.ms : after.ms());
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
      if (destination !== undefined && !this.#isAt(destination)) return await this.#goTo(destination);
      this.#endPauses();
      this.#hasReadFailure = false;
      raised = this.#eventFrom(await entry?.());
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

  #eventFrom(result: unknown): Event | undefined {
    if (typeof result !== 'string') return undefined;
    if (this.#transitionFor(result) !== undefined) return result as Event;
    const events = this.getExpectedEvents();
    const expected = (events.join(', ') || 'no event') + suggestion(result, events);
    throw new IllegalStateException(
      `The entry of "${this.getState()}" raised "${result}", but it accepts ${expected}.`,
    );
  }

  #isAt(destination: string): boolean {
    const { trip } = this.#position;
    if (trip?.to === destination && trip.arrivalHop === this.getAgletInfo().getHopCount()) return true;
    return sameAddress(destination, this.getAgletContext().getHostingURL());
  }

  /** It returns only if home is out of reach, with the next try or the failure arranged. */
  async #goTo(destination: string): Promise<void> {
    const position = this.#position;
    position.trip = { to: destination, arrivalHop: this.getAgletInfo().getHopCount() + 1 };
    try {
      await this.dispatch(destination);
    } catch (error) {
      position.trip = undefined;
      if (!(mayPass(error) && isHome(this, destination))) throw error;
      const { pauses = 0, state } = position;
      const pause = nextPause(this, destination, error, pauses, state);
      if (pause === undefined) return this.#fail(giveUp(this, destination, error), { isReported: true });
      position.pauses = pauses + 1;
      this.getAgletContext().setAlarm(STEP, pause);
    }
  }

  #endPauses(): void {
    if (this.#position.pauses === undefined) return;
    this.#position.pauses = undefined;
    this.getAgletContext().cancelAlarm(STEP);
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
    this.getAgletContext().setAlarm(STEP, 0);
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
