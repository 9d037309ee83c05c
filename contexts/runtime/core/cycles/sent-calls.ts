import type { Link } from '../../../../atp/transport.ts';
import type { Wait } from '../resident/mailbox.ts';

const lastSerials = new WeakMap<Link, number>();

/** Note that the call goes to another server. Gives the number by which that server can be asked about it. */
export function noteSent(wait: Wait | undefined, link: Link): number | undefined {
  if (!wait) return undefined;
  const serial = (lastSerials.get(link) ?? 0) + 1;
  lastSerials.set(link, serial);
  wait.place = { link, serial };
  return serial;
}
