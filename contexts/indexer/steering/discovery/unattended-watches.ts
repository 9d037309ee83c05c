import type { CommandRun } from '../../../common/control-protocol.ts';
import type { IndexerCommands } from '../../commands/indexer-commands.ts';
import type { RouteWish } from '../../routes/first-route.ts';
import type { Waitlist } from '../../supervision/waitlist.ts';
import type { WatchCopies } from '../../watch-copies.ts';
import type { Watches } from './adoption.ts';

/** Nobody has looked at a found site, and it may make up pages without end. */
export const FOUND_SITE_PAGES = 50_000;
const UNATTENDED: CommandRun = { progress() {}, async item() {}, signal: new AbortController().signal };

/** Discovery watches sites as the operator would, so that they too move between crawl and push by themselves. */
export function watchesThrough(commands: IndexerCommands, watchCopies: WatchCopies, waitlist: Waitlist): Watches {
  return {
    watchCopies,
    waiting: () => waitlist.all().map(({ site }) => site),
    async watch(site, { route, isFound }) {
      const wish: RouteWish = route === 'push' ? { mustPush: true } : { isUnattended: true };
      const terms = { sites: [site], isFound, maxPages: FOUND_SITE_PAGES, ...wish };
      const error = (await commands.watch(terms, UNATTENDED))[0]?.error;
      if (error) throw new Error(error);
    },
  };
}
