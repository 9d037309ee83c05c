import type { AgletContext } from './aglet-context.ts';
import type { AgletProxy } from './aglet-proxy.ts';
import { CONTEXT_EVENT_IDS } from './event-ids.ts';
import type { Callback } from './events.ts';
import type { ContextEventType } from './host-link.ts';
import { Printable } from './printable.ts';

/** Something that has happened in a context, such as the arrival or the failure of an aglet. */
export class ContextEvent extends Printable {
  static readonly STARTED = CONTEXT_EVENT_IDS.contextStarted;
  static readonly SHUTDOWN = CONTEXT_EVENT_IDS.contextShutdown;
  static readonly STATE_CHANGED = CONTEXT_EVENT_IDS.agletStateChanged;
  static readonly MESSAGE = CONTEXT_EVENT_IDS.showMessage;
  static readonly CREATED = CONTEXT_EVENT_IDS.agletCreated;
  static readonly CLONED = CONTEXT_EVENT_IDS.agletCloned;
  static readonly DISPOSED = CONTEXT_EVENT_IDS.agletDisposed;
  static readonly DISPATCHED = CONTEXT_EVENT_IDS.agletDispatched;
  static readonly REVERTED = CONTEXT_EVENT_IDS.agletReverted;
  static readonly ARRIVED = CONTEXT_EVENT_IDS.agletArrived;
  static readonly DEACTIVATED = CONTEXT_EVENT_IDS.agletDeactivated;
  static readonly SUSPENDED = CONTEXT_EVENT_IDS.agletSuspended;
  static readonly ACTIVATED = CONTEXT_EVENT_IDS.agletActivated;
  static readonly RESUMED = CONTEXT_EVENT_IDS.agletResumed;
  static readonly FAILED = CONTEXT_EVENT_IDS.agletFailed;

  readonly type: ContextEventType;
  /** The original of a clone, the other address of a move, or the event's text. */
  readonly arg: AgletProxy | string | null;
  readonly #context: AgletContext;
  readonly #proxy: AgletProxy | null;

  constructor(
    type: ContextEventType,
    context: AgletContext,
    proxy: AgletProxy | null,
    arg: AgletProxy | string | null,
  ) {
    super();
    this.type = type;
    this.arg = arg;
    this.#context = context;
    this.#proxy = proxy;
  }

  /** One of this class's constants. */
  getID(): number {
    return CONTEXT_EVENT_IDS[this.type];
  }

  getAgletContext(): AgletContext {
    return this.#context;
  }

  /** Null for the events of the context itself. */
  getAgletProxy(): AgletProxy | null {
    return this.#proxy;
  }

  /** The status text, the line of console output, or what failed. */
  getText(): string {
    return typeof this.arg === 'string' ? this.arg : '';
  }

  getMessage(): string {
    return this.getText();
  }

  override toJSON(): object {
    return { type: this.type, aglet: this.#proxy, arg: this.arg };
  }
}

/**
 * Has a method for each event that it cares about. `agletAdded` and `agletRemoved` stand in for
 * those of their kind that have no method of their own.
 */
export type ContextListener = {
  [Type in ContextEventType | 'agletAdded' | 'agletRemoved']?: (event: ContextEvent) => Callback;
};

export class ContextAdapter extends Printable implements ContextListener {
  agletAdded(_event: ContextEvent): Callback {}
  agletRemoved(_event: ContextEvent): Callback {}
}

const GENERAL_METHODS: { [Type in ContextEventType]?: 'agletAdded' | 'agletRemoved' } = {
  agletCreated: 'agletAdded',
  agletCloned: 'agletAdded',
  agletArrived: 'agletAdded',
  agletActivated: 'agletAdded',
  agletResumed: 'agletAdded',
  agletDisposed: 'agletRemoved',
  agletDispatched: 'agletRemoved',
  agletReverted: 'agletRemoved',
  agletDeactivated: 'agletRemoved',
  agletSuspended: 'agletRemoved',
};

export function tellListener(listener: ContextListener, event: ContextEvent): Callback {
  const general = GENERAL_METHODS[event.type];
  return (listener[event.type] ?? (general && listener[general]))?.call(listener, event);
}
