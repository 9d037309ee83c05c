import type { AgletProxy } from './aglet-proxy.ts';
import { callbackFor, EVENT_IDS } from './event-ids.ts';
import { Printable } from './printable.ts';
import { Ticket } from './ticket.ts';

export abstract class AgletEvent extends Printable {
  readonly #id: number;
  readonly #proxy: AgletProxy;

  constructor(id: number, proxy: AgletProxy) {
    super();
    this.#id = id;
    this.#proxy = proxy;
  }

  /** One of the constants of the event's class. */
  getID(): number {
    return this.#id;
  }

  /** The aglet that gets the event. */
  getAgletProxy(): AgletProxy {
    return this.#proxy;
  }

  override toJSON(): object {
    return { type: callbackFor(this.#id), aglet: this.#proxy };
  }
}

/** For `onCloning`, `onClone` and `onCloned`. */
export class CloneEvent extends AgletEvent {
  static readonly CLONING = EVENT_IDS.onCloning;
  static readonly CLONE = EVENT_IDS.onClone;
  static readonly CLONED = EVENT_IDS.onCloned;
}

/** For `onDispatching`, `onReverting` and `onArrival`. */
export class MobilityEvent extends AgletEvent {
  static readonly DISPATCHING = EVENT_IDS.onDispatching;
  static readonly REVERTING = EVENT_IDS.onReverting;
  static readonly ARRIVAL = EVENT_IDS.onArrival;

  readonly #location: string;

  constructor(id: number, proxy: AgletProxy, location: string) {
    super(id, proxy);
    this.#location = location;
  }

  /** Where the aglet is going, or has arrived. */
  getLocation(): string {
    return this.#location;
  }

  getTicket(): Ticket {
    return new Ticket(this.#location);
  }

  override toJSON(): object {
    return { ...super.toJSON(), location: this.#location };
  }
}

/** For `onDeactivating` and `onActivation`. */
export class PersistencyEvent extends AgletEvent {
  static readonly DEACTIVATING = EVENT_IDS.onDeactivating;
  static readonly ACTIVATION = EVENT_IDS.onActivation;

  readonly #duration: number;

  constructor(id: number, proxy: AgletProxy, duration: number) {
    super(id, proxy);
    this.#duration = duration;
  }

  /** In milliseconds, as requested; 0 on activation. */
  getDuration(): number {
    return this.#duration;
  }

  override toJSON(): object {
    return { ...super.toJSON(), duration: this.#duration };
  }
}

/** A callback may be asynchronous: its turn lasts until it settles. */
export type Callback = void | Promise<void>;

export interface CloneListener {
  onCloning?(event: CloneEvent): Callback;
  onClone?(event: CloneEvent): Callback;
  onCloned?(event: CloneEvent): Callback;
}

export interface MobilityListener {
  onDispatching?(event: MobilityEvent): Callback;
  onReverting?(event: MobilityEvent): Callback;
  onArrival?(event: MobilityEvent): Callback;
}

export interface PersistencyListener {
  onDeactivating?(event: PersistencyEvent): Callback;
  onActivation?(event: PersistencyEvent): Callback;
}

export class CloneAdapter extends Printable implements CloneListener {
  onCloning(_event: CloneEvent): Callback {}
  onClone(_event: CloneEvent): Callback {}
  onCloned(_event: CloneEvent): Callback {}
}

export class MobilityAdapter extends Printable implements MobilityListener {
  onDispatching(_event: MobilityEvent): Callback {}
  onReverting(_event: MobilityEvent): Callback {}
  onArrival(_event: MobilityEvent): Callback {}
}

export class PersistencyAdapter extends Printable implements PersistencyListener {
  onDeactivating(_event: PersistencyEvent): Callback {}
  onActivation(_event: PersistencyEvent): Callback {}
}
