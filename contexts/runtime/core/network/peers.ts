import type { Link, Peer } from '../../../../atp/transport.ts';
import type { Environment } from '../environment.ts';
import { parseDestination } from '../places.ts';

/** A store is named together with its owner, so that no stranger can pose as it. */
export function storeNameOf({ owner, storeId }: Peer, formerStore?: string): string {
  return `${owner}/${formerStore ?? storeId}`;
}

export function ownStoreName({ identity, store }: Environment, formerStore?: string): string {
  return storeNameOf({ ...identity.certificate, storeId: store.id }, formerStore);
}

/** A server can be reached under addresses that it does not know for its own. */
export function isThisServer(peer: Peer, environment: Environment): boolean {
  return storeNameOf(peer) === ownStoreName(environment);
}

/** A link to the server at that address, or none if it is this one. */
export async function linkTo(
  environment: Environment,
  url: string,
  connect = (): Promise<Link> => environment.transport.connect(url),
): Promise<Link | undefined> {
  if (environment.places.isOurs(parseDestination(url))) return undefined;
  const link = await connect();
  return isThisServer(link.peer, environment) ? undefined : link;
}
