import type { Duplex } from 'node:stream';

/** What ATP needs of a socket. A tunnel through HTTP offers it too. */
export interface Connection extends Duplex {
  readonly bytesRead: number;
  readonly bytesWritten: number;
  readonly remoteAddress?: string | undefined;
  readonly remotePort?: number | undefined;
  /** Emit 'timeout' after so long without traffic. */
  setTimeout(ms: number): this;
}
