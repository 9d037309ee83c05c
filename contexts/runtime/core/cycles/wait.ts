import type { Link } from '../../../../atp/transport.ts';
import type { Turn } from '../resident/mailbox.ts';
import type { Resident } from '../resident/resident.ts';

/** Goes with an aglet's call, through forwarding and delegation, and says where it stands. */
export interface Wait {
  /** Without a `turn`, the call is still queued. It has no place while nothing but a host holds it up. */
  place?: { resident: Resident; turn?: Turn } | { link: Link; serial: number };
}

const lastSerials = new WeakMap<Link, number>();

/** Note that the call goes to another server. Gives the number by which that server can be asked about it. */
export function noteSent(wait: Wait | undefined, link: Link): number | undefined {
  if (!wait) return undefined;
  const serial = (lastSerials.get(link) ?? 0) + 1;
  lastSerials.set(link, serial);
  wait.place = { link, serial };
  return serial;
}

export function residentAt({ place }: Wait): Resident | undefined {
  return place && 'resident' in place ? place.resident : undefined;
}

export function turnAt({ place }: Wait): Turn | undefined {
  return place && 'resident' in place ? place.turn : undefined;
}
