import { isPublicKey } from '../../../../atp/identity/identity.ts';
import type { PortRef } from '../../../../lib/host-link.ts';
import { parseDestination } from '../../core/places.ts';
import type { PostQueue } from '../../store/tables/outbox-table.ts';

/** The sender of the posts that come from no aglet, but from a server's operator or program. */
export const OPERATOR_ID = '0'.repeat(16);

const LINE_PREFIX = 'for-';

/** The port in which aglets wait for the server with this id. */
export function portFor(key: string): string {
  return LINE_PREFIX + key;
}

export function isPortForServer(name: string): boolean {
  return name.startsWith(LINE_PREFIX) && isPublicKey(name.slice(LINE_PREFIX.length));
}

/** One spelling for each port, since order and repeats are judged by it. Ports belong to a server, not a context. */
export function canonicalRef({ port, address }: PortRef): PortRef {
  return { port, address: address && parseDestination(address).server };
}

export function describeRef({ port, address }: PortRef): string {
  return address ? `the port "${port}" at ${address}` : `the port named "${port}"`;
}

export function queueKey({ owner, address, port }: PostQueue): string {
  return JSON.stringify([owner, address, port]);
}
