import { once } from 'node:events';
import { createServer as createHttpServer, type Server as HttpServer } from 'node:http';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { expect } from 'chai';
import { parseAtpAddress } from '../../atp/addresses/address.ts';
import type { Resolver } from '../../atp/addresses/private-addresses.ts';
import type { TlsSettings } from '../../atp/connections/tls.ts';
import { AtpEndpoint } from '../../atp/endpoint.ts';
import { AtpError, type AtpErrorCode } from '../../atp/error.ts';
import type { Draft } from '../../atp/frames/frame.ts';
import { AtpStatus } from '../../atp/frames/status.ts';
import type { TappedFrame } from '../../atp/frames/tap.ts';
import { greet, type Pins } from '../../atp/handshake/dial.ts';
import { Opening } from '../../atp/handshake/opening.ts';
import { generateKeys, Identity } from '../../atp/identity/identity.ts';
import { type AtpLimits, MAX_BODY_BYTES } from '../../atp/limits.ts';
import type { AtpHandler, AtpRequest, AtpResponse } from '../../atp/transport.ts';
import { freePort } from '../support/free-port.ts';

const cleanups: (() => unknown)[] = [];

/** For `afterEach`: stops whatever the functions below have started. */
export async function stopAll() {
  await Promise.all(cleanups.splice(0).map((cleanup) => cleanup()));
}

export const newIdentity = () => new Identity(generateKeys());
export const text = ({ body }: { body: Uint8Array }) => Buffer.from(body).toString();
export const okay = (body: string | Uint8Array = ''): AtpResponse => ({
  status: AtpStatus.OKAY,
  body: Buffer.from(body),
});
export const message = (body: string | Uint8Array = ''): AtpRequest => ({
  method: 'MESSAGE',
  context: '',
  body: Buffer.from(body),
});

/** A promise, and the function that fulfils it. */
export function gate<T = void>() {
  let open = (_value: T) => {};
  const opened = new Promise<T>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}

export async function failure(promise: Promise<unknown>, code: AtpErrorCode) {
  const error = await promise.then(
    () => 'no error',
    (reason) => reason,
  );
  expect(error).to.be.instanceOf(AtpError).and.to.have.property('code', code);
  return error as AtpError;
}

export function memoryPins(): Pins {
  const keys = new Map<string, string>();
  return { get: (server) => keys.get(server), set: async (server, key) => void keys.set(server, key) };
}

export interface HostOptions {
  handler?: AtpHandler;
  limits?: Partial<AtpLimits>;
  pins?: Pins;
  http?: HttpServer;
  port?: number;
  tls?: TlsSettings;
  resolver?: Resolver;
  isKeptPublic?(server: string): boolean;
  standsForMany?(address: string): boolean;
  onFrame?(frame: TappedFrame): void;
  warn?(text: string): void;
}

/** A listening endpoint that records its requests and, unless given a handler, echoes them. */
export async function startHost(options: HostOptions = {}) {
  const { handler = async ({ body }) => okay(body), limits, standsForMany, pins = memoryPins() } = options;
  const identity = newIdentity();
  const storeId = `store-${identity.server.slice(-8)}`;
  const received: AtpRequest[] = [];
  const record: AtpHandler = (request, link) => {
    received.push(request);
    return handler(request, link);
  };
  const endpoint = new AtpEndpoint({
    identity,
    storeId,
    handler: record,
    pins,
    limits,
    standsForMany,
    tls: options.tls,
    resolver: options.resolver,
    isKeptPublic: options.isKeptPublic,
    onFrame: options.onFrame,
    warn: options.warn,
  });
  cleanups.push(() => endpoint.close());
  const http =
    options.http ??
    createHttpServer((request, response) => endpoint.tunnels.handle(request, response, () => request.pipe(response)));
  const { port } = await endpoint.listen({ port: options.port ?? (await freePort()), host: '127.0.0.1', http });
  const peer = { owner: identity.owner, server: identity.server, storeId };
  return { endpoint, peer, port, url: `atp://127.0.0.1:${port}`, received, pins };
}

export async function startLinked(serverOptions?: HostOptions, clientOptions?: HostOptions) {
  const [server, client] = await Promise.all([startHost(serverOptions), startHost(clientOptions)]);
  return { server, client, link: await client.endpoint.connect(server.url) };
}

function own(socket: Socket) {
  cleanups.push(() => socket.destroy());
  return socket.on('error', () => {}).setNoDelay(true);
}

export const openSocket = (port: number) => own(connect({ port, host: '127.0.0.1' }));

/** A plain TCP server; resolves to its address. */
export async function startTcpServer(onSocket: (socket: Socket) => void) {
  const server = createServer((socket) => onSocket(own(socket)));
  cleanups.push(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `atp://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** Passes connections on to a port, and counts and keeps what crosses. */
export async function startRelay(port: number) {
  const counts = { bytes: 0, connections: 0 };
  const overheard: Buffer[] = [];
  const url = await startTcpServer((socket) => {
    counts.connections++;
    const upstream = openSocket(port);
    socket.pipe(upstream).pipe(socket);
    for (const end of [socket, upstream])
      end.on('data', (chunk: Buffer) => {
        counts.bytes += chunk.length;
        overheard.push(chunk);
      });
  });
  return { url, counts, overheard };
}

/** All that arrives until the other end closes. */
export async function readToEnd(socket: Socket) {
  const chunks: Buffer[] = [];
  await new Promise((resolve) =>
    socket
      .on('data', (chunk) => chunks.push(chunk))
      .on('close', resolve)
      .resume(),
  );
  return Buffer.concat(chunks).toString('latin1');
}

/** A client that has done its handshake, and from there on writes whatever the test wants. */
export async function startRawClient({ url, port }: { url: string; port: number }) {
  const socket = openSocket(port);
  const opening = new Opening(socket, 5000);
  const session = await greet(opening, parseAtpAddress(url), { identity: newIdentity(), storeId: 'raw' }, memoryPins());
  opening.finish();
  /** Frames must be written in the order in which they were sealed. */
  const sealed = (seq: number, changes: Partial<Draft> = {}) => {
    const draft = { start: { method: 'MESSAGE', target: `${url}/` }, body: Buffer.from('pay 1'), ...changes };
    return Buffer.concat(session.seal({ ...draft, headers: { seq, ...changes.headers } }));
  };
  const readFrame = async () => {
    for (;;) {
      const frame = session.next(MAX_BODY_BYTES);
      if (frame) return frame;
      session.push(await opening.readChunk());
    }
  };
  return { socket, sealed, readFrame };
}
