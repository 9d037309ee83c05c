import { LimitExceededException } from '../../../../lib/exceptions.ts';
import { parseDestination } from '../../core/places.ts';
import type { Registration } from '../../store/tables/name-table.ts';
import type { Needs } from '../needs.ts';
import { PortMoved, PostRefused } from './refusals.ts';

/** Positive if `one` is the later word on where a port lives. */
export function byAge(one: Registration, other: Registration): number {
  return one.version - other.version || one.updatedAt - other.updatedAt;
}

/**
 * This server as a name server, which options and messages call a repository. A name belongs to the first owner who
 * registers it.
 */
export async function keepRegistration(
  { store, limits, places }: Needs<'store' | 'limits' | 'places'>,
  given: Registration,
): Promise<void> {
  const { name, owner } = given;
  const record = { ...given, addresses: given.addresses.map((address) => parseDestination(address).server) };
  await store.commit(() => {
    const known = store.names.get(name);
    if (known && known.owner !== owner) {
      throw new PostRefused(`At ${places.urlOf('')}, the name "${name}" belongs to another owner. Choose another.`);
    }
    if (known && known.version > record.version) {
      throw new PortMoved(`The name "${name}" has since been registered for ${known.addresses[0]}.`);
    }
    if (!known && store.names.countOwnedBy(owner) >= limits.nameCount) {
      throw new LimitExceededException(`An owner may register ${limits.nameCount} names with a repository.`);
    }
    if (!known || byAge(record, known) >= 0) store.names.put(record);
  });
}
