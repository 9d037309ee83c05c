import { networkOf } from '../addresses/network.ts';
import { AtpError } from '../error.ts';
import type { AtpLimits } from '../limits.ts';
import type { Connection } from './connection.ts';

/** One connection's standing among those from its address. */
export interface Place {
  /** If so, it is to be refused as soon as it has shown which protocol it speaks. */
  readonly isSurplus: boolean;
  /** It has finished its handshake, or has begun an HTTP request. */
  settle(): void;
}

interface Client {
  count: number;
  /** Oldest first. */
  unsettled: Set<Connection>;
}

const UNCOUNTED: Place = { isSurplus: false, settle() {} };

/** Keeps one address from taking all of a server's connections. */
export class Crowd {
  readonly #limits: AtpLimits;
  readonly #standsForMany: (address: string) => boolean;
  readonly #clients = new Map<string, Client>();

  constructor(limits: AtpLimits, standsForMany: (address: string) => boolean) {
    this.#limits = limits;
    this.#standsForMany = standsForMany;
  }

  enter(socket: Connection): Place {
    const { remoteAddress = '' } = socket;
    if (this.#standsForMany(remoteAddress)) return UNCOUNTED;
    const network = networkOf(remoteAddress);
    const client = this.#clients.get(network) ?? { count: 0, unsettled: new Set() };
    this.#clients.set(network, client);
    const { unsettled } = client;

    // An honest handshake is over in a moment, so the oldest is the least likely to be one.
    const [oldest] = unsettled;
    if (oldest && unsettled.size >= this.#limits.maxOpeningsPerAddress) {
      unsettled.delete(oldest);
      oldest.destroy(new AtpError('busy', 'Its address has too many unfinished handshakes.'));
    }
    unsettled.add(socket);
    client.count++;
    socket.once('close', () => {
      unsettled.delete(socket);
      if (--client.count === 0) this.#clients.delete(network);
    });
    return { isSurplus: client.count > this.#limits.maxSocketsPerAddress, settle: () => void unsettled.delete(socket) };
  }
}
