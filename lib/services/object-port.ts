import { AgletID } from '../aglet-id.ts';
import { AgletProxy } from '../aglet-proxy.ts';
import { type AgletRef, type HostLink, type PortRef, type Serialized, serviceLink } from '../host-link.ts';
import { Printable } from '../printable.ts';
import { deserialize, serialize } from '../serialization.ts';
import { Parcel } from './parcel.ts';

/** The kind of the message that tells an aglet that posts or aglets are waiting. Its argument is the port's name. */
export const POST_WAITING = 'port:waiting';

/** What `ObjectPort.take` gives. */
export interface Post<Value = unknown> {
  /** A parcel arrives as a `Uint8Array`. */
  value: Value;
  /** All zeros if a server's operator posted it. */
  sender: AgletID;
  /** The public key of the sender's owner. */
  owner: string;
}

/** What `ObjectPort.open` takes. */
export interface PortSettings {
  /** The ids of the other servers that may collect from it, or `anyone` whom this server trusts. */
  collectors?: string[] | 'anyone';
  /** Default: true. */
  takesAglets?: boolean;
  /** How many posts and aglets it holds, and how many bytes. When it is full, senders wait. `null` lifts the bound. */
  maxCount?: number | null;
  maxSize?: number | null;
}

/** What `ObjectPort.collect` gives. */
export interface Collected {
  /** They run in the collector's context now. */
  aglets: AgletProxy[];
  /** How many posts came from another server. `take` gives them. */
  posts: number;
  /** Why something stayed in the port. */
  problems: string[];
}

export interface PortCalls {
  /** What is left out stays as it is. */
  openPort(args: PortSettings & { port: string; senders?: string[] | 'anyone' }): void;
  closePort(args: { port: string }): void;
  post(args: PortRef & { value?: Serialized; parcel?: number }): void;
  countUndelivered(args: PortRef): number;
  collectFromPort(args: PortRef): { aglets: AgletRef[]; posts: number; problems: string[] };
  takePost(args: { port: string }): { sender: string; owner: string; value: Serialized; id?: number } | null;
}

export interface PortQueries {
  /** The aglet has the post with that `id` from `takePost`, so its next checkpoint may remove it from the port. */
  acceptPost(args: { id: number }): void;
}

/**
 * A named, stored queue on some server. Unlike a message, a post survives crashes and outages on both sides,
 * and is taken exactly once, in order. Posting and taking are committed with the aglet's state when the turn ends.
 */
export class ObjectPort<Value = unknown> extends Printable {
  readonly #link: HostLink;
  readonly #ref: PortRef;

  /** @internal */
  constructor(link: HostLink, name: string, address: string) {
    super();
    this.#link = link;
    this.#ref = { port: name, address };
  }

  /** Resolves once this host has the post, whether or not the port's server is up. */
  async post(value: Value | Parcel): Promise<void> {
    const content = value instanceof Parcel ? { parcel: value.handle } : { value: serialize(value) };
    await this.#calls.call('post', { ...this.#ref, ...content });
  }

  /**
   * Post a whole aglet, whether or not the port's server is up. It gets `onDispatching`, and runs again when it is
   * collected, with `onArrival` and `run`. For `this.getProxy()`, on success this never returns.
   */
  postAglet(aglet: AgletProxy): Promise<void> {
    return aglet.postTo(this.#ref);
  }

  /** How many committed posts and aglets of this aglet's owner are still on their way from this host to the port. */
  countUndelivered(): Promise<number> {
    return this.#calls.call('countUndelivered', this.#ref);
  }

  /**
   * Make the port on this server, if need be, and get a `POST_WAITING` message whenever something is waiting.
   * Call it in `run`: the port outlasts a restart, the messages do not. A port that exists keeps what you leave out.
   *
   * @param senders The owners who may post besides your own, or `anyone` whom this server admits.
   */
  open(senders?: string[] | 'anyone', settings: PortSettings = {}): Promise<void> {
    const { collectors, takesAglets, maxCount, maxSize } = settings;
    return this.#calls.call('openPort', { port: this.#ref.port, senders, collectors, takesAglets, maxCount, maxSize });
  }

  /** The port of this name on this server takes no more posts. What is in it can still be taken. */
  close(): Promise<void> {
    return this.#calls.call('closePort', { port: this.#ref.port });
  }

  /** Start the port's aglets here, and bring its posts to this server. Only for aglets of this server's own owner. */
  async collect(): Promise<Collected> {
    const { aglets, ...rest } = await this.#calls.call('collectFromPort', this.#ref);
    return { ...rest, aglets: aglets.map((ref) => AgletProxy.of(ref, this.#link, 'host')) };
  }

  /** The oldest post in the port of this name on this server, or null. */
  async take(): Promise<Post<Value> | null> {
    const post = await this.#calls.call('takePost', { port: this.#ref.port });
    if (!post) return null;
    if (post.id !== undefined) this.#calls.ask('acceptPost', { id: post.id });
    return {
      value: deserialize(post.value, { link: this.#link }),
      sender: new AgletID(post.sender),
      owner: post.owner,
    };
  }

  override toJSON(): object {
    return { ...this.#ref };
  }

  get #calls(): HostLink<PortCalls, PortQueries> {
    return serviceLink(this.#link);
  }
}
