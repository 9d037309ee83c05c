import PQueue from 'p-queue';
import { withIds } from '../../../atp/addresses/key-address.ts';
import type { WatchRules } from '../../../lib/digest.ts';
import { systemClock, within } from '../../runtime/time/clock.ts';
import type { CommandRun } from '../../server/control-protocol.ts';
import type { IndexerParts } from '../parts.ts';
import {
  type Preview,
  type SiteStatus,
  type SyncReport,
  type UnwatchReport,
  type WatchReport,
  watchOptions,
} from '../reports.ts';
import type { Orders } from '../repository/repository.ts';
import type { Discovery } from '../routes/discovery.ts';
import { placeWatch, type RouteWish, type Terms } from '../routes/first-route.ts';
import type { RouteKeeper } from '../routes/route-keeper.ts';
import { CRAWL, placeOf, whyThisRoute } from '../routes/routing.ts';
import { delayToAskFor } from '../schedule.ts';
import type { Supervisor } from '../supervision/supervisor.ts';
import { watchOf } from '../watches.ts';
import { previewPage } from './preview.ts';
import { pageStatus, siteStatus, waitingStatus } from './status.ts';
import { syncSite } from './syncing.ts';

/** Whoever waits for a piece of work. */
export type Requester = Pick<CommandRun, 'progress' | 'signal'>;

/** What only the server that looks after a site can do. Arguments and results are JSON, to pass between members. */
export interface SiteDesk {
  watch(args: Terms & { wish: RouteWish }, run: Requester): Promise<WatchReport>;
  unwatch(args: { site: string; keepPages: boolean }): Promise<UnwatchReport>;
  sync(args: { site: string; allowRemovals: boolean }, run: Requester): Promise<SyncReport>;
  /** Leaves out those that are not watched. */
  status(args: { sites: string[] }): Promise<SiteStatus[]>;
  pageStatus(args: { site: string; page: string }): Promise<SiteStatus[]>;
  preview(args: { site: string; page: string; rules?: WatchRules }): Promise<Preview>;
}

const REMINDER_MS = 1000;
/** A move that takes longer goes on after `sync` has answered. */
const MOVE_WAIT_MS = 5000;
const SITES_AT_ONCE = 16;

export function siteDesk(
  parts: IndexerParts,
  supervisor: Supervisor,
  discovery: Discovery,
  routes: RouteKeeper,
): SiteDesk {
  const { repository, detectors, chores } = parts;
  const { crawler, scouting } = parts.crawls;
  const { waitlist } = supervisor;

  async function place(orders: Orders, former: Orders | undefined, run: Requester): Promise<WatchReport> {
    const { site, host, schedule, maxDelayMs } = orders;
    const waiting = `${site}: waiting for its detector ${withIds(placeOf(host))} to report to ${detectors.home}`;
    const reminder = setInterval(() => run.progress(waiting), REMINDER_MS);
    const watch = await supervisor.watch(orders).finally(() => clearInterval(reminder));
    const options = watchOptions(orders);
    const droppedOptions = former && watchOptions(former).filter((option) => !options.includes(option));
    if (!watch) return { site, waiting: waitlist.reasonFor(orders), droppedOptions };
    if (host === CRAWL) await scouting.noteWatch(site);
    const contract = (await repository.watch(site))?.contract;
    return {
      site,
      agletId: watch.agletId,
      ...(host === CRAWL
        ? {
            route: 'crawl',
            routeReason: withIds(whyThisRoute(orders)),
            warning: crawler.warning,
            crawl: crawler.reportOn(site),
          }
        : { route: 'push' }),
      offeredHost: discovery.isOffered(site, host) ? host : undefined,
      maxDelayMs: delayToAskFor(schedule, maxDelayMs),
      contract,
      droppedOptions,
    };
  }

  async function status({ sites }: { sites: string[] }): Promise<SiteStatus[]> {
    const records = await forEachSite(sites, (site) => repository.site(site));
    return sites.flatMap((site, index) => {
      const [record, waiting] = [records[index], waitlist.get(site)];
      if (record)
        return {
          ...siteStatus(parts, supervisor, record),
          routeReason: routes.explain(record.watch),
          scouts: scouting.reportOn(site),
        };
      return waiting ? waitingStatus(parts, supervisor, waiting) : [];
    });
  }

  return {
    status,

    async watch({ wish, ...terms }, run) {
      const former = waitlist.get(terms.site) ?? (await repository.watch(terms.site))?.watch;
      const means = { discovery, fetcher: crawler.fetcher };
      return placeWatch(means, terms, wish, former, (orders) => place(orders, former, run));
    },

    unwatch: async ({ site, keepPages }) => ({ site, ...(await supervisor.unwatch(site, keepPages)) }),

    async sync({ site, allowRemovals }, run) {
      const report = await scouting.whileAwaited(site, () => syncSite(parts, supervisor, { site, allowRemovals }, run));
      // Afterwards, when the index is most likely to have just the pages that a host will find.
      const move = routes.reconsider(site);
      chores.run(`choose the route of ${site}`, move);
      await within(systemClock, MOVE_WAIT_MS, move, () => {});
      return { ...report, crawl: crawler.reportOn(site) };
    },

    async pageStatus({ site, page }) {
      const statuses = await status({ sites: [site] });
      const watch = (await repository.watch(site))?.watch;
      if (!watch) return statuses;
      // A site's address is its start page's too, which is worth a word only if it is missing.
      if (page === site && (await repository.standing(site, page)).textVersion) return statuses;
      return forEachSite(statuses, async (each) => ({ ...each, page: await pageStatus(parts, watch, page) }));
    },

    async preview({ site, page, rules }) {
      const waiting = (await repository.watch(site)) ? undefined : waitlist.get(site);
      if (waiting) throw new Error(withIds(`The watch of ${site} waits. ${waitlist.reasonFor(waiting)}`));
      const watch = await watchOf(repository, site);
      return previewPage(detectors, watch, page, rules ?? watch.rules);
    },
  };
}

/** A few at a time. */
export function forEachSite<Site, Result>(sites: Site[], work: (site: Site) => Promise<Result>): Promise<Result[]> {
  return new PQueue({ concurrency: SITES_AT_ONCE }).addAll(sites.map((site) => () => work(site)));
}
