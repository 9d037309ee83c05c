import type { IndexerCommands } from '../indexer-commands.ts';
import type { SitePrivacy } from './privacy/site-privacy.ts';

/** Adds how search stands for each site. In a cluster that is this member's word, and not that of the site's holder. */
export function withSearchStatus(status: IndexerCommands['status'], privacy: SitePrivacy): IndexerCommands['status'] {
  return async (args) =>
    (await status(args)).map((each) => ({ ...each, privateBecause: privacy.whyPrivate(each.site) }));
}
