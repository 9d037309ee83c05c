import { AgletID } from './aglet-id.ts';
import { ACTIVE, AgletProxy, INACTIVE, matchesMask } from './aglet-proxy.ts';
import { checkedListener } from './aglet-stub.ts';
import { type AnyClass, registeredNameOf } from './class-registry.ts';
import { ContextEvent, type ContextListener, tellListener } from './context-events.ts';
import { messageOf } from './error-record.ts';
import { IllegalArgumentException } from './exceptions.ts';
import { ReplySet } from './future-reply.ts';
import { type AgletRef, type ContextEventRecord, type HostLink, serviceLink } from './host-link.ts';
import type { Message } from './message.ts';
import { Printable } from './printable.ts';
import type { ProxyOf } from './protocol.ts';
import { deserialize, serialize } from './serialization.ts';
import type { Compressed, CompressionCalls } from './services/compressed.ts';
import { Directory } from './services/directory.ts';
import type { Host, HostListQueries } from './services/hosts.ts';
import { linkedService } from './services/linked-service.ts';
import { linkedSite, type SiteQueries } from './services/linked-site.ts';
import { ObjectPort } from './services/object-port.ts';
import type { Site } from './services/site.ts';
import { AgletStorage } from './services/storage.ts';
import { type Destination, Ticket } from './ticket.ts';
import type { Source } from './whereabouts.ts';

const listenersOf = new WeakMap<AgletContext, Set<ContextListener>>();

/** The place where an aglet is now, and its only way to the world. It stops working once the aglet has left. */
export class AgletContext extends Printable {
  readonly #link: HostLink;
  readonly #url: string;
  readonly #keeper?: () => object | undefined;
  readonly #listeners = new Set<ContextListener>();

  /** `keeper` gives the aglet whose context it is. A program's has none. @internal */
  constructor(link: HostLink, hostingURL: string, keeper?: () => object | undefined) {
    super();
    this.#link = link;
    this.#url = hostingURL;
    this.#keeper = keeper;
    listenersOf.set(this, this.#listeners);
  }

  /** `atp://host:port/name` */
  getHostingURL(): string {
    return this.#url;
  }

  /** Empty for a server's default context. */
  getName(): string {
    return new Ticket(this.#url).getFile();
  }

  /**
   * The hosts that the aglet may go to, this one among them and its home first: those of `aglets run` or a test, or
   * the members of its owner's class. Any of them may be down. In those three, the property `hosts` has their addresses alone.
   */
  getHosts(): Host[] {
    return serviceLink<object, HostListQueries>(this.#link).ask('listHosts', {});
  }

  /**
   * Create an aglet here. Resolves once it is stored, without waiting for `onCreation`.
   *
   * @param codeBase Null for the caller's own code. A program that embeds a server gives a file's path.
   * @param type A class that the code exports or registers, or its name; null for the default export.
   */
  async createAglet<Class extends AnyClass | string | null = null>(
    codeBase: string | null,
    type?: Class,
    init?: unknown,
  ): Promise<ProxyOf<Class>> {
    return this.#create(undefined, codeBase, type ?? null, init) as Promise<ProxyOf<Class>>;
  }

  /**
   * Like `createAglet`, but it starts its life in another context. It rejects if that host is silent for 10 s, and 1 s
   * more for each 50 KB of code and `init`. If it rejects, or this host crashes first, the aglet is disposed of. One that
   * has arrived even so runs until its host answers again.
   */
  async createAgletAt<Class extends AnyClass | string | null = null>(
    address: Destination,
    codeBase: string | null,
    type?: Class,
    init?: unknown,
  ): Promise<ProxyOf<Class>> {
    return this.#create(String(address), codeBase, type ?? null, init) as Promise<ProxyOf<Class>>;
  }

  /** Bring an aglet here from that context, or from wherever it has gone on to. */
  async retractAglet(place: Destination, aglet?: AgletID | string): Promise<AgletProxy> {
    // Without an ID, the address ends in `#id`, as a proxy's text does.
    const [address = '', fragment = ''] = String(place).split('#');
    const id = aglet ?? fragment;
    return this.#proxy(await this.#link.call('retractAglet', { address, id: idText(id) }));
  }

  /**
   * Give an aglet the code in that file, wherever it is, as `aglets upgrade` does. This is for a program or a test on
   * a server of the aglet's owner: no aglet may do it.
   */
  async upgradeAglet(aglet: AgletProxy, codeBase: string): Promise<void> {
    await this.#link.call('upgradeAglet', { id: String(aglet.getAgletID()), codeBase, at: aglet.getAddress() });
  }

  /** The aglet with this ID in this context, or null. */
  getAgletProxy(id: AgletID | string): AgletProxy | null;
  /** A handle on an aglet elsewhere. Nothing is checked until it is used. */
  getAgletProxy(address: Destination, id: AgletID | string): AgletProxy;
  getAgletProxy(first: Destination | AgletID, id?: AgletID | string): AgletProxy | null {
    if (id !== undefined)
      return this.#proxy({ id: idText(id), address: String(first), home: String(first), hop: 0 }, 'program');
    const [found] = this.#link.ask('listAglets', { id: idText(String(first)) });
    return found ? this.#proxy(found) : null;
  }

  /** The aglets in this context. `mask` is `Aglet.ACTIVE`, `Aglet.INACTIVE` or both. */
  getAgletProxies(mask: number = ACTIVE | INACTIVE): AgletProxy[] {
    const residents = this.#link.ask('listAglets', {});
    return residents.filter(({ state }) => matchesMask(state, mask)).map((ref) => this.#proxy(ref));
  }

  /** The aglets in another context. */
  async getAgletProxiesAt(address: Destination): Promise<AgletProxy[]> {
    const refs = await this.#link.call('listAgletsAt', { address: String(address) });
    // That server could name any aglet.
    return refs.map((ref) => this.#proxy(ref, 'value'));
  }

  /** Send to every aglet here that has subscribed to the message's kind. */
  multicastMessage<Reply = unknown>(message: Message): ReplySet<Reply> {
    const replies = new ReplySet<Reply>();
    for (const ref of this.#link.ask('listSubscribers', { kind: message.getKind() })) {
      replies.addFutureReply(this.#proxy(ref).sendFutureMessage(message));
    }
    return replies;
  }

  /** A copy of a value that the host's operator or an aglet here has set. */
  getProperty<Value = unknown>(key: string): Value | null;
  getProperty<Value>(key: string, fallback: Value): Value;
  getProperty(key: string, fallback: unknown = null): unknown {
    const value = this.#link.ask('getProperty', { key });
    return value === null ? fallback : deserialize(value, { link: this.#link });
  }

  /** Null removes it. Only the owner who set a property may change it. */
  setProperty(key: string, value: unknown): void {
    this.#link.ask('setProperty', { key, value: value === null || value === undefined ? null : serialize(value) });
  }

  /** Context listeners stay behind when the aglet leaves. */
  addContextListener(listener: ContextListener): void {
    this.#listeners.add(checkedListener(listener));
    this.#link.ask('listenToContext', { listening: true });
  }

  removeContextListener(listener: ContextListener): void {
    this.#listeners.delete(listener);
    this.#link.ask('listenToContext', { listening: this.#listeners.size > 0 });
  }

  /** Get a one-way message of this kind after `delay` milliseconds. Unlike `setTimeout`, it is stored and travels. */
  setAlarm(kind: string, delay: number): void {
    this.#link.ask('setAlarm', { kind, delay: Number(delay) });
  }

  /**
   * Get a one-way message of this kind on a cron schedule, such as `0 3 * * *` or `CRON_TZ=Europe/Berlin 0 3 * * *`.
   * It is stored and travels, and keeps its time zone: by default that of the host where it was set.
   *
   * With six fields, seconds come first. `L` is the last day, and `W` the nearest weekday. If it gives both a date and a
   * weekday, either will do, so write `mon#1` for the first Monday. A time that the clocks skip or repeat comes once.
   * If the machine was busy or asleep, the message comes late, once. Times that pass while the aglet is inactive are
   * left out.
   */
  setSchedule(kind: string, cron: string): void {
    this.#link.ask('setAlarm', { kind, cron: String(cron) });
  }

  /** Cancel the alarm or schedule of this kind. */
  cancelAlarm(kind: string): void {
    this.#link.ask('setAlarm', { kind });
  }

  /** Where aglets offer services and find each other, here and on other hosts. */
  getDirectory(): Directory {
    return new Directory(this.#link, this.#url, this.#keeper);
  }

  getStorage<Value = unknown>(name: string): AgletStorage<Value> {
    return new AgletStorage(this.#link, name);
  }

  /** The object port of this name on the server at `address`, by default this one. */
  getPort<Value = unknown>(name: string, address: Destination = this.#url): ObjectPort<Value> {
    return new ObjectPort(this.#link, name, String(address));
  }

  /** The object port of this name, wherever this server's repositories say that it lives. */
  findPort<Value = unknown>(name: string): ObjectPort<Value> {
    return new ObjectPort(this.#link, name, '');
  }

  /** The web sites on this host that the aglet may read. */
  getSites(): Site[] {
    return serviceLink<object, SiteQueries>(this.#link)
      .ask('listSites', {})
      .map((url) => this.getSite(url));
  }

  /** Its methods reject with `SecurityException` unless it is one of `getSites()`, or one page of such a site. */
  getSite(url: string): Site {
    return linkedSite(this.#link, url);
  }

  /**
   * A service that the host offers by name to aglets of its own, such as an indexer's `web`. Arguments and results are
   * copied. For any other aglet, its methods reject with `SecurityException`.
   */
  getService<Service extends object>(name: string): Service {
    return linkedService(this.#link, name);
  }

  /** Have the host compress a value that could travel, of up to 1 MB, so that it is light to carry. */
  async compress<Value>(value: Value): Promise<Compressed<Value>> {
    return serviceLink<CompressionCalls>(this.#link).call('compress', { value: serialize(value) });
  }

  /** The value again, on any host. */
  async decompress<Value>({ base64 }: Compressed<Value>): Promise<Value> {
    return deserialize(await serviceLink<CompressionCalls>(this.#link).call('decompress', { base64 }), {
      link: this.#link,
    });
  }

  override toJSON(): object {
    return { hostingURL: this.#url };
  }

  async #create(
    at: string | undefined,
    codeBase: string | null,
    type: AnyClass | string | null,
    init: unknown,
  ): Promise<AgletProxy> {
    const className = classNameIn(codeBase, type);
    const serialized = serialize(init, { describe: (path) => `init${path}` });
    return this.#proxy(await this.#link.call('createAglet', { codeBase, className, init: serialized, at }));
  }

  #proxy(ref: AgletRef, source: Source = 'host'): AgletProxy {
    return AgletProxy.of(ref, this.#link, source);
  }
}

/** For hosts: pass an event to a context's listeners, in the order in which they were added. */
export async function announce(context: AgletContext, link: HostLink, record: ContextEventRecord): Promise<void> {
  const proxy = (ref?: AgletRef): AgletProxy | null => (ref ? AgletProxy.of(ref, link, 'host') : null);
  const event = new ContextEvent(
    record.type,
    context,
    proxy(record.aglet),
    proxy(record.parent) ?? record.text ?? null,
  );
  const told = [...(listenersOf.get(context) ?? [])].map(async (listener) => tellListener(listener, event));
  const errors = (await Promise.allSettled(told)).flatMap((each) => ('reason' in each ? [each.reason] : []));
  if (errors.length > 1) throw new AggregateError(errors, errors.map(messageOf).join('; '));
  if (errors.length > 0) throw errors[0];
}

/** The name by which every host will find the class in that code. Null stands for the default export. */
function classNameIn(codeBase: string | null, type: AnyClass | string | null): string | null {
  const isCode = codeBase === null || typeof codeBase === 'string';
  if (!isCode || (type !== null && typeof type !== 'function' && typeof type !== 'string')) {
    throw new IllegalArgumentException(
      'Give the code, the class and the initial value, in that order: createAglet(null, Class, init) in an aglet, ' +
        "and createAglet('file.ts', null, init) in a program.",
    );
  }
  if (typeof type !== 'function') return type;
  const registered = registeredNameOf(type.prototype);
  if (registered) return registered;
  // A program's class only lends its name to one in the file.
  if (codeBase !== null && !codeBase.startsWith('bundle:') && type.name) return type.name;
  // Registering it now would last only as long as this realm: the aglet could neither move nor outlive a restart.
  throw new IllegalArgumentException(
    `No host could find the class ${type.name || 'that was given'}. Export it from the aglet's main file.`,
  );
}

function idText(id: AgletID | string): string {
  return new AgletID(String(id)).toString();
}
