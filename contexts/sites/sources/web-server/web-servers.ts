import { setMaxListeners } from 'node:events';
import { isPrivateHost, systemResolver } from '../../../../atp/addresses/private-addresses.ts';
import { hostOf } from '../../../../atp/connections/proxy-settings.ts';
import { type Network, OutgoingHttp } from '../../../../atp/http/outgoing-http.ts';
import { hasMadeUpName } from '../../../common/site-url.ts';
import type { Clock } from '../../../common/time/clock.ts';
import type { ServerLocation } from '../server-address.ts';
import { WebServerClient } from './client.ts';
import { type Clients, LocalChannel } from './local-channel.ts';

/** A host's ways to the web servers of its sites. Sites behind one server share its connections. */
export class WebServers implements Clients {
  readonly clock: Clock;
  readonly own: WebServerClient;
  readonly #others: Record<'anywhere' | 'publicOnly', WebServerClient>;
  readonly #network: Network;
  readonly #closing = new AbortController();

  constructor(clock: Clock, network: Network, timeLimitMs: number) {
    this.clock = clock;
    this.#network = network;
    setMaxListeners(0, this.closing);
    this.own = new WebServerClient(new OutgoingHttp({ ...network, proxies: undefined }), timeLimitMs);
    this.#others = {
      anywhere: new WebServerClient(new OutgoingHttp(network), timeLimitMs),
      publicOnly: new WebServerClient(new OutgoingHttp(network, { isPublicOnly: true }), timeLimitMs),
    };
  }

  get closing(): AbortSignal {
    return this.#closing.signal;
  }

  channelTo({ url, start }: ServerLocation): LocalChannel {
    return new LocalChannel(url, start, this);
  }

  /** Only what is on a private address may lead to another. */
  async ledBy(urls: string[]): Promise<WebServerClient> {
    const arePrivate = await Promise.all(urls.map((url) => this.#isPrivate(url)));
    return this.#others[arePrivate.every(Boolean) ? 'anywhere' : 'publicOnly'];
  }

  /** Fails the requests that are under way, and all later ones. */
  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.own, ...Object.values(this.#others)].map((client) => client.close()));
  }

  async #isPrivate(url: string): Promise<boolean> {
    const { resolver = systemResolver } = this.#network;
    return !hasMadeUpName(url) && isPrivateHost(hostOf(new URL(url)), resolver);
  }
}
