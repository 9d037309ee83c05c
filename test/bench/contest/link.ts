import { once } from 'node:events';
import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

export interface LinkTerms {
  /** One way. */
  delayMs: number;
  /** In each direction. */
  megabits: number;
}

/** The link of the goals. */
export const USUAL_LINK: LinkTerms = { delayMs: 25, megabits: 20 };

export const describeLink = ({ delayMs, megabits }: LinkTerms): string => `${delayMs} ms, ${megabits} Mbit/s`;

type End = 'host' | 'indexer';

/** One direction. All connections queue for it. */
class Lane {
  readonly #terms: LinkTerms;
  #freeAt = 0;

  constructor(terms: LinkTerms) {
    this.#terms = terms;
  }

  /** When these bytes, sent now, will have arrived. */
  arrivalOf(bytes: number): number {
    this.#freeAt = Math.max(this.#freeAt, performance.now()) + (bytes * 8) / (this.#terms.megabits * 1000);
    return this.#freeAt + this.#terms.delayMs;
  }
}

/**
 * The network between a web host and an indexer, as relays on loopback that delay, limit and count.
 * Opening a connection costs a round trip. There is no loss and no slow start.
 */
export class Link {
  /** TCP payload, in both directions. */
  bytes = 0;
  /** How often the side that dialled began to speak: at first, or after an answer. For HTTP that is each request. */
  requests = 0;
  readonly #terms: LinkTerms;
  readonly #lanes: Record<End, Lane>;
  readonly #servers: net.Server[] = [];
  readonly #sockets = new Set<net.Socket>();

  constructor(terms: LinkTerms) {
    this.#terms = terms;
    this.#lanes = { host: new Lane(terms), indexer: new Lane(terms) };
  }

  /** Gives the port by which the other end reaches this port of `end`. */
  async reach(end: End, port: number): Promise<number> {
    const options = { noDelay: true, allowHalfOpen: true };
    const server = net.createServer(options, (dialler) => {
      const dialled = net.connect({ ...options, host: '127.0.0.1', port });
      let isAnswered = true;
      dialler.on('data', () => {
        if (isAnswered) this.requests++;
        isAnswered = false;
      });
      dialled.on('data', () => {
        isAnswered = true;
      });
      this.#carry(dialler, dialled, this.#lanes[end], 3 * this.#terms.delayMs);
      this.#carry(dialled, dialler, this.#lanes[end === 'host' ? 'indexer' : 'host'], 0);
    });
    this.#servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return (server.address() as net.AddressInfo).port;
  }

  close(): void {
    for (const server of this.#servers) server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  /** Nothing arrives within `handshakeMs`. */
  #carry(from: net.Socket, to: net.Socket, lane: Lane, handshakeMs: number): void {
    const openAt = performance.now() + handshakeMs;
    let delivered: Promise<unknown> = Promise.resolve();
    const send = (bytes: number, deliver: () => void): void => {
      const arrival = Math.max(lane.arrivalOf(bytes), openAt);
      delivered = delivered.then(async () => {
        const waitMs = arrival - performance.now();
        if (waitMs > 0) await sleep(Math.ceil(waitMs));
        deliver();
      });
    };
    this.#sockets.add(from);
    from.on('data', (chunk) => {
      this.bytes += chunk.length;
      send(chunk.length, () => to.write(chunk));
    });
    from.on('end', () => send(0, () => to.end()));
    from.on('error', () => send(0, () => to.destroy()));
    from.on('close', () => this.#sockets.delete(from));
  }
}
