import { parseAtpAddress } from '../../../../atp/addresses/address.ts';
import { keyIn } from '../../../../atp/addresses/key-address.ts';
import { AtpError } from '../../../../atp/error.ts';
import type { ConnectOptions, Link, Transport } from '../../../../atp/transport.ts';
import { type Clock, within } from '../../../common/time/clock.ts';
import { deferred } from '../../../common/time/deferred.ts';
import type { Limits } from '../limits.ts';

/** On top of a caller's longest pause between two attempts. */
const DIALLING_MS = 1000;

/**
 * A transport that also reaches servers by their key addresses, over reverse links: links that one of the two keeps
 * open.
 */
export class KeyTransport implements Transport {
  readonly #transport: Transport;
  readonly #clock: Clock;
  /** Until then, a server that has no reverse link may merely not have noticed that this one has started. */
  readonly #settledAt: number;
  /** For each id, a reverse link to each of its servers, newest first. */
  readonly #links = new Map<string, Link[]>();
  /** For each address that this server keeps a reverse link to: the id that it last met there. */
  readonly #dialled = new Map<string, string>();
  readonly #listeners = new Set<(key: string) => void>();

  constructor(transport: Transport, clock: Clock, { longestRetryMs }: Limits) {
    this.#transport = transport;
    this.#clock = clock;
    this.#settledAt = clock.now() + longestRetryMs + DIALLING_MS;
  }

  async connect(url: string, options?: ConnectOptions): Promise<Link> {
    const key = keyIn(parseAtpAddress(url).url);
    if (key === undefined) return this.#transport.connect(url, options);
    const link = await this.linkTo(key);
    if (link) return link;
    throw new AtpError(
      'unreachable',
      `The server ${key} is not connected. Check that the one of the two that dials out is running, with --collect-from and the other's address.`,
    );
  }

  async linkTo(key: string): Promise<Link | undefined> {
    const graceMs = this.#settledAt - this.#clock.now();
    if (!this.isConnected(key) && graceMs > 0) {
      const call = deferred();
      const stopListening = this.listen((caller) => caller === key && call.resolve());
      await within(this.#clock, graceMs, call.promise, () => {}).finally(stopListening);
    }
    return this.#liveLinks(key)[0];
  }

  isConnected(key: string): boolean {
    return this.#liveLinks(key).length > 0;
  }

  /** The addresses at which this server dials the servers with that id, to keep its reverse links open. */
  addressesOf(key: string): string[] {
    return [...this.#dialled].flatMap(([address, met]) => (met === key ? address : []));
  }

  /**
   * The handshake has proved whose link it is, so no server can take another's reverse link. Its newest replaces its
   * last.
   */
  addLink(link: Link, dialledAt?: string): void {
    const { owner: key, storeId } = link.peer;
    if (dialledAt) this.#dialled.set(parseAtpAddress(dialledAt).server, key);
    if (this.#links.get(key)?.includes(link)) return;
    for (const other of this.#links.keys()) if (!this.isConnected(other)) this.#links.delete(other);
    this.#links.set(key, [link, ...this.#liveLinks(key).filter(({ peer }) => peer.storeId !== storeId)]);
    this.announce(key);
  }

  /** Tell the listeners that what failed with that server is worth another try. */
  announce(key: string): void {
    for (const listener of [...this.#listeners]) listener(key);
  }

  /** Returns how to stop listening. */
  listen(listener: (key: string) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  #liveLinks(key: string): Link[] {
    return (this.#links.get(key) ?? []).filter((link) => link.isLikelyAlive !== false);
  }
}
