import { AtpError } from '../error.ts';

/** What one connection holds. */
export interface Account {
  /** Positive to take room, negative to give it back. Taking may end this connection or another, at once. */
  change(bytes: number): void;
  /** Gives everything back. Later changes count for nothing. */
  close(): void;
}

interface Holder {
  client: string;
  bytes: number;
  evict(reason: AtpError): void;
}

/**
 * Bounds the memory that peers can make a server hold, over all connections. Refusing whoever asks last would let one
 * hoarder shut everybody out, so the client that holds most loses its fullest connection instead.
 */
export class MemoryBudget {
  readonly #maxBytes: number;
  readonly #holders = new Set<Holder>();
  #heldBytes = 0;

  constructor(maxBytes: number) {
    this.#maxBytes = maxBytes;
  }

  get heldBytes(): number {
    return this.#heldBytes;
  }

  open(client: string, evict: Holder['evict']): Account {
    const holder = { client, bytes: 0, evict };
    this.#holders.add(holder);
    return { change: (bytes) => this.#change(holder, bytes), close: () => this.#close(holder) };
  }

  #change(holder: Holder, bytes: number): void {
    if (!this.#holders.has(holder)) return;
    holder.bytes += bytes;
    this.#heldBytes += bytes;
    while (this.#heldBytes > this.#maxBytes) {
      const greediest = this.#greediest();
      this.#close(greediest);
      greediest.evict(new AtpError('too-large', 'Its address held the most when the memory for connections ran out.'));
    }
  }

  #close(holder: Holder): void {
    if (this.#holders.delete(holder)) this.#heldBytes -= holder.bytes;
  }

  #greediest(): Holder {
    const sums = new Map<string, number>();
    for (const { client, bytes } of this.#holders) sums.set(client, (sums.get(client) ?? 0) + bytes);
    const sumOf = ({ client }: Holder): number => sums.get(client) ?? 0;
    return [...this.#holders].reduce((most, next) =>
      (sumOf(next) - sumOf(most) || next.bytes - most.bytes) > 0 ? next : most,
    );
  }
}
