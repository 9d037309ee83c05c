import type { Socket } from 'node:net';
import { TLSSocket } from 'node:tls';
import type { TlsSettings } from './tls.ts';

/** The type of the record with which every TLS client begins. No line of text begins with it. */
const HANDSHAKE_RECORD = 0x16;

/** The way into a shared port for connections that begin with TLS. */
export class TlsDoor {
  readonly #settings: TlsSettings;

  constructor(settings: TlsSettings) {
    this.#settings = settings;
  }

  allows(socket: Socket): boolean {
    return socket instanceof TLSSocket || !this.#settings.material.isOnly;
  }

  /** The socket's decrypted side, if these, its first bytes, ask for TLS and there is a certificate. */
  admit(socket: Socket, received: Buffer): TLSSocket | undefined {
    const secureContext = this.#settings.material.serving;
    if (!secureContext || received[0] !== HANDSHAKE_RECORD) return undefined;
    socket.unshift(received);
    return new TLSSocket(socket, { isServer: true, secureContext }).on('error', () => socket.destroy());
  }
}
