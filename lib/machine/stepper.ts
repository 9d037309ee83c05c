import type { Aglet } from '../aglet.ts';
import { messageOf, toErrorRecord } from '../error-record.ts';
import { IllegalStateException, NotSerializableException } from '../exceptions.ts';
import { isAnswered, Message } from '../message.ts';
import { isMachineAlarm, MACHINE_STEP } from '../own-alarms.ts';
import { AcceptedEvents } from './accepted-events.ts';
import { type Chart, type ChartState, chooseAmong, type Edge, groupsOf, lineOf, type Way } from './chart.ts';
import { note } from './notes.ts';
import { failureStateOf, noteOpened, passageTo } from './passage.ts';
import type { Position } from './position.ts';
import { isWaiting, showState } from './status.ts';
import { alarmOf, startTimeout } from './timeouts.ts';
import { goTo, isAt, stopTrying } from './travel.ts';

/** The private parts of a `MachineAglet` that its steps work on. */
interface Machine<State, Event> {
  chart(): Chart;
  position(): Position<State, Event> | undefined;
  setPosition(position: Position<State, Event>): void;
}

type PublicSide<State> = Aglet & { getState(): State; getExpectedEvents(): string[] };

/** Takes a machine from state to state. It keeps nothing that must outlast a turn: all of that is in the position. */
export class Stepper<State extends string, Event extends string> {
  hasReadFailure = false;
  readonly #aglet: PublicSide<State>;
  readonly #machine: Machine<State, Event>;
  /** Whether its latest turn was a step of its own, and not an event or a timeout. */
  #isStepping = true;

  constructor(aglet: PublicSide<State>, machine: Machine<State, Event>) {
    this.#aglet = aglet;
    this.#machine = machine;
  }

  async run(): Promise<void> {
    if (!this.#machine.position()) await this.#moveTo(this.#chart.root.initial as string);
    this.#showState();
    await this.#advance();
  }

  async handleMessage(message: Message): Promise<boolean> {
    const kind = message.getKind();
    this.#isStepping = kind === MACHINE_STEP;
    const way = chooseAmong(this.#events.waysFor(kind), message);
    if (kind === MACHINE_STEP) await this.#advance();
    else if (isMachineAlarm(kind)) await this.#timeOut(kind);
    else if (way) await this.#answer(way, message);
    else if (![this.#chart.root, ...this.#chart.states.values()].some(({ on }) => on.has(kind))) return false;
    // The machine is about to move on, and the next state may wait for this: queue it again, behind the step.
    else if (this.#position.phase === 'leaving') this.#aglet.getProxy().delegateMessage(message);
    else return false;
    return true;
  }

  /** A turn has made state that cannot be stored, and the fields are back at the last checkpoint. */
  afterUndo(reason: string): void {
    this.#showState();
    const { phase = 'resting', pauses } = this.#machine.position() ?? {};
    // After another turn, a step that was to come still comes.
    const isDue = phase === 'leaving' || pauses !== undefined;
    if (phase === 'resting' || (isDue && !this.#isStepping)) return;
    try {
      this.#fail(new NotSerializableException(reason));
    } catch {
      // It has no failure transition, and the turn's own failure tells why it stays.
    }
  }

  get #chart(): Chart {
    return this.#machine.chart();
  }

  get #position(): Position<State, Event> {
    const position = this.#machine.position() ?? { state: this.#aglet.getState(), phase: 'entering' };
    this.#machine.setPosition(position);
    return position;
  }

  get #state(): ChartState {
    return this.#chart.get(this.#aglet.getState());
  }

  /** The group whose move or entry action is next, or else the state. */
  get #entered(): ChartState {
    return this.#chart.get(this.#position.opening?.[0] ?? this.#aglet.getState());
  }

  get #events(): AcceptedEvents<Event> {
    return new AcceptedEvents(this.#state);
  }

  async #advance(): Promise<void> {
    if (this.#position.phase === 'leaving') await this.#step();
    if (this.#position.phase === 'entering') await this.#enter();
  }

  /** Take the way on that the entry action has left. Gives the state or group that it led to. */
  async #step(): Promise<string | undefined> {
    const { raised, to, hasFailed } = this.#position;
    const target = raised === undefined ? to : await this.#actOn(raised);
    const cause = raised !== undefined ? 'event' : hasFailed ? 'failure' : 'next';
    if (target !== undefined) await this.#moveTo(target, cause, raised);
    return target;
  }

  /** Run the action for an event that an entry action has raised. Gives where it leads. */
  async #actOn(raised: Event): Promise<string | undefined> {
    let way: Way | undefined;
    try {
      const message = new Message(raised);
      way = chooseAmong(this.#events.waysFor(raised), message);
      if (!way) throw new IllegalStateException(`In "${this.#aglet.getState()}" no guard lets "${raised}" pass.`);
      // Still `leaving` meanwhile, so that a checkpoint taken in the action does not lose the way on.
      await way.action?.(message);
    } catch (error) {
      this.#fail(error);
      return undefined;
    }
    if (this.#position.opening) noteOpened(this.#position);
    else if (way.to === undefined) {
      this.#rest();
      this.#askGuardsAgain();
    }
    return way.to;
  }

  /** A sender hears of its failed event, and the machine stays as it is. */
  async #answer({ action, to }: Way, message: Message): Promise<void> {
    const reply = await action?.(message);
    if (to !== undefined) await this.#moveTo(to, 'event', message.getKind());
    if (!isAnswered(message)) message.sendReply(reply === undefined ? this.#aglet.getState() : reply);
    if (to !== undefined) await this.#enter();
    else this.#askGuardsAgain();
  }

  /** What a slow entry action has achieved comes first, and cancels the timeout if it leaves the state. */
  async #timeOut(kind: string): Promise<void> {
    const timed = lineOf(this.#state).find((state) => state.after && alarmOf(state) === kind);
    if (!timed?.after) return;
    const { phase } = this.#position;
    if (phase === 'leaving' && timed === this.#state) return this.#aglet.getAgletContext().setAlarm(kind, 0);
    let target: string | undefined;
    try {
      // Steps within a group may never end, so its timeout waits for only one.
      if (phase === 'leaving') target = await this.#step();
    } finally {
      const isDue = target === undefined || groupsOf(this.#chart.get(target)).includes(timed);
      if (isDue) await this.#moveTo(timed.after.to, 'timeout');
      if (this.#position.phase === 'entering') await this.#enter();
    }
  }

  async #moveTo(target: string, cause?: Edge['cause'], event?: string): Promise<void> {
    const from = this.#machine.position();
    const { left, entered, position } = passageTo(this.#chart, from, target, cause === 'failure');
    const { state } = position;
    note(this.#aglet, { type: 'transition', from: from?.state, to: state, cause, event });
    const context = this.#aglet.getAgletContext();
    for (const each of left) if (each.after) context.cancelAlarm(alarmOf(each));
    if (from) stopTrying(this.#aglet, from);
    this.hasReadFailure = false;
    this.#machine.setPosition(position);
    for (const each of entered) startTimeout(context, each);
    this.#showState();
    await this.#aglet.snapshot().catch((error) => {
      // The turn will be undone.
      if (error.name !== 'StorageError' && (this.#aglet.constructor as typeof Aglet).durable) throw error;
      // Its writes and posts wait for the next checkpoint, so going on is safe, and stopping here would strand it.
      console.error(`No checkpoint on entering "${state}": ${messageOf(error)}`);
    });
  }

  async #enter(): Promise<void> {
    const state = this.#state;
    const entered = this.#entered;
    const { at, entry, next, final } = entered;
    let raised: Event | undefined;
    let to: string | undefined;
    try {
      const destination = at && String(at());
      if (destination !== undefined && !isAt(this.#aglet, this.#position, destination)) {
        const failure = await goTo(this.#aglet, this.#position, destination);
        if (failure) this.#fail(failure, { isReported: true });
        return;
      }
      stopTrying(this.#aglet, this.#position);
      const result = await entry?.();
      raised = this.#events.raisedBy(result);
      if (raised === undefined) to = chooseAmong(next, new Message(MACHINE_STEP))?.to;
    } catch (error) {
      return this.#fail(error);
    }
    if (entered !== state) {
      if (raised !== undefined) return this.#leave({ raised });
      noteOpened(this.#position);
      return this.#enter();
    }
    const { failure, isRetry } = this.#position;
    // Or a host would be passed over, or an error dropped, without a trace in the log.
    if (failure !== undefined && !this.hasReadFailure) console.warn(`Going on after a failure: ${failure}`);
    if (isRetry) this.#position.failure = undefined;
    if (final) await this.#aglet.dispose();
    else if (raised !== undefined || to !== undefined) this.#leave({ raised, to });
    else this.#rest();
  }

  /** An action may have made true what the guards of `next` wait for. */
  #askGuardsAgain(): void {
    if (this.#state.next[0]?.guard) this.lookForNext();
  }

  lookForNext(): void {
    const { phase, hasFailed } = this.#position;
    const { next } = this.#state;
    if (phase !== 'resting' || hasFailed) return;
    try {
      const to = chooseAmong(next, new Message(MACHINE_STEP))?.to;
      if (to !== undefined) this.#leave({ to });
    } catch (error) {
      this.#fail(error);
    }
  }

  #fail(error: unknown, { isReported = false } = {}): void {
    const position = this.#position;
    const to = failureStateOf(this.#chart, this.#entered);
    position.failure = messageOf(error);
    if (to === undefined) {
      Object.assign(position, { phase: 'resting', hasFailed: true });
      this.#showState();
      if (isReported) return;
      throw error;
    }
    note(this.#aglet, { type: 'caught', state: position.state, error: toErrorRecord(error) });
    this.#leave({ to, hasFailed: true });
  }

  /** The next transition is a turn of its own, so that waiting messages get through. */
  #leave({ raised, to, hasFailed }: Pick<Position<State, Event>, 'raised' | 'to' | 'hasFailed'>): void {
    Object.assign(this.#position, { phase: 'leaving', raised, to, hasFailed });
    this.#aglet.getAgletContext().setAlarm(MACHINE_STEP, 0);
  }

  #rest(): void {
    const wasAtWork = !isWaiting(this.#state, this.#position);
    this.#position.phase = 'resting';
    // A status that the entry action has set for itself stays.
    if (wasAtWork && this.#aglet.getText() === this.#aglet.getState()) this.#showState();
  }

  #showState(): void {
    showState(this.#aglet, this.#state, this.#position, this.#aglet.getExpectedEvents());
  }
}
