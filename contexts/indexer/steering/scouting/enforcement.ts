import { DAY_MS } from '../../../../lib/time-units.ts';
import type { Fetcher, Hold } from '../../../sites/crawler/fetching/fetcher.ts';
import type { ScoutedSite } from './scouted-sites.ts';

/** It lasts until the scouts say otherwise, however late they come. */
const HOLD_MS = 365 * DAY_MS;
/** So many failures in a row, with no answer to as many requests, are more than congestion. */
const OUTAGE = 5;
const ROUND_MS = 600_000;

/** Holds the requests to an origin to what its route says. Without a route, nothing does. */
export function restrain(
  fetcher: Fetcher,
  origin: string,
  route: ScoutedSite | undefined,
  isAwaited: boolean,
  now: number,
): void {
  const isPaused = route?.verdict === 'congested' && !isAwaited;
  const terms = isPaused ? pauseOf(route, now) : { until: 0, reason: '' };
  fetcher.hold(origin, { by: 'scouts', except: ['scout', 'probe', 'offer'], ...terms });
  // Scouts keep their own pace.
  const isSlowed = route && (route.verdict === 'slowed' || (route.verdict === 'congested' && isAwaited));
  fetcher.slow(origin, 'foragers', isSlowed ? Math.max(route.paceMs, 1) : 0);
  fetcher.group(origin, route?.group);
}

/** The crawl waits out congestion. Of an outage it must hear, by failing, so that the operator gets an alert. */
function pauseOf({ failures, series, reason, nextTry = 0 }: ScoutedSite, now: number): Omit<Hold, 'by'> {
  const isDown = failures >= OUTAGE && series.slice(-OUTAGE).every(({ outcome }) => outcome !== 'answered');
  if (!isDown) return { until: now + HOLD_MS, reason, isPatient: true };
  return {
    until: Math.max(nextTry, now) + ROUND_MS,
    reason: 'it has stopped answering, and only scouts try it',
  };
}
