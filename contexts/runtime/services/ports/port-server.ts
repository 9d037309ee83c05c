import type { ConnectOptions, Link } from '../../../../atp/transport.ts';
import { linkTo, ownStoreName, storeNameOf } from '../../core/network/peers.ts';
import type { Principal } from '../../core/principal.ts';
import type { Needs } from '../needs.ts';

/** A server that has been reached, for its ports or its names. */
export interface PortServer {
  address: string;
  owner: string;
  store: string;
  /** Absent when it is this server. */
  link?: Link;
}

/** With `sender`, it is reached for an aglet, and only if that aglet's policy allows it. */
export async function reachPortServer(
  parts: Needs<'identity' | 'store' | 'transport' | 'places' | 'reach'>,
  address: string,
  { sender, ...options }: { sender?: Principal } & ConnectOptions,
): Promise<PortServer> {
  const { transport, identity, reach } = parts;
  const connect = (): Promise<Link> =>
    sender ? reach.connect(sender, address, options) : transport.connect(address, options);
  const link = await linkTo(parts, address, connect);
  if (!link) return { address, owner: identity.owner, store: ownStoreName(parts) };
  return { address, owner: link.peer.owner, store: storeNameOf(link.peer), link };
}
