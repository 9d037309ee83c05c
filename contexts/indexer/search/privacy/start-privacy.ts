import type { Hooks } from '../../../common/hooks.ts';
import type { ServerOptions } from '../../../server/server-options.ts';
import type { IndexerParts } from '../../parts.ts';
import type { Waitlist } from '../../supervision/waitlist.ts';
import type { HostAddressParts } from './host-addresses.ts';
import { REVIEW_MS, SitePrivacy } from './site-privacy.ts';

const REVIEW = 'look up the names of the sites';

/** Keeps an indexer's knowledge of which sites are private current, from now until it stops. */
export function startPrivacy(
  { watchCopies, intake, tasks, log }: IndexerParts,
  waitlist: Waitlist,
  knowledge: Omit<HostAddressParts, 'now' | 'log'>,
  options: ServerOptions,
  hooks: Hooks,
): SitePrivacy {
  const waitingSites = (): string[] => waitlist.all().map(({ site }) => site);
  const privacy = new SitePrivacy({ ...knowledge, watchCopies, waitingSites, now: () => performance.now(), log });
  hooks.onStop(() => privacy.close());
  privacy.declarePublic(options.publicSites ?? []);
  const review = async (): Promise<void> => {
    tasks.after(REVIEW, REVIEW_MS, review);
    await privacy.review();
  };
  hooks.onReload(['publicSites'], (next) => () => {
    privacy.declarePublic(next.publicSites ?? []);
    tasks.after(REVIEW, 0, review);
  });
  intake.listen(({ digest, outcome }) => {
    if (outcome.applied && digest.changes.length > 0) void privacy.check(digest.site);
  });
  tasks.after(REVIEW, 0, review);
  return privacy;
}
