import type { Identity } from '../../../../atp/identity/identity.ts';
import type { Link, Peer, Transport } from '../../../../atp/transport.ts';
import type { Store } from '../../store/store.ts';
import { type Places, parseDestination } from '../places.ts';

export interface ThisServer {
  identity: Identity;
  store: Store;
}

/** A store is named together with its owner, so that no stranger can pose as it. */
export function storeNameOf({ owner, storeId }: Peer, formerStore?: string): string {
  return `${owner}/${formerStore ?? storeId}`;
}

export function ownStoreName({ identity, store }: ThisServer, formerStore?: string): string {
  return storeNameOf({ ...identity.certificate, storeId: store.id }, formerStore);
}

/** A server can be reached under addresses that it does not know for its own. */
export function isThisServer(peer: Peer, self: ThisServer): boolean {
  return storeNameOf(peer) === ownStoreName(self);
}

/** A link to the server at that address, or none if it is this one. */
export async function linkTo(
  self: ThisServer & { places: Places; transport: Transport },
  url: string,
  connect = (): Promise<Link> => self.transport.connect(url),
): Promise<Link | undefined> {
  if (self.places.isOurs(parseDestination(url))) return undefined;
  const link = await connect();
  return isThisServer(link.peer, self) ? undefined : link;
}
