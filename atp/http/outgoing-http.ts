import { isIP, type Socket } from 'node:net';
import type { Agent, buildConnector, Dispatcher } from 'undici';
import { lookupWith, publicAddressesOf, type Resolver, systemResolver } from '../addresses/private-addresses.ts';
import { type HttpProxy, hostOf, type ProxySettings } from '../connections/proxy-settings.ts';
import { AtpError } from '../error.ts';
import { type Authorities, CONNECT_TIME_LIMIT_MS, Connector } from './connector.ts';
import { type ProxyChoice, ProxyChooser } from './proxy-chooser.ts';
import { isFromProxy, ProxyError, proxyFailure, proxyRefusal, proxyUnreachable } from './proxy-error.ts';

export interface Network {
  /** Default: Node's own authorities. */
  tls?: Authorities;
  /** Default: every connection is direct. */
  proxies?: ProxySettings;
  resolver?: Resolver;
}

export interface OutgoingRequest {
  origin: string;
  /** With the query. It is sent as it is. */
  path: string;
  method: 'GET' | 'HEAD' | 'POST';
  headers: Record<string, string>;
  body?: string | Buffer;
  /** The only time limit on the answer. */
  signal: AbortSignal;
}

/** For all headers of one answer. Chromium stops at the same size. */
export const HEADER_SIZE_LIMIT = 256 * 1024;
/** Past this many sockets, a new one is closed after its answer. */
const MAX_KEPT_SOCKETS = 256;
const HANG_UPS = new Set(['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE']);
const AGENT_OPTIONS: Agent.Options = {
  maxHeaderSize: HEADER_SIZE_LIMIT,
  // Under the 5 s after which many servers hang up.
  keepAliveTimeout: 4000,
  keepAliveMaxTimeout: 4000,
  headersTimeout: 0,
  bodyTimeout: 0,
};

interface Dispatchers {
  toServers: Connector;
  toProxies: Connector;
  direct: Agent;
  /** Asks proxies for `http:` URLs, and for tunnels. */
  proxy: Agent;
  tunnelled: Agent;
}

/** How this server makes HTTP requests, on kept-alive connections. They follow no redirect. */
export class OutgoingHttp {
  readonly #network: Network;
  readonly #resolver: Resolver;
  readonly #chooser: ProxyChooser;
  readonly #isPublicOnly: boolean;
  #dispatchers?: Promise<Dispatchers>;
  #isClosed = false;

  /** With `isPublicOnly`, a request for a private address rejects with the `AtpError` `private-address`. */
  constructor(network: Network = {}, { isPublicOnly = false } = {}) {
    this.#network = network;
    this.#resolver = network.resolver ?? systemResolver;
    this.#chooser = new ProxyChooser(network.proxies, this.#resolver);
    this.#isPublicOnly = isPublicOnly;
  }

  /** Resolves when the head of the answer has come. Read its body, or dump it. A proxy's refusal is a `ProxyError`. */
  request(request: OutgoingRequest): Promise<Dispatcher.ResponseData> {
    const { signal, method } = request;
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      // undici heeds the signal only once it is connected.
      const giveUp = (): void => reject(signal.reason);
      signal.addEventListener('abort', giveUp);
      this.#send(request)
        // A server may close an idle connection just as it is used again.
        .catch((error) => (method !== 'POST' && HANG_UPS.has(error.code) ? this.#send(request) : Promise.reject(error)))
        .then(resolve, reject)
        .finally(() => signal.removeEventListener('abort', giveUp));
    });
  }

  /** Undefined if the URL is fetched directly. */
  proxyFor(url: URL): Promise<ProxyChoice | undefined> {
    return this.#chooser.choose(url);
  }

  /** Requests under way fail, and so do later ones. */
  async close(): Promise<void> {
    this.#isClosed = true;
    if (!this.#dispatchers) return;
    const { direct, proxy, tunnelled, toServers, toProxies } = await this.#dispatchers;
    const closing = [direct, proxy, tunnelled].map((agent) => agent.destroy());
    toServers.close();
    toProxies.close();
    await Promise.all(closing);
  }

  async #send(request: OutgoingRequest): Promise<Dispatcher.ResponseData> {
    const url = new URL(request.origin);
    const choice = await this.proxyFor(url);
    const host = hostOf(url);
    // Node connects to an address without a lookup.
    if (this.#isPublicOnly && (choice?.isPrivate || (isIP(host) && this.#resolver.isPrivate(host))))
      throw new AtpError('private-address', `${host} is a private address.`);
    if (this.#isClosed) throw new Error('the server is stopping');
    this.#dispatchers ??= this.#makeDispatchers();
    const { direct, proxy, tunnelled, toServers } = await this.#dispatchers;
    // Left to itself, undici would hang up after each HEAD.
    const options = { ...request, reset: toServers.openSockets > MAX_KEPT_SOCKETS };
    if (!choice) return direct.request(options);
    if ('fault' in choice.proxy) throw new ProxyError(choice.proxy.fault);
    return url.protocol === 'https:' ? tunnelled.request(options) : forward(request, choice.proxy, proxy);
  }

  async #makeDispatchers(): Promise<Dispatchers> {
    // A server that makes no request is spared the library's memory.
    const { Agent, buildConnector } = await import('undici');
    const resolver = this.#resolver;
    const anywhere = lookupWith((name) => resolver.resolve(name));
    const lookup = this.#isPublicOnly ? lookupWith((name) => publicAddressesOf(name, resolver)) : anywhere;
    const toServers = new Connector(buildConnector, this.#network.tls, lookup);
    const toProxies = new Connector(buildConnector, this.#network.tls, anywhere);
    const agentWith = (connect: buildConnector.connector): Agent => new Agent({ ...AGENT_OPTIONS, connect });
    // The proxy's certificate is for its own name, and not for the one in the Host header.
    const proxy = agentWith((options, done) => toProxies.connect({ ...options, servername: undefined }, done));
    const tunnelled = agentWith((options, done) => {
      const url = new URL(`https://${options.host}`);
      openTunnel(url, this.#network.proxies?.proxyFor(url) as HttpProxy, proxy)
        .then((httpSocket) => toServers.connect({ ...options, httpSocket }, done))
        .catch((error) => done(error, null));
    });
    return { toServers, toProxies, direct: agentWith(toServers.connect), proxy, tunnelled };
  }
}

/** Proxies commonly allow tunnels to port 443 alone, so a plain request is handed over whole (RFC 9112, 3.2.2). */
async function forward(request: OutgoingRequest, proxy: HttpProxy, agent: Agent): Promise<Dispatcher.ResponseData> {
  const { origin, host } = new URL(request.origin);
  // A copy from the proxy's cache would hide a change.
  const headers = { host, 'cache-control': 'no-cache', ...request.headers, ...proxy.headers };
  const response = await agent
    .request({ ...request, origin: proxy.origin, path: origin + request.path, headers })
    .catch((error) => {
      const isAboutAnswer = HANG_UPS.has(error.code) || error.code === 'UND_ERR_HEADERS_OVERFLOW';
      throw isAboutAnswer ? error : proxyUnreachable(proxy, error);
    });
  if (!isFromProxy(response)) return response;
  await response.body.dump();
  throw proxyRefusal(proxy, response.statusCode, host);
}

async function openTunnel({ hostname, port }: URL, proxy: HttpProxy, agent: Agent): Promise<Socket> {
  const target = `${hostname}:${port || 443}`;
  const signal = AbortSignal.timeout(CONNECT_TIME_LIMIT_MS);
  const { statusCode, socket } = await agent
    .connect({ origin: proxy.origin, path: target, headers: { host: target, ...proxy.headers }, signal })
    .catch((error) => {
      throw signal.aborted ? proxyFailure(proxy, `did not connect to ${target}`) : proxyUnreachable(proxy, error);
    });
  if (statusCode >= 200 && statusCode < 300) return socket as Socket;
  socket.on('error', () => {}).destroy();
  throw proxyRefusal(proxy, statusCode, target);
}
