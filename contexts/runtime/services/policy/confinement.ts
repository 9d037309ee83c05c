import type { Passport } from '../../../../atp/identity/passport.ts';
import type { Peer } from '../../../../atp/transport.ts';
import { SecurityException } from '../../../../lib/exceptions.ts';

/** An owner names an aglet's ports when it does not trust the aglet's host, as an indexer does for a detector. */
export function isConfined({ rights }: Passport): boolean {
  return rights.ports !== 'all';
}

/**
 * A confined aglet goes only where its owner hands it, and from there it only posts. Wherever else it arrived or
 * called, its host could act through it among its owner's other aglets and their storage.
 */
export function checkNotConfined(passport: Passport, presenter: Peer): void {
  if (!isConfined(passport) || presenter.owner === passport.owner) return;
  throw new SecurityException(
    `The aglet ${passport.id} is confined to the host that its owner sent it to. It may post from there, but neither travel nor call other servers.`,
  );
}
