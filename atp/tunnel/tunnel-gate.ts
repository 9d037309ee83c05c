import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Connection } from '../connections/connection.ts';
import { AtpError, summarize } from '../error.ts';
import { encodeFrame, type Frame } from '../frames/frame.ts';
import { checkBodySize } from '../frames/parser.ts';
import { AtpStatus } from '../frames/status.ts';
import { foreignRefusal, refusal } from '../handshake/accept.ts';
import { type AtpLimits, MAX_HANDSHAKE_BODY_BYTES } from '../limits.ts';
import { AcceptedTunnel } from './accepted-tunnel.ts';
import {
  CONTENT_TYPE,
  isAtpType,
  MAX_ENVELOPE_BYTES,
  pieceIn,
  readEnvelope,
  readEnvelopeBytes,
  TUNNEL_METHODS,
  wrap,
} from './envelope.ts';

/** express adds `ip`, and a body parser `body`. */
type Post = IncomingMessage & { ip?: string | undefined; body?: unknown };

const TUNNEL_ID = /^[\w-]{22}$/;
const GONE = encodeFrame(refusal(AtpStatus.NOT_FOUND, 'There is no such tunnel. Open a new one.'));
const BODY_TAKEN =
  'A body parser of the web application has consumed the request. Mount the aglets middleware before it, or ' +
  `keep it from the type ${CONTENT_TYPE}.`;

/** Turns HTTP POSTs into connections. */
export class TunnelGate {
  readonly #tunnels = new Map<string, AcceptedTunnel>();
  readonly #limits: AtpLimits;
  readonly #onConnection: (connection: Connection) => void;
  #isClosed = false;

  constructor(limits: AtpLimits, onConnection: (connection: Connection) => void) {
    this.#limits = limits;
    this.#onConnection = onConnection;
  }

  /** Middleware. It takes ATP's POSTs at any path, since a proxy may have changed the path. */
  readonly handle = (request: Post, response: ServerResponse, next: () => void): void => {
    if (request.method === 'POST' && isAtpType(request.headers['content-type'])) {
      this.#serve(request, response).catch(() => response.destroy());
    } else next();
  };

  /** Opens no more tunnels. */
  close(): void {
    this.#isClosed = true;
  }

  async #serve(request: Post, response: ServerResponse): Promise<void> {
    let answer: Buffer;
    try {
      answer = await this.#answer(readEnvelope(await bodyOf(request)), request);
    } catch (error) {
      if (!(error instanceof AtpError)) throw error;
      answer = encodeFrame(refusal(AtpStatus.BAD_REQUEST, summarize(error)));
    }
    // Else the rest of a body that is too large would be read, or a stopping application would wait for the connection.
    if (!request.complete || this.#isClosed) response.setHeader('connection', 'close');
    const headers = { 'content-type': CONTENT_TYPE, 'content-length': answer.length, 'cache-control': 'no-store' };
    response.writeHead(200, headers).end(answer);
  }

  async #answer(frame: Frame, request: Post): Promise<Buffer> {
    const { start, headers } = frame;
    const method = TUNNEL_METHODS.find((name) => 'method' in start && start.method === name);
    const id = headers.get('tunnel') ?? '';
    if (!method || !TUNNEL_ID.test(id)) {
      const unsigned = refusal(AtpStatus.NOT_AUTHENTICATED, 'This server takes requests only inside a tunnel.');
      return encodeFrame(foreignRefusal(frame) ?? unsigned);
    }
    const piece = pieceIn(frame);
    if (method === 'OPEN' && !this.#tunnels.has(id)) {
      checkBodySize(piece.bytes.length, MAX_HANDSHAKE_BODY_BYTES);
      if (this.#isClosed || this.#tunnels.size >= this.#limits.maxSockets) {
        return encodeFrame(refusal(AtpStatus.SERVICE_UNAVAILABLE, 'It is stopping or full. Try again later.'));
      }
      this.#open(id, request);
    }
    const tunnel = this.#tunnels.get(id);
    if (method === 'CLOSE') tunnel?.destroy();
    if (!tunnel || tunnel.destroyed) return GONE;
    const receipt = tunnel.receive(piece);
    const reply = method === 'POLL' ? await tunnel.poll() : receipt;
    return tunnel.destroyed ? GONE : wrap({ status: AtpStatus.OKAY }, reply);
  }

  #open(id: string, { ip, socket }: Post): void {
    const tunnel = new AcceptedTunnel({ address: ip ?? socket.remoteAddress, port: socket.remotePort }, this.#limits);
    this.#tunnels.set(id, tunnel);
    tunnel.once('close', () => this.#tunnels.delete(id));
    this.#onConnection(tunnel);
  }
}

async function bodyOf(request: Post): Promise<Buffer> {
  if (request.readableEnded) {
    if (Buffer.isBuffer(request.body)) return request.body;
    throw new AtpError('protocol', BODY_TAKEN);
  }
  const { bytes, isCut } = await readEnvelopeBytes(request);
  if (isCut) throw new AtpError('too-large', `A POST is over the limit of ${MAX_ENVELOPE_BYTES} bytes.`);
  return bytes;
}
