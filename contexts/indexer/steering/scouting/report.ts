import type { ScoutReport } from '../../reports/reports.ts';
import type { ScoutedSite } from './scouted-sites.ts';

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
