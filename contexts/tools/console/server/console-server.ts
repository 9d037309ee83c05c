import http from 'node:http';
import type { Duplex } from 'node:stream';
import type { Router } from 'express';
import { Server } from 'socket.io';
import { MAX_CALL_BYTES, SIGNED_OUT, SOCKET_PATH, type ToPage, type ToServer } from '../protocol.ts';
import { answerCalls } from './answering.ts';
import type { MakeCalls } from './parts.ts';
import { consoleRoutes } from './routes.ts';
import type { SignIns } from './sign-ins.ts';

const COALESCE_MS = 150;
const SIGN_IN_WITHIN_MS = 10_000;

/** The console's files and its socket. */
export class ConsoleServer {
  readonly routes: Router;
  /** It never listens: it is how socket.io is handed the upgrades that the entrance lets through. */
  readonly #upgrades = http.createServer();
  readonly #io: Server<ToServer, ToPage, object, { session: string }>;
  readonly #connections = new Set<Duplex>();
  readonly #closers: (() => void)[] = [];
  readonly #changed = new Set<string>();
  #announcement?: NodeJS.Timeout;
  #isClosed = false;

  constructor(makeCalls: MakeCalls, sessions: SignIns, isStopping: () => boolean) {
    this.routes = consoleRoutes(sessions);
    const calls = makeCalls({
      changed: (topic) => this.#announce(topic),
      onClose: (close) => this.#closers.push(close),
    });
    this.#io = new Server(this.#upgrades, {
      path: SOCKET_PATH,
      transports: ['websocket'],
      serveClient: false,
      maxHttpBufferSize: MAX_CALL_BYTES,
      connectTimeout: SIGN_IN_WITHIN_MS,
    });
    this.#io.use((socket, next) => {
      const { token } = socket.handshake.auth;
      const session = typeof token === 'string' && sessions.resume(token);
      if (session) socket.data.session = session;
      next(session ? undefined : new Error(SIGNED_OUT));
    });
    this.#io.on('connection', (socket) => {
      const { session } = socket.data;
      void socket.join(session);
      socket.on('signOut', () => sessions.end(session).catch(() => socket.disconnect(true)));
      socket.conn.on('heartbeat', () => sessions.prolong(session));
      answerCalls(socket, calls, isStopping);
    });
    sessions.onEnd = (session) => this.#io.in(session).disconnectSockets(true);
  }

  upgrade(request: http.IncomingMessage, connection: Duplex, head: Buffer): void {
    if (this.#isClosed || connection.destroyed) return void connection.destroy();
    this.#connections.add(connection.once('close', () => this.#connections.delete(connection)));
    this.#upgrades.emit('upgrade', request, connection, head);
  }

  /** Pages see a broken connection, and keep trying to come back. */
  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#announcement);
    for (const close of this.#closers) close();
    this.#io.engine.close();
    for (const connection of this.#connections) connection.destroy();
  }

  #announce(topic: string): void {
    if (this.#isClosed || this.#connections.size === 0) return;
    this.#changed.add(topic);
    this.#announcement ??= setTimeout(() => {
      this.#announcement = undefined;
      this.#io.emit('changed', [...this.#changed]);
      this.#changed.clear();
    }, COALESCE_MS);
  }
}
