import { once } from 'node:events';
import net from 'node:net';

/** A relay on loopback that counts what passes in both directions, so that the demo's figures are measured. */
export class ByteCounter {
  /** The port to relay to. Set it before the first connection. */
  target = 0;
  bytes = 0;
  readonly #sockets = new Set<net.Socket>();
  readonly #server = net.createServer({ noDelay: true }, (client) => {
    const upstream = net.connect({ host: '127.0.0.1', port: this.target, noDelay: true });
    this.#relay(client, upstream);
    this.#relay(upstream, client);
  });

  /** Resolves to the `atp://` address that leads through it. */
  async listen(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `atp://127.0.0.1:${(this.#server.address() as net.AddressInfo).port}`;
  }

  close(): void {
    this.#server.close();
    for (const socket of this.#sockets) socket.destroy();
  }

  #relay(from: net.Socket, to: net.Socket): void {
    this.#sockets.add(from);
    from.on('data', (chunk) => {
      this.bytes += chunk.length;
    });
    from.on('error', () => to.destroy()).on('close', () => this.#sockets.delete(from));
    from.pipe(to);
  }
}
