import type { AgletContext } from './aglet-context.ts';
import type { CloneListener, MobilityListener, PersistencyListener } from './events.ts';
import { IllegalStateException } from './exceptions.ts';
import type { AgletFacts, HostLink } from './host-link.ts';

export interface Listeners {
  clone: Set<CloneListener>;
  mobility: Set<MobilityListener>;
  persistency: Set<PersistencyListener>;
}

/** What ties one instance of an aglet to its host. Aglets' authors never see it. */
export interface AgletStub {
  link: HostLink;
  context: AgletContext;
  facts: AgletFacts;
  /** They are part of the aglet's state, and travel. Most aglets never have any. */
  listeners?: Listeners;
}

export function listenersOf(stub: AgletStub): Listeners {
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
