import type { Runtime } from '../runtime/runtime.ts';
import { offersPage, offersSite } from '../runtime/services/policy/effective.ts';
import type { Store } from '../runtime/store/store.ts';
import type { Standing } from '../sites/records/deliveries.ts';
import { worksOn } from './site-hosting.ts';

/** What a site's record of deliveries does not show: whether its changes can still reach that indexer. */
export function standingOf({ policies, residents }: Runtime, store: Store, site: string, owner: string): Standing {
  const policy = policies.of(owner);
  const manifests = store.outbox.heldOf(owner).flatMap(({ manifest }) => (manifest?.site === site ? manifest : []));
  const held = manifests.flatMap(({ digest }) => digest ?? []);
  if (!offersSite(policy, site)) {
    const why = store.trust.get(owner) ? 'may no longer read this site' : 'is no longer trusted';
    return { held, offers: () => false, problem: `It ${why}. It keeps the pages that it has, and hears of no change.` };
  }
  const isWatching = residents.inMemory().some((each) => each.passport.owner === owner && worksOn(each, site));
  const problems = [
    ...(isWatching ? [] : ['It has no active aglet on this site, so edits go unnoticed.']),
    ...(manifests.length > 0 ? ['Digests for it are held: see `aglets outbox --held`.'] : []),
  ];
  return { held, offers: (url) => offersPage(policy, url), problem: problems.join(' ') || undefined };
}
