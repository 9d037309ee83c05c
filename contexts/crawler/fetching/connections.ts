import http from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import type { SecureContext } from 'node:tls';
import { lookupWith, publicAddressesOf, type Resolver } from '../../../atp/addresses/private-addresses.ts';
import type { Reach } from './fetcher.ts';

export interface Network {
  resolver: Resolver;
  tls: { readonly dialling: SecureContext };
}

/** Under the 5 s after which many servers hang up. */
const KEEP_ALIVE_MS = 4000;
const MAX_IDLE_SOCKETS = 256;
const HANG_UPS = new Set(['ECONNRESET', 'EPIPE']);

/** The sockets to web sites. Each is opened to an address that was judged for its reach, and is used for no other. */
export class Connections {
  readonly #network: Network;
  readonly #agents = new Map<string, http.Agent>();

  constructor(network: Network) {
    this.#network = network;
  }

  /** Resolves when the head of the answer has come. */
  async send(
    url: URL,
    reach: Reach,
    headers: Record<string, string>,
    signal: AbortSignal,
  ): Promise<http.IncomingMessage> {
    const { resolver, tls } = this.#network;
    const host = hostOf(url);
    // Node connects to an address without a lookup.
    if (reach === 'public' && isIP(host))
      await publicAddressesOf(host, { ...resolver, resolve: async () => [{ address: host, family: isIP(host) }] });
    const isSecure = url.protocol === 'https:';
    const client = isSecure ? https : http;
    const options = {
      agent: this.#agentFor(client, `${url.protocol} ${reach}`),
      lookup: lookupWith((name) => (reach === 'public' ? publicAddressesOf(name, resolver) : resolver.resolve(name))),
      ...(isSecure && { secureContext: tls.dialling }),
      headers,
      signal,
    };
    const attempt = (mayRetry: boolean): Promise<http.IncomingMessage> =>
      new Promise((resolve, reject) => {
        let isAnswered = false;
        const request = client.get(url, options, (response) => {
          isAnswered = true;
          resolve(response);
        });
        request.on('error', (error: NodeJS.ErrnoException) => {
          // A server may close an idle connection just as it is used again.
          if (mayRetry && !isAnswered && request.reusedSocket && HANG_UPS.has(error.code ?? ''))
            resolve(attempt(false));
          else reject(error);
        });
        request.on('close', () => reject(new Error('the connection was closed')));
      });
    return attempt(true);
  }

  close(): void {
    for (const agent of this.#agents.values()) agent.destroy();
  }

  #agentFor(client: typeof http | typeof https, key: string): http.Agent {
    const known = this.#agents.get(key);
    if (known) return known;
    const agent: http.Agent = new client.Agent({ keepAlive: true, timeout: KEEP_ALIVE_MS });
    // Node bounds idle sockets only for each host. The oldest host comes first.
    agent.on('free', () => {
      const idle = Object.values(agent.freeSockets).flatMap((sockets = []) =>
        sockets.filter((each) => !each.destroyed),
      );
      if (idle.length > MAX_IDLE_SOCKETS) idle[0]?.destroy();
    });
    this.#agents.set(key, agent);
    return agent;
  }
}

export function hostOf({ hostname }: URL): string {
  return hostname.replace(/[[\]]/g, '');
}
