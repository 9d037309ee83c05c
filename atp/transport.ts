/** The other end of a link, as the handshake proved it. */
export interface Peer {
  /** The public key of the server's owner: what `aglets id` prints there. */
  owner: string;
  /** The key that signs for `owner`, if its first has been replaced. */
  ownerKey?: string;
  /** The server's own public key, certified by its owner. */
  server: string;
  /** Names its database. Hand-over identifies peers by this, never by address. */
  storeId: string;
}

export interface AtpRequest {
  method: string;
  /** The named context that the request is for; empty for the default one. */
  context: string;
  agentId?: string;
  body: Uint8Array;
}

export interface AtpResponse {
  status: number;
  body: Uint8Array;
}

/** An authenticated connection. Either end may send requests, any number at a time. */
export interface Link {
  readonly peer: Peer;
  /** False once it has closed, or has long been silent. */
  readonly isLikelyAlive?: boolean;
  /** The peer has been admitted, and may now send large bodies. So may one of which anything has been requested. */
  welcome?(): void;
  /** Rejects with an `AtpError` when no answer comes; the request may or may not have been acted on. */
  request(request: AtpRequest, options?: { timeoutMs?: number }): Promise<AtpResponse>;
}

/** Answers authenticated requests. `link` leads back to the sender. */
export type AtpHandler = (request: AtpRequest, link: Link) => Promise<AtpResponse>;

export interface ConnectOptions {
  /** Such work loses little on a dead link, so it may get one that has been silent for longer. */
  isRepeatable?: boolean;
  /** The peer must show now that it is there: on the link in use within this time, or else on a new one. */
  helloMs?: number;
}

/** How a server reaches others. The same `Link` object is returned for as long as its connection is reused. */
export interface Transport {
  /** Rejects with an `AtpError` when there is no link to be had; nothing has been asked of the peer by then. */
  connect(url: string, options?: ConnectOptions): Promise<Link>;
}
