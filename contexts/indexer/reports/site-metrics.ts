import { type Metric, type Sample, sharedLook } from '../../common/metric.ts';
import type { SiteStatus } from './reports.ts';
import { isTroubled } from './site-states.ts';

type Figure = [name: string, help: string, of: (status: SiteStatus) => number | undefined];

const FIGURES: Figure[] = [
  ['site_pages', 'Pages of the site in the index.', ({ pages }) => pages],
  ['site_lag_seconds', 'How far the index may be behind the site.', ({ lagMs }) => lagMs && lagMs / 1000],
  ['site_late', '1 if the lag is more than its host agreed to, else 0.', ({ isLate }) => Number(isLate)],
  [
    'site_troubled',
    '1 if the state of the site is one that needs a look, else 0.',
    (status) => Number(isTroubled(status)),
  ],
  ['site_unreadable_pages', 'Pages and sitemaps of the site that cannot be read.', ({ failureCount }) => failureCount],
  ['site_held_removals', 'Removals that wait for --allow-removals.', ({ heldRemovals }) => heldRemovals],
  ['site_received_bytes_total', 'Bytes of digests from the site.', ({ bytesReceived }) => bytesReceived],
];

/** One series for each watched site, from what `aglets status` shows. */
export function siteMetrics(statuses: () => Promise<SiteStatus[]>): Metric[] {
  const current = sharedLook(statuses);
  return FIGURES.map(([name, help, of]) => ({
    name,
    help,
    read: async () =>
      (await current()).flatMap((status): Sample[] => {
        const value = status.isUncounted && name !== 'site_troubled' ? undefined : of(status);
        return value === undefined ? [] : [[{ site: status.site }, value]];
      }),
  }));
}
