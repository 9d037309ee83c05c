import type { Log } from '../../runtime/events.ts';
import { describeBytes, describeCounts, describeHold } from '../reports.ts';
import type { Receipt } from './intake.ts';

const MAX_LOGGED_FAILURES = 5;

/** A listener that tells the operator what digests bring. Outages and repairs have lines of their own. */
export function logReceipts(log: Log): (receipt: Receipt) => void {
  const holds = new Map<string, number>();
  return ({ digest, outcome, bytes }) => {
    const { site, seq, status, failures } = digest;
    if (!outcome.applied) {
      if (outcome.reason === 'foreign' || outcome.reason === 'gap') log(`${outcome.detail} It is set aside.`, 'warn');
      return;
    }
    if (status === 'ready') log(`The detector of ${site} is in place.`);
    if (outcome.added + outcome.modified + outcome.removed > 0)
      log(`Digest ${seq} from ${site}: ${describeCounts(outcome)} (${describeBytes(bytes)})`);
    for (const { url, reason } of failures.slice(0, MAX_LOGGED_FAILURES))
      log(`${url} could not be read: ${reason}`, 'warn');
    if (status !== 'done') return;
    const { heldRemovals } = outcome;
    if (heldRemovals > 0 && heldRemovals !== holds.get(site)) log(describeHold(site, heldRemovals), 'warn');
    holds.set(site, heldRemovals);
  };
}
