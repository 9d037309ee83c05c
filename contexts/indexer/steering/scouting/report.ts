import type { Route, RouteQuality } from '../../../../lib/services/routes.ts';
import type { ScoutedSite } from './scouted-sites.ts';

/** One row of the route table, for people. */
export interface ScoutReport extends RouteQuality, Pick<Route, 'origin' | 'verdict' | 'reason' | 'failures' | 'group'> {
  sites: string[];
  /** The pause that its forager puts between requests, if it has slowed down. */
  paceMs?: number;
  nextTry?: string;
}

export function reportOf(route: ScoutedSite): ScoutReport {
  const { origin, verdict, reason, failures, group, nextTry, paceMs } = route;
  return {
    origin,
    sites: Object.keys(route.sites).sort(),
    verdict,
    reason,
    ...(route.quality ?? { samples: 0, timeouts: 0, refusals: 0 }),
    failures,
    paceMs: verdict === 'slowed' ? paceMs : undefined,
    nextTry: nextTry === undefined ? undefined : new Date(nextTry).toISOString(),
    group,
  };
}
