/** The number of each callback's event, as in Aglets 2.0.2. */
export const EVENT_IDS = {
  onCloning: 1100,
  onClone: 1101,
  onCloned: 1102,
  onDispatching: 1200,
  onReverting: 1201,
  onArrival: 1202,
  onDeactivating: 1300,
  onActivation: 1301,
} as const;

export const CONTEXT_EVENT_IDS = {
  contextStarted: 1000,
  contextShutdown: 1001,
  agletCreated: 1002,
  agletCloned: 1003,
  agletDisposed: 1004,
  agletDispatched: 1005,
  agletReverted: 1006,
  agletArrived: 1007,
  agletDeactivated: 1008,
  agletSuspended: 1009,
  agletActivated: 1010,
  agletResumed: 1011,
  agletStateChanged: 1012,
  showMessage: 1014,
  agletFailed: 1015,
} as const;

const CALLBACKS = new Map<number, string>(Object.entries(EVENT_IDS).map(([name, id]) => [id, name]));

export function callbackFor(eventId: number): string {
  return CALLBACKS.get(eventId) ?? '';
}

/** Give an event to each listener that has the method for it, waiting for one before the next. */
export function tellInTurn(listeners: object[], event: { getID(): number }): void | Promise<void> {
  const method = callbackFor(event.getID());
  const tell = (listener: object) => Reflect.get(listener, method)?.call(listener, event);
  // A realm tracks every promise, which takes longer than most callbacks do.
  return listeners.length === 1 ? tell(listeners[0] as object) : tellEach(listeners, tell);
}

async function tellEach(listeners: object[], tell: (listener: object) => unknown): Promise<void> {
  for (const listener of listeners) await tell(listener);
}
