import { AgletID } from './aglet-id.ts';
import { AgletInfo } from './aglet-info.ts';
import { registerBuiltInClass } from './class-registry.ts';
import { IllegalArgumentException, IllegalStateException, InvalidAgletException } from './exceptions.ts';
import { FutureReply } from './future-reply.ts';
import type {
  AgletDescription,
  AgletRef,
  AgletRequest,
  HostLink,
  PortRef,
  RequestResult,
  SenderRecord,
} from './host-link.ts';
import { answerMessage, Message, type Sender, serializeMessage, toMessage } from './message.ts';
import type { ArgumentOf, ReplyOf, TypedProxy } from './protocol.ts';
import { RecentMap } from './recent-map.ts';
import { deserialize } from './serialization.ts';
import { restoreThrown } from './thrown-values.ts';
import type { Destination } from './ticket.ts';
import { WeakValues } from './weak-values.ts';
import { checkedRef, copyOfRef, isSameRef, type Source, type Whereabouts, withNews } from './whereabouts.ts';

/** Bits for `isState` and `getAgletProxies`. */
export const ACTIVE = 1;
export const INACTIVE = 2;

export function matchesMask(state: AgletDescription['state'], mask: number): boolean {
  return (mask & (state === 'active' ? ACTIVE : INACTIVE)) !== 0;
}

/** Bundling checks no types, so the argument in `sendMessage('add', 2)` would be dropped without a word. */
function strayArgument(): Error {
  return new IllegalArgumentException("An argument goes inside the message, as in new Message('add', 2).");
}

function replyIn<Reply>({ reply }: RequestResult, link: HostLink): Reply {
  return (reply === undefined ? null : deserialize(reply, { link })) as Reply;
}

/** By the server whose operator holds them. Each server acts with its own key, so a program has a set for each. */
const proxies = new WeakMap<object, WeakValues<AgletProxy>>();
const held = new WeakMap<object, RecentMap<string, AgletProxy>>();
const MAX_HELD = 1000;
const serversOf = new WeakMap<HostLink, object>();
let runningAglet: (() => HostLink) | undefined;

/** For a realm: its aglets share their proxies, and each call is made as the aglet whose code is running. @internal */
export function shareProxiesInRealm(running: () => HostLink): void {
  runningAglet = running;
}

/** For a program: all links to one server give the same proxies. @internal */
export function shareProxiesOnServer(link: HostLink, server: object): void {
  serversOf.set(link, server);
}

/** For runs that a seed must repeat: which addresses are still known then does not depend on the garbage collector. @internal */
export function holdRecentProxies(link: HostLink): void {
  if (!held.has(holderOf(link))) held.set(holderOf(link), new RecentMap(MAX_HELD));
}

/** Another server may have named the address, so it counts for no more than one in a value. @internal */
export function senderFrom(record: SenderRecord | undefined, link: HostLink): Sender | null {
  return record
    ? { proxy: record.aglet ? AgletProxy.of(record.aglet, link, 'value') : null, owner: record.owner }
    : null;
}

function holderOf(link: HostLink): object {
  return runningAglet ?? serversOf.get(link) ?? link;
}

/**
 * A handle on an aglet, which follows it from host to host. It can be kept in state and sent in messages.
 * However it is got, one aglet has one proxy, so `===`, `Map` and `Set` work.
 */
export class AgletProxy {
  private ref: Whereabouts;
  #source: Source;
  /** Without one, it uses the link of the aglet that is running. */
  #link?: HostLink;

  /** A proxy apart from the shared one. @internal */
  constructor(ref: AgletRef, link?: HostLink, source: Source = 'host') {
    this.ref = copyOfRef(ref);
    this.#source = source;
    this.#link = link;
    // A field that one holder added would show to all, and would not travel.
    Object.preventExtensions(this);
  }

  /** The one proxy for this aglet, brought up to date. @internal */
  static of(ref: AgletRef, link: HostLink, source: Source): AgletProxy {
    const holder = holderOf(link);
    const known = proxies.get(holder) ?? new WeakValues();
    proxies.set(holder, known);
    let proxy = known.get(ref.id);
    if (proxy) proxy.#learn(ref, source);
    else {
      proxy = new AgletProxy(ref, undefined, source);
      known.set(ref.id, proxy);
    }
    held.get(holder)?.set(ref.id, proxy);
    // Of a server's contexts, `isRemote` then speaks of the one that last had the aglet.
    if (!runningAglet && (source === 'host' || !proxy.#link)) proxy.#link = link;
    return proxy;
  }

  static {
    registerBuiltInClass<AgletProxy>(AgletProxy, 'AgletProxy', {
      fieldsOf: ({ ref }) => ({ ref: { ...ref, ...(ref.fallback && { fallback: copyOfRef(ref.fallback) }) } }),
      instanceFor({ ref }, link) {
        const first = checkedRef(ref);
        const proxy = link ? AgletProxy.of(first, link, 'value') : new AgletProxy(first, undefined, 'value');
        const { fallback } = ref as Whereabouts;
        if (fallback) proxy.#learn({ ...checkedRef(fallback), id: first.id }, 'value');
        return proxy;
      },
    });
  }

  /**
   * Send a message and wait for the reply, by default for up to a minute. Rejects with `NotHandledException`,
   * `MessageException`, `InvalidAgletException`, `CallCycleException` or `LimitExceededException`.
   */
  sendMessage<Reply = unknown>(message: Message | string, options?: { timeout?: number }): Promise<Reply> {
    if (options === undefined) return this.send(message, Message.SYNCHRONOUS);
    const isOptions = typeof options === 'object' && options && Object.keys(options).every((key) => key === 'timeout');
    return isOptions ? this.send(message, Message.SYNCHRONOUS, options.timeout) : Promise.reject(strayArgument());
  }

  /** Send a message and collect the reply later, within an hour. */
  sendFutureMessage<Reply = unknown>(message: Message | string, ...stray: []): FutureReply<Reply> {
    if (stray.length > 0) throw strayArgument();
    const send = (): Promise<Reply> => this.send(message, Message.FUTURE);
    const [reply, noteWait] = (this.#link ?? runningAglet?.())?.inBackground?.(send) ?? [send()];
    return new FutureReply(reply, noteWait);
  }

  sendAsyncMessage<Reply = unknown>(message: Message | string, ...stray: []): FutureReply<Reply> {
    return this.sendFutureMessage(message, ...stray);
  }

  /** Resolves once the message is in the receiver's mailbox. */
  async sendOnewayMessage(message: Message | string, ...stray: []): Promise<void> {
    if (stray.length > 0) throw strayArgument();
    await this.send(message, Message.ONEWAY);
  }

  /** This same proxy, typed for an aglet that speaks that protocol. It is the caller's claim; nothing checks it. */
  as<Protocol>(): TypedProxy<Protocol> {
    return this as never;
  }

  /** `sendMessage` for a `TypedProxy`: a wrong kind, argument or use of the reply is a type error. */
  async ask<Protocol, Kind extends keyof Protocol & string>(
    this: TypedProxy<Protocol>,
    kind: Kind,
    ...arg: ArgumentOf<Protocol[Kind]>
  ): Promise<ReplyOf<Protocol[Kind]>> {
    return this.sendMessage(new Message(kind, arg[0]));
  }

  /** `sendOnewayMessage` for a `TypedProxy`. */
  async tell<Protocol, Kind extends keyof Protocol & string>(
    this: TypedProxy<Protocol>,
    kind: Kind,
    ...arg: ArgumentOf<Protocol[Kind]>
  ): Promise<void> {
    await this.sendOnewayMessage(new Message(kind, arg[0]));
  }

  /** Pass on a message that you received. This aglet's answer goes to the first sender. */
  delegateMessage(message: Message): void {
    answerMessage(message, { delegate: this.ref, ...serializeMessage(message) });
  }

  /** Resolves to this proxy once the aglet has moved. */
  async dispatch(destination: Destination): Promise<AgletProxy> {
    await this.request({ op: 'dispatch', destination: String(destination) });
    return this;
  }

  /** For `ObjectPort.postAglet`. @internal */
  async postTo(port: PortRef): Promise<void> {
    await this.request({ op: 'post', ...port });
  }

  /** Resolves to the copy, which lives beside the original. */
  async clone(): Promise<AgletProxy> {
    const link = this.link();
    const { copy } = await this.request({ op: 'clone' });
    // Another server may have named it.
    return AgletProxy.of(copy as AgletRef, link, 'value');
  }

  /** Store the aglet for `duration` milliseconds; with 0, until it is activated. */
  async deactivate(duration = 0): Promise<void> {
    await this.request({ op: 'deactivate', duration });
  }

  /** Like `deactivate`, but it stays in memory and only `run` is called when it resumes. */
  async suspend(duration = 0): Promise<void> {
    await this.request({ op: 'suspend', duration });
  }

  async activate(): Promise<void> {
    await this.request({ op: 'activate' });
  }

  async dispose(): Promise<void> {
    await this.request({ op: 'dispose' });
  }

  getAgletID(): AgletID {
    return new AgletID(this.ref.id);
  }

  /** Where the aglet was last heard of. */
  getAddress(): string {
    const { address, hop, fallback } = this.ref;
    return fallback && fallback.hop > hop ? fallback.address : address;
  }

  async getAgletInfo(): Promise<AgletInfo> {
    return new AgletInfo(await this.describe());
  }

  async getAgletClassName(): Promise<string> {
    return (await this.describe()).className;
  }

  /** Whether the aglet is alive and can be reached. */
  isValid(): Promise<boolean> {
    return this.isState(ACTIVE | INACTIVE);
  }

  isActive(): Promise<boolean> {
    return this.isState(ACTIVE);
  }

  async isState(mask: number): Promise<boolean> {
    try {
      return matchesMask((await this.describe()).state, mask);
    } catch (error) {
      if (error instanceof InvalidAgletException) return false;
      throw error;
    }
  }

  /** Whether the aglet is anywhere but in the holder's own context. */
  isRemote(): boolean {
    return this.link().ask('listAglets', { id: this.ref.id }).length === 0;
  }

  equals(other: unknown): boolean {
    return other instanceof AgletProxy && other.ref.id === this.ref.id;
  }

  toString(): string {
    return `${this.getAddress()}#${this.ref.id}`;
  }

  toJSON(): { id: string; address: string } {
    return { id: this.ref.id, address: this.getAddress() };
  }

  private send<Reply>(message: Message | string, type: number, timeout?: number): Promise<Reply> {
    try {
      const { kind, arg } = serializeMessage(toMessage(message));
      return this.request({ op: 'message', kind, arg, type, timeout }, replyIn<Reply>);
    } catch (error) {
      return Promise.reject(error);
    }
  }

  private async describe(): Promise<AgletDescription> {
    return (await this.request({ op: 'describe' })).description as AgletDescription;
  }

  /** The call leaves the aglet's realm. contexts/runtime/core/host-calls/requests.ts answers it. */
  private request<Value = RequestResult>(
    request: AgletRequest,
    read?: (result: RequestResult, link: HostLink) => Value,
  ): Promise<Value> {
    const link = this.link();
    const value = (result: RequestResult): Value => {
      // It has been found, so there is nothing to fall back on.
      if (this.ref.fallback) this.ref = copyOfRef(this.ref);
      this.#learn(result.ref, 'host');
      return read ? read(result, link) : (result as Value);
    };
    const failed = (error: unknown): void => {
      // An address that the program only guessed must not stand in the way of the one that it displaced.
      if (this.#source === 'program' && this.ref.fallback) [this.ref, this.#source] = [this.ref.fallback, 'value'];
      restoreThrown(error, link);
    };
    const args = { target: this.ref, request };
    if (link.callAndRead) return link.callAndRead('request', args, { value, failed });
    return link.call('request', args).then(value, (error) => {
      failed(error);
      throw error;
    });
  }

  #learn(news: AgletRef, source: Source): void {
    if (source === this.#source && isSameRef(this.ref, news)) return;
    const [ref, from] = withNews(this.ref, this.#source, news, source);
    // Left alone, it does not count as a change to its holders' state.
    if (!isSameRef(this.ref, ref)) this.ref = ref;
    this.#source = from;
  }

  private link(): HostLink {
    const link = this.#link ?? runningAglet?.();
    if (!link) throw new IllegalStateException('This proxy belongs to no context. Get one from getAgletProxy.');
    return link;
  }
}
