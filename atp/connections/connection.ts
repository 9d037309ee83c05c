import type { Duplex } from 'node:stream';
import type { Resolver } from '../addresses/private-addresses.ts';
import type { TlsSettings } from './tls.ts';

/** How to reach a host: whom to believe about its certificate, and how to find its address. */
export interface DialSettings {
  tls: TlsSettings;
  resolver: Resolver;
  /** Its name must not lead into a private network. */
  isPublicOnly: boolean;
}

/** What ATP needs of a socket. A tunnel through HTTP offers it too. */
export interface Connection extends Duplex {
  readonly bytesRead: number;
  readonly bytesWritten: number;
  readonly remoteAddress?: string | undefined;
  readonly remotePort?: number | undefined;
  /** Emit 'timeout' after so long without traffic. */
  setTimeout(ms: number): this;
}
