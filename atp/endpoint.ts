import type { Server as HttpServer } from 'node:http';
import { isIPv6, Socket } from 'node:net';
import { type AtpAddress, parseAtpAddress } from './addresses/address.ts';
import { isLoopback } from './addresses/network.ts';
import { type Resolver, systemResolver } from './addresses/private-addresses.ts';
import { type Connection, Traffic } from './connections/connection.ts';
import { openConnection } from './connections/connector.ts';
import { Crowd } from './connections/crowd.ts';
import { CROWDED, SharedPort } from './connections/shared-port.ts';
import { TlsSettings } from './connections/tls.ts';
import { AtpError, summarize } from './error.ts';
import { AtpStatus } from './frames/status.ts';
import { type TappedFrame, tapFor } from './frames/tap.ts';
import { refuse, welcome } from './handshake/accept.ts';
import { greet, type Pins } from './handshake/dial.ts';
import type { Credentials } from './handshake/handshake.ts';
import { Opening } from './handshake/opening.ts';
import type { Session } from './handshake/session.ts';
import { type AtpLimits, DEFAULT_ATP_LIMITS } from './limits.ts';
import { Channel } from './links/channel.ts';
import { AtpLink } from './links/link.ts';
import { MemoryBudget } from './links/memory-budget.ts';
import { answersHello, type Dialled, isReady } from './links/reuse.ts';
import { Workload } from './links/workload.ts';
import type { AtpHandler, ConnectOptions, Link, Transport } from './transport.ts';
import { DialledTunnel } from './tunnel/dialled-tunnel.ts';
import { TunnelGate } from './tunnel/tunnel-gate.ts';

export interface AtpEndpointOptions extends Credentials {
  /** Gets the requests of anybody who has completed a handshake: admission is its business. */
  handler: AtpHandler;
  /** Whether a peer may send only small bodies until the handler has called `welcome` on its link. */
  isWary?: boolean;
  pins: Pins;
  limits?: Partial<AtpLimits>;
  tls?: TlsSettings;
  resolver?: Resolver;
  /** Whether the name of that server must not lead into a private network. */
  isKeptPublic?(server: string): boolean;
  /** Whether many clients share that address, as they do a proxy's, so that it has no limit of its own. Default: loopback. */
  standsForMany?(address: string): boolean;
  /** Hears of every frame, those of handshakes too. */
  onFrame?(frame: TappedFrame): void;
  /** Hears what the operator must know, and no caller of this server's own would be told. */
  warn?(text: string): void;
}

/** A request may wait an hour on a quiet connection; TCP's probes are what notices that the peer has died. */
const KEEP_ALIVE_DELAY_MS = 15_000;
/** A refused server keeps dialling, and anybody can pose as one. */
const WARNING_GAP_MS = 60_000;

/** A server's end of ATP: it dials other servers and, once it listens, is dialled by them. */
export class AtpEndpoint implements Transport {
  /** Give it the HTTP requests of any web server, and ATP can be tunnelled through that. */
  readonly tunnels: TunnelGate;
  readonly traffic = new Traffic();
  readonly #options: AtpEndpointOptions;
  readonly #tls: TlsSettings;
  readonly #limits: AtpLimits;
  readonly #crowd: Crowd;
  readonly #budget: MemoryBudget;
  readonly #workload: Workload;
  readonly #sockets = new Set<Connection>();
  readonly #channels = new WeakMap<Connection, Channel>();
  /** The newest link that we dialled, and any attempt in progress, by server. */
  readonly #links = new Map<string, Dialled>();
  readonly #attempts = new Map<string, Promise<Link>>();
  readonly #ports: SharedPort[] = [];
  #acceptedCount = 0;
  #nextWarningAt = 0;
  #isUnplugged = false;
  #closing: Promise<void> | undefined;

  constructor(options: AtpEndpointOptions) {
    this.#options = options;
    this.#tls = options.tls ?? new TlsSettings();
    this.#limits = { ...DEFAULT_ATP_LIMITS, ...options.limits };
    this.#crowd = new Crowd(this.#limits, options.standsForMany ?? isLoopback);
    this.#budget = new MemoryBudget(this.#limits.maxBufferedBytes);
    this.#workload = new Workload(this.#limits);
    this.tunnels = new TunnelGate(
      this.#limits,
      (tunnel) => void this.#acceptTunnel(tunnel).catch(() => tunnel.destroy()),
    );
  }

  /** Serves ATP, and `http` beside it, on one port; 0 picks a free one. `http` must not listen by itself. */
  async listen({ port, host, http }: { port: number; host: string; http: HttpServer }): Promise<{ port: number }> {
    const shared = new SharedPort({
      http,
      limits: this.#limits,
      crowd: this.#crowd,
      tls: this.#tls,
      onSocket: (socket) => this.#adopt(socket),
      onAtp: (opening) => this.#accept(opening),
    });
    const boundPort = await shared.listen(port, host);
    if (this.#closing) {
      await shared.close();
      throw stopped();
    }
    this.#ports.push(shared);
    return { port: boundPort };
  }

  async connect(url: string, { isRepeatable = false, helloMs }: ConnectOptions = {}): Promise<Link> {
    const address = parseAtpAddress(url);
    if (this.#closing) throw stopped();
    if (this.#isUnplugged) throw unplugged();
    const { server } = address;
    const dialled = this.#links.get(server);
    if (dialled && helloMs === undefined && isReady(dialled, isRepeatable)) return dialled.link;

    let attempt = this.#attempts.get(server);
    if (!attempt) {
      attempt = this.#renew(address, dialled, helloMs).finally(() => this.#attempts.delete(server));
      this.#attempts.set(server, attempt);
    }
    return attempt;
  }

  /** While it is unplugged, every connection ends at once, whoever has dialled it. */
  setUnplugged(isUnplugged: boolean): void {
    this.#isUnplugged = isUnplugged;
    if (isUnplugged) for (const socket of this.#sockets) socket.destroy(unplugged());
  }

  /** Ends every connection now, HTTP ones too. Outstanding requests reject with 'closed'. */
  close(): Promise<void> {
    this.#closing ??= this.#closeEverything();
    return this.#closing;
  }

  async #closeEverything(): Promise<void> {
    this.tunnels.close();
    const ports = this.#ports.map((port) => port.close());
    const sockets = [...this.#sockets].map((socket) => new Promise((resolve) => socket.once('close', resolve)));
    for (const socket of this.#sockets) {
      this.#channels.get(socket)?.flush();
      socket.destroy(stopped());
    }
    await Promise.all([...ports, ...sockets]);
  }

  async #renew(address: AtpAddress, old: Dialled | undefined, helloMs?: number): Promise<Link> {
    // A proxy stays up when the server behind it has gone, so a tunnel must show each time that the server is there.
    // Then a hand-over to a server that is down fails cleanly, and is not left in doubt.
    const isWorthAsking = old && (helloMs !== undefined || old.connection instanceof DialledTunnel);
    if (isWorthAsking && (await answersHello(old, helloMs ?? this.#limits.handshakeMs))) return old.link;
    if (this.#closing) throw stopped();
    return this.#dial(address);
  }

  async #dial(address: AtpAddress): Promise<Link> {
    const { server } = address;
    const { resolver = systemResolver, isKeptPublic, onFrame, pins } = this.#options;
    const settings = { tls: this.#tls, resolver, isPublicOnly: isKeptPublic?.(server) ?? false };
    const socket = openConnection(address, settings, this.#limits);
    this.#adopt(socket);
    const opening = new Opening(socket, this.#limits.handshakeMs);
    opening.tap = onFrame && tapFor(onFrame, server, true);
    const session = await greet(opening, address, this.#options, pins).catch((error: unknown) => {
      throw this.#closing ? stopped() : error;
    });
    const link = this.#establish(opening, session, server);
    this.#links.set(server, { link, connection: socket });
    socket.once('close', () => {
      if (this.#links.get(server)?.link === link) this.#links.delete(server);
    });
    return link;
  }

  async #acceptTunnel(tunnel: Connection): Promise<void> {
    this.#adopt(tunnel);
    const place = this.#crowd.enter(tunnel);
    const opening = new Opening(tunnel, this.#limits.handshakeMs, place.settle);
    return place.isSurplus ? refuse(opening, AtpStatus.SERVICE_UNAVAILABLE, CROWDED) : this.#accept(opening);
  }

  async #accept(opening: Opening): Promise<void> {
    if (this.#acceptedCount >= this.#limits.maxConnections) {
      return refuse(opening, AtpStatus.SERVICE_UNAVAILABLE, 'It has too many connections. Try again later.');
    }
    this.#acceptedCount++;
    opening.socket.once('close', () => this.#acceptedCount--);
    const caller = addressOfCaller(opening.socket);
    opening.tap = this.#options.onFrame && tapFor(this.#options.onFrame, caller, false);
    const session = await welcome(opening, this.#options, (reason) => this.#warnOfRefusal(opening.socket, reason));
    if (session) this.#establish(opening, session, caller);
  }

  #warnOfRefusal({ remoteAddress }: Connection, reason: string): void {
    if (performance.now() < this.#nextWarningAt) return;
    this.#nextWarningAt = performance.now() + WARNING_GAP_MS;
    this.#options.warn?.(`Refused a connection from ${summarize(remoteAddress)}. ${reason}`);
  }

  #establish(opening: Opening, session: Session, server: string): AtpLink {
    opening.finish();
    this.traffic.watch(opening.socket);
    session.push(opening.parser.takeRest());
    const channel = new Channel(opening.socket, session, this.#limits, this.#budget, opening.tap);
    this.#channels.set(opening.socket, channel);
    const { handler, isWary } = this.#options;
    return new AtpLink({
      channel,
      server,
      handler,
      limits: this.#limits,
      workload: this.#workload,
      isWelcome: !isWary,
    });
  }

  #adopt(socket: Connection): void {
    this.#sockets.add(socket);
    socket.once('close', () => this.#sockets.delete(socket));
    // Whoever is using the socket when it closes finds the reason in `socket.errored`.
    socket.on('error', () => {});
    if (socket instanceof Socket) socket.setNoDelay(true).setKeepAlive(true, KEEP_ALIVE_DELAY_MS);
    if (this.#isUnplugged) socket.destroy(unplugged());
  }
}

/** A caller need not listen anywhere, so requests back to it are addressed to the far end of its connection. */
function addressOfCaller({ remoteAddress = 'unknown', remotePort = 0 }: Connection): string {
  return `atp://${isIPv6(remoteAddress) ? `[${remoteAddress}]` : remoteAddress}:${remotePort}`;
}

function unplugged(): AtpError {
  return new AtpError('unreachable', 'This server is cut off from the network.');
}

function stopped(): AtpError {
  return new AtpError('closed', 'This server is stopping.');
}
