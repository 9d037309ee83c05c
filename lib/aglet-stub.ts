import type { AgletContext } from './aglet-context.ts';
import type { CloneListener, MobilityListener, PersistencyListener } from './events.ts';
import { IllegalArgumentException, IllegalStateException } from './exceptions.ts';
import type { AgletFacts, HostLink } from './host-link.ts';
import type { Message } from './message.ts';
import type { MessageTemplate } from './message-template.ts';

export interface Listeners {
  clone: Set<CloneListener>;
  mobility: Set<MobilityListener>;
  persistency: Set<PersistencyListener>;
  /** The kinds for which the aglet has removed itself as a listener. */
  unheard?: Set<ListenerKind>;
}

type ListenerKind = 'clone' | 'mobility' | 'persistency';

/** What ties one instance of an aglet to its host. Aglets' authors never see it. */
export interface AgletStub {
  link: HostLink;
  context: AgletContext;
  receive(template: MessageTemplate, timeout: number): Promise<Message | null>;
  facts: AgletFacts;
  /** Told of each listener that is added. */
  noteListener(): void;
  /** They are part of the aglet's state, and travel. Most aglets never have any. */
  listeners?: Listeners;
}

export function addListener(stub: AgletStub, aglet: object, kind: ListenerKind, listener: object): void {
  stub.noteListener();
  if (listener === aglet) stub.listeners?.unheard?.delete(kind);
  else listenersOf(stub)[kind].add(checkedListener(listener));
}

export function removeListener(stub: AgletStub, aglet: object, kind: ListenerKind, listener: object): void {
  const listeners = listenersOf(stub);
  listeners[kind].delete(listener);
  if (listener === aglet) listeners.unheard = new Set(listeners.unheard).add(kind);
}

/** Who hears an event, once each. The aglet is its own first listener, unless it has removed itself. */
export function listenersToTell({ listeners }: AgletStub, aglet: object, kind: ListenerKind): object[] {
  if (!listeners) return [aglet];
  return [...new Set([...(listeners.unheard?.has(kind) ? [] : [aglet]), ...listeners[kind]])];
}

/** A function, as other libraries take, or a class without `new`, would never be called. */
export function checkedListener<Listener>(listener: Listener): Listener {
  if (typeof listener === 'object' && listener !== null) return listener;
  const given = typeof listener === 'function' ? 'a function or a class' : String(listener);
  throw new IllegalArgumentException(`A listener is an object with a method for each event, not ${given}.`);
}

function listenersOf(stub: AgletStub): Listeners {
  stub.listeners ??= { clone: new Set(), mobility: new Set(), persistency: new Set() };
  return stub.listeners;
}

let stubInWaiting: AgletStub | undefined;

/** The stub is in place before any field initializer runs, so that those can use the whole API. */
export function constructWithStub<Instance>(type: new () => Instance, stub: AgletStub): Instance {
  stubInWaiting = stub;
  try {
    return new type();
  } finally {
    stubInWaiting = undefined;
  }
}

export function claimStub(): AgletStub {
  const stub = stubInWaiting;
  stubInWaiting = undefined;
  if (!stub) throw new IllegalStateException('An aglet is made by createAglet or `aglets create`, not with `new`.');
  return stub;
}
