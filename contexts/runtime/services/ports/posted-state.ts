import { NotHandledException } from '../../../../lib/exceptions.ts';
import type { Resident } from '../../core/resident/resident.ts';
import type { Needs } from '../needs.ts';

type Parts = Needs<'store' | 'places'>;

/** Throws for an aglet that waits in a port here. */
export function checkNotInPort({ id, activity }: Resident, { store, places }: Parts): void {
  const port = activity === 'posted' ? store.ports.holding(id) : undefined;
  if (port === undefined) return;
  throw new NotHandledException(
    `The aglet ${id} waits in the port "${port}" at ${places.urlOf('')}. Collect it, retract it or dispose of it.`,
  );
}

/** Throws for one in the outbox too. */
export function checkNotPosted(resident: Resident, parts: Parts): void {
  if (resident.activity !== 'posted') return;
  checkNotInPort(resident, parts);
  throw new NotHandledException(`The aglet ${resident.id} is posted, and waits in the outbox. Activate it to keep it.`);
}
