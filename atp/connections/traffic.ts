import type { Connection } from './connection.ts';

/** Counts the bytes of ATP connections, handshakes included, and TLS and tunnels' HTTP not. */
export class Traffic {
  readonly #open = new Set<Connection>();
  readonly #closed = { received: 0, sent: 0 };

  watch(connection: Connection): void {
    this.#open.add(connection);
    connection.once('close', () => {
      this.#open.delete(connection);
      add(this.#closed, connection);
    });
  }

  totals(): { received: number; sent: number } {
    const totals = { ...this.#closed };
    for (const connection of this.#open) add(totals, connection);
    return totals;
  }
}

function add(totals: { received: number; sent: number }, { bytesRead, bytesWritten }: Connection): void {
  totals.received += bytesRead;
  // A socket that has lost its handle may no longer know.
  totals.sent += bytesWritten || 0;
}
