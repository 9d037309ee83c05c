import { Aglet } from '../../../../lib/aglet.ts';
import { AgletContext, announce } from '../../../../lib/aglet-context.ts';
import { senderFrom } from '../../../../lib/aglet-proxy.ts';
import { type AgletStub, constructWithStub, type Listeners } from '../../../../lib/aglet-stub.ts';
import { EVENT_IDS } from '../../../../lib/event-ids.ts';
import { type Callback, CloneEvent, MobilityEvent, PersistencyEvent } from '../../../../lib/events.ts';
import { IllegalStateException, LimitExceededException } from '../../../../lib/exceptions.ts';
import type { AgletFacts, ContextEventRecord, Serialized } from '../../../../lib/host-link.ts';
import { takeItinerarySteps } from '../../../../lib/itineraries/seq-itinerary.ts';
import { MachineAglet } from '../../../../lib/machine/machine-aglet.ts';
import { type Delivery, Message, receivedMessage } from '../../../../lib/message.ts';
import { ITINERARY_STEP } from '../../../../lib/own-alarms.ts';
import { deserialize, serialize } from '../../../../lib/serialization.ts';
import type { Labelling } from '../../../../lib/values/format.ts';
import { type CallbackCall, type Handling, type MessageTask, type Outcome, SMALL_STATE } from '../protocol.ts';
import type { GuestLink } from './guest-link.ts';
import { LeftBehind } from './left-behind.ts';
import { whenDone } from './outcome.ts';
import { Receiver } from './receiver.ts';
import { StateCopy } from './state-copy.ts';

const LISTENER_OR_CALLBACK = /^\[1\]\.\w+(\.on[A-Z]\w*)?$/;
/** The methods through which `onDispatching` reaches an aglet. */
const WAY_OF_DISPATCH = ['dispatchEvent', 'processMobilityEvent', 'onDispatching'] as const;
const LISTENER_ADVICE = 'Make its callbacks methods of the aglet itself, or of a named class that you export.';

/** One aglet inside a realm: the object itself, and what the host may ask of it. */
export class Guest {
  readonly #link: GuestLink;
  readonly #stub: AgletStub;
  readonly #aglet: Aglet;
  readonly #labelling: Labelling = {};
  readonly #leftBehind?: LeftBehind;
  /** For an upgrade: as the new constructor made them. */
  readonly #initialFields?: PropertyDescriptorMap;
  /** Of handlers that have returned. Until the host hears of that, a reply is still in time. */
  #returned?: Delivery[];
  #receiver?: Receiver;

  constructor(type: new () => Aglet, link: GuestLink, facts: AgletFacts, state: Serialized | null, isUpgrade = false) {
    this.#link = link;
    const receive: AgletStub['receive'] = (template, timeout) => {
      this.#receiver ??= new Receiver(link, (...args) => this.#open(...args));
      return this.#receiver.receive(template, timeout);
    };
    const noteListener = (): void => link.send({ op: 'listens' });
    this.#stub = {
      link,
      facts,
      receive,
      noteListener,
      context: new AgletContext(link, facts.address, () => this.#aglet),
    };
    this.#aglet = constructWithStub(type, this.#stub);
    if (isUpgrade) this.#initialFields = Object.getOwnPropertyDescriptors(this.#aglet);
    if (state !== null) this.#restore(state);
    this.#leftBehind = LeftBehind.watch(this.#aglet);
    const isOverridden = (method: (typeof WAY_OF_DISPATCH)[number]) => this.#aglet[method] !== Aglet.prototype[method];
    if (this.#leftBehind || this.#stub.listeners || WAY_OF_DISPATCH.some(isOverridden)) noteListener();
  }

  get machine(): MachineAglet<string, string> | undefined {
    return this.#aglet instanceof MachineAglet ? this.#aglet : undefined;
  }

  get id(): string {
    return this.#stub.facts.id;
  }

  get isDurable(): boolean {
    return (this.#aglet.constructor as typeof Aglet).durable !== false;
  }

  /** No itinerary, other listener or state machine acts on its behalf. */
  get isPlain(): boolean {
    return !this.#stub.listeners && !this.machine;
  }

  /** All of its state can be reached from these. */
  get roots(): object[] {
    const stub = this.#stub;
    const listening = {
      get listeners() {
        return stub.listeners;
      },
      set listeners(listeners) {
        stub.listeners = listeners;
      },
    };
    return [this.#aglet, listening];
  }

  /** The state is `[aglet]`, or `[aglet, listeners]` when there are any. */
  capture(): Serialized {
    const { listeners } = this.#stub;
    const hasListeners = listeners && Object.values(listeners).some((set) => set.size > 0);
    return serialize(hasListeners ? [this.#aglet, listeners] : [this.#aglet], {
      self: this.#aglet,
      labelling: this.#labelling,
      describe: (path) =>
        path
          .replace(/^\[0\]/, 'this')
          .replace(/^\[1\]\.(\w+)\./, "A $1 listener's ")
          .replace(/^\[1\]\.(\w+)/, 'A $1 listener'),
      advise: (path) => (LISTENER_OR_CALLBACK.test(path) ? LISTENER_ADVICE : undefined),
    });
  }

  /** For its next checkpoint, unless it is the one that the host `has`. */
  giveState(endsTurn: boolean, has?: Serialized): Serialized {
    try {
      const state = this.capture();
      if (state === has) return state;
      if (state.length <= SMALL_STATE) this.#link.send({ op: 'state', task: this.#link.task, state, endsTurn });
      else this.#link.ask('keepState', { state, endsTurn });
      return state;
    } catch (error) {
      if (!(error instanceof LimitExceededException)) throw error;
      throw new LimitExceededException(`${error.message} Its largest field is this.${largestField(this.#aglet)}.`);
    }
  }

  /** Its fields get new objects, so this is only for a state whose objects nothing else has had time to hold. */
  goBackTo(state: Serialized): void {
    for (const key of Reflect.ownKeys(this.#aglet)) Reflect.deleteProperty(this.#aglet, key);
    this.#restore(state);
  }

  /** Gives the state that the new code is to go on from. */
  async upgrade(alarms: string[]): Promise<Serialized> {
    const old = { ...this.#aglet };
    for (const [field, initial] of Object.entries(this.#initialFields ?? {})) {
      if (!Object.hasOwn(this.#aglet, field)) Object.defineProperty(this.#aglet, field, initial);
    }
    await this.#aglet.onUpgrade(old);
    this.machine?.afterUpgrade(alarms);
    const stale = new StateCopy(this.roots).instances.find((each) => each.missingFile)?.missingFile;
    if (stale) {
      throw new IllegalStateException(
        `The state has an instance of the old ${stale}, whose memory does not fit another build. Replace it in onUpgrade with a new one from instantiate().`,
      );
    }
    return this.capture();
  }

  runCallback(call: CallbackCall): Callback {
    const ended = this.#callBack(call);
    return this.#leftBehind ? this.#warnAfter(ended, call.name) : ended;
  }

  async #warnAfter(ended: Callback, name: CallbackCall['name']): Promise<void> {
    await ended;
    for (const text of this.#leftBehind?.warningsAfter(name) ?? [])
      this.#link.report({ op: 'log', text, level: 'warn' });
  }

  #callBack(call: CallbackCall): Callback {
    const aglet = this.#aglet;
    switch (call.name) {
      case 'onCreation':
        return aglet.onCreation(deserialize(call.init, { link: this.#link }));
      case 'run':
      case 'onDisposing':
        return aglet[call.name]();
      case 'onDispatching':
      case 'onReverting':
      case 'onArrival':
        return aglet.dispatchEvent(new MobilityEvent(EVENT_IDS[call.name], aglet.getProxy(), call.location));
      case 'onDeactivating':
      case 'onActivation':
        return aglet.dispatchEvent(new PersistencyEvent(EVENT_IDS[call.name], aglet.getProxy(), call.duration));
      default:
        return aglet.dispatchEvent(new CloneEvent(EVENT_IDS[call.name], aglet.getProxy()));
    }
  }

  handleMessage(
    task: number,
    given: MessageTask,
    done: (handling: Handling) => void,
    failed: (error: unknown) => void,
  ): void {
    if (given.kind === ITINERARY_STEP) {
      takeItinerarySteps(this.#stub.listeners?.mobility ?? []).then(() => done('handled'), failed);
      return;
    }
    const [message, delivery] = this.#open(given, (answer) => this.#link.report({ op: 'answer', task, answer }));
    if (given.taken !== undefined) {
      this.#receiver?.hand(given.taken, [message, delivery]);
      done(given.type === Message.ONEWAY ? 'handled' : 'deferred');
      return;
    }
    const returned = (isKnown: unknown): void => {
      const isOpen = isKnown && delivery.isDeferred;
      if (!isOpen) this.#returned = [...(this.#returned ?? []), delivery];
      done(isOpen ? 'deferred' : isKnown ? 'handled' : 'not-handled');
    };
    whenDone(() => this.#aglet.handleMessage(message), returned, failed);
  }

  /** That task has ended, and the host is about to hear so. */
  closeReplies(task: number, outcome: Outcome): void {
    this.#receiver?.endTask(task, 'error' in outcome ? outcome.error : undefined);
    for (const delivery of this.#returned ?? []) delivery.isOverdue = true;
    this.#returned = undefined;
  }

  announce(event: ContextEventRecord): Promise<void> {
    return announce(this.#stub.context, this.#link, event);
  }

  #open({ kind, arg, type, timeStamp, sender }: Omit<MessageTask, 'op'>, send: Delivery['send']): [Message, Delivery] {
    const link = this.#link;
    const findSender = () => senderFrom(sender, link);
    const delivery: Delivery = { type, timeStamp, findSender, isDeferred: false, isAnswered: false, send };
    return [receivedMessage(kind, deserialize(arg, { link }), delivery), delivery];
  }

  /** What the constructor set up gives way to what travelled. */
  #restore(state: Serialized): void {
    for (const field of Object.keys(this.#aglet)) Reflect.deleteProperty(this.#aglet, field);
    const [, listeners] = deserialize<[Aglet, Listeners?]>(state, {
      link: this.#link,
      self: this.#aglet,
      labelling: this.#labelling,
    });
    this.#stub.listeners = listeners;
  }
}

/** Which field takes the most room, roughly. Serializing each would take too long, for a state that is too large. */
function largestField(aglet: object): string | undefined {
  const sizes = Object.entries(aglet).map(([name, value]) => ({ name, size: sizeOf(value, aglet) }));
  return sizes.sort((one, other) => other.size - one.size)[0]?.name;
}

function sizeOf(root: unknown, aglet: object): number {
  const found = new Set([root]);
  let size = 0;
  for (const value of found) {
    if (typeof value === 'string') size += value.length;
    else if (ArrayBuffer.isView(value) || value instanceof ArrayBuffer) size += value.byteLength;
    else if (typeof value === 'object' && value !== null && value !== aglet) {
      for (const item of value instanceof Map || value instanceof Set ? value : Object.values(value)) {
        found.add(item);
        size += 10;
      }
    }
  }
  return size;
}
