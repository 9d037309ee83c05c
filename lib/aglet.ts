import type { AgletContext } from './aglet-context.ts';
import { AgletID } from './aglet-id.ts';
import { AgletInfo, API_VERSION } from './aglet-info.ts';
import { ACTIVE, AgletProxy, INACTIVE } from './aglet-proxy.ts';
import { addListener, claimStub, listenersToTell, removeListener } from './aglet-stub.ts';
import { tellInTurn } from './event-ids.ts';
import {
  type AgletEvent,
  type Callback,
  CloneEvent,
  type CloneListener,
  MobilityEvent,
  type MobilityListener,
  PersistencyEvent,
  type PersistencyListener,
} from './events.ts';
import type { Message } from './message.ts';
import { MessageManager } from './message-manager.ts';
import type { MessageTemplate } from './message-template.ts';
import { Printable } from './printable.ts';
import { Protections, protectionFrom } from './protections.ts';
import type { Destination } from './ticket.ts';

/**
 * A mobile agent. Its fields are its state, and travel with it; `#private` fields stay behind.
 * It runs one callback or handler (a turn) at a time, to its end, awaits included.
 *
 * The constructor runs again on every host, before the fields are restored, so set up in `onCreation`.
 *
 * @example
 * export default class Hello extends Aglet {
 *   async onCreation(destination: string) { await this.dispatch(destination); }
 *   run() { console.log('Hello from', this.getAgletContext().getHostingURL()); }
 * }
 */
export abstract class Aglet extends Printable {
  static readonly ACTIVE = ACTIVE;
  static readonly INACTIVE = INACTIVE;
  static readonly MAJOR_VERSION = API_VERSION.major;
  static readonly MINOR_VERSION = API_VERSION.minor;

  /**
   * Whatever a turn changes in the fields is on disk before its reply or any other effect leaves the server.
   * A class that sets this to false is quicker, and after a crash goes on from its last `snapshot()`, move or write.
   */
  static durable = true;

  readonly #stub = claimStub();
  #text = '';

  /** Once in a life: not for clones or arrivals. */
  onCreation(_init?: unknown): Callback {}

  /** After every creation, cloning, arrival and activation. The aglet stays alive when it returns. */
  run(): Callback {}

  /** Return true if the message was handled. */
  handleMessage(_message: Message): boolean | Promise<boolean> {
    return false;
  }

  /** In the original, before it is copied. */
  onCloning(_event: CloneEvent): Callback {}
  /** In the copy. */
  onClone(_event: CloneEvent): Callback {}
  /** In the original afterwards, even if cloning failed. */
  onCloned(_event: CloneEvent): Callback {}

  /** Before it leaves. The dispatch may still fail. */
  onDispatching(_event: MobilityEvent): Callback {}
  /** Before it is retracted. */
  onReverting(_event: MobilityEvent): Callback {}
  /** After a dispatch or a retract. */
  onArrival(_event: MobilityEvent): Callback {}

  /** Before it is stored, also when its server stops. */
  onDeactivating(_event: PersistencyEvent): Callback {}
  /** After it is loaded, also after a crash. */
  onActivation(_event: PersistencyEvent): Callback {}

  /**
   * In the new code of an upgrade, before `onActivation`. The fields are as the old code left them, and those that it
   * lacked have their initial values. `old` has the old ones, for typing. It can change only the aglet itself, and may
   * be tried more than once, each time on a copy. If it throws, the old code goes on.
   */
  onUpgrade(_old: unknown): Callback {}

  /** The last callback. It cannot veto. */
  onDisposing(): Callback {}

  /** Move. On success this never returns: the aglet goes on there, with `onArrival` and `run`. */
  dispatch(destination: Destination): Promise<void> {
    return this.#self.dispatch(destination) as Promise<never>;
  }

  /** Make a copy with a new ID in this context. */
  clone(): Promise<AgletProxy> {
    return this.#self.clone();
  }

  /** Sleep on disk for `duration` milliseconds (0: until activated). On success this never returns. */
  deactivate(duration = 0): Promise<void> {
    return this.#self.deactivate(duration);
  }

  /** Sleep in memory, and go on with `run`. On success this never returns. */
  suspend(duration = 0): Promise<void> {
    return this.#self.suspend(duration);
  }

  /** End this aglet. Never returns. */
  dispose(): Promise<void> {
    return this.#self.dispose();
  }

  /** Commit a checkpoint, to go on from after a crash. */
  snapshot(): Promise<void> {
    return this.#stub.link.call('snapshot', {});
  }

  getAgletContext(): AgletContext {
    return this.#stub.context;
  }

  getAgletID(): AgletID {
    return new AgletID(this.#stub.facts.id);
  }

  getAgletInfo(): AgletInfo {
    return new AgletInfo(this.#stub.facts);
  }

  getCodeBase(): string {
    return this.getAgletInfo().getCodeBase();
  }

  getProxy(): AgletProxy {
    return AgletProxy.of(this.#stub.facts, this.#stub.link, 'host');
  }

  /** It acts as this aglet, even in code that another aglet of the realm has resumed. */
  get #self(): AgletProxy {
    return new AgletProxy(this.#stub.facts, this.#stub.link);
  }

  getText(): string {
    return this.#text;
  }

  /** Set the status line that `aglets list` shows. It does not travel. */
  setText(text: string): void {
    if (String(text) === this.#text) return;
    this.#text = String(text);
    this.#stub.link.ask('setText', { text: this.#text });
  }

  getProtections(): Protections {
    return new Protections(this.#stub.link.ask('getProtections', {}).map(protectionFrom));
  }

  setProtections(protections: Protections): void {
    this.#stub.link.ask('setProtections', { protections: protections.elements().map(({ record }) => record) });
  }

  /** Get this context's multicasts of that kind, until the aglet leaves. */
  subscribeMessage(kind: string): void {
    this.#stub.link.ask('setSubscribed', { kind, subscribed: true });
  }

  /** True if it was subscribed. */
  unsubscribeMessage(kind: string): boolean {
    return this.#stub.link.ask('setSubscribed', { kind, subscribed: false });
  }

  unsubscribeAllMessages(): void {
    this.#stub.link.ask('setSubscribed', { kind: null, subscribed: false });
  }

  getMessageManager(): MessageManager {
    return new MessageManager(this.#stub.link, this.#stub.facts.id);
  }

  waitMessage(timeout = 0): Promise<void> {
    return this.getMessageManager().waitMessage(timeout);
  }

  /**
   * Wait, within this turn, for the oldest message that fits the template, which may be in the mailbox already.
   * Resolves to null after `timeout` milliseconds (0: no limit). Other messages and alarms stay queued until the turn
   * ends. The message does not reach `handleMessage`; answer it in this turn, or its sender gets null.
   */
  receiveMessage(template: MessageTemplate = {}, timeout = 60_000): Promise<Message | null> {
    return this.#stub.receive(template, timeout);
  }

  notifyMessage(): Promise<void> {
    return this.getMessageManager().notifyMessage();
  }

  notifyAllMessages(): Promise<void> {
    return this.getMessageManager().notifyAllMessages();
  }

  exitMonitor(): void {
    this.getMessageManager().exitMonitor();
  }

  /**
   * Listeners travel, so each must be an instance of a registered class. Each is called once, after the aglet's own
   * method. The aglet listens to itself from the start, and stops if it removes itself.
   */
  addCloneListener(listener: CloneListener): void {
    addListener(this.#stub, this, 'clone', listener);
  }

  removeCloneListener(listener: CloneListener): void {
    removeListener(this.#stub, this, 'clone', listener);
  }

  addMobilityListener(listener: MobilityListener): void {
    addListener(this.#stub, this, 'mobility', listener);
  }

  removeMobilityListener(listener: MobilityListener): void {
    removeListener(this.#stub, this, 'mobility', listener);
  }

  addPersistencyListener(listener: PersistencyListener): void {
    addListener(this.#stub, this, 'persistency', listener);
  }

  removePersistencyListener(listener: PersistencyListener): void {
    removeListener(this.#stub, this, 'persistency', listener);
  }

  /** Every clone, mobility and persistency event comes through here, and goes on to the hook for its class. */
  dispatchEvent(event: AgletEvent): Callback {
    if (event instanceof MobilityEvent) return this.processMobilityEvent(event);
    if (event instanceof PersistencyEvent) return this.processPersistencyEvent(event);
    if (event instanceof CloneEvent) return this.processCloneEvent(event);
  }

  /** Calls the aglet's own method, then its listeners. An override must await or return `super`'s result. */
  protected processCloneEvent(event: CloneEvent): Callback {
    return tellInTurn(listenersToTell(this.#stub, this, 'clone'), event);
  }

  protected processMobilityEvent(event: MobilityEvent): Callback {
    return tellInTurn(listenersToTell(this.#stub, this, 'mobility'), event);
  }

  protected processPersistencyEvent(event: PersistencyEvent): Callback {
    return tellInTurn(listenersToTell(this.#stub, this, 'persistency'), event);
  }
}
