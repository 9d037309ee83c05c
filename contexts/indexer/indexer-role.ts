import fs from 'node:fs';
import { withIds } from '../../atp/addresses/key-address.ts';
import { ProxySettings } from '../../atp/connections/proxy-settings.ts';
import { systemClock } from '../common/time/clock.ts';
import { type Bundle, readBundle } from '../runtime/bundler/bundle.ts';
import type { Log } from '../runtime/core/events.ts';
import type { Role } from '../server/role.ts';
import { Crawler } from '../sites/crawler/crawler.ts';
import { openBackend } from './backend/open-backend.ts';
import { Chores } from './chores.ts';
import { siteDesk } from './desk/site-desk.ts';
import { DETECTOR_BUNDLE } from './detectors/detector-bundle.ts';
import { Detectors } from './detectors/detectors.ts';
import { Dismissals } from './detectors/dismissals.ts';
import { Feeds } from './feeds/feeds.ts';
import { indexerCommands } from './indexer-commands.ts';
import { indexerMetrics } from './indexer-metrics.ts';
import { Intake } from './intake/intake.ts';
import { logReceipts } from './intake/receipt-log.ts';
import type { IndexerLimits } from './parts.ts';
import { BlockList } from './removing/block-list.ts';
import { CrawlKeeper } from './routes/crawl-keeper.ts';
import { Discovery } from './routes/discovery.ts';
import { Refusals } from './routes/refusals.ts';
import { RouteKeeper } from './routes/route-keeper.ts';
import { HeardSearches } from './search/heard-searches.ts';
import { searchPage } from './search/page/search-page.ts';
import { startPrivacy } from './search/privacy/start-privacy.ts';
import { searchApi } from './search/search-api.ts';
import { searchDesk } from './search/search-desk.ts';
import { SearchKeeper } from './search/search-keeper.ts';
import { withSearchStatus } from './search/search-status.ts';
import { readStaffBundles, Staff, type StaffBundles } from './staff/staff.ts';
import { type ProbingOptions, Prospector } from './steering/discovery/prospector.ts';
import { SqliteCandidateStore } from './steering/discovery/sqlite-candidate-store.ts';
import { watchesThrough } from './steering/discovery/watches.ts';
import { Profiles } from './steering/profiles/profiles.ts';
import { InterestBoard } from './steering/regions/interest-board.ts';
import { startRegions } from './steering/regions/start-regions.ts';
import { assembleScouting } from './steering/scouting/assembly.ts';
import { Alerts } from './supervision/alerts.ts';
import { HOLD, HoldKeeper } from './supervision/hold-keeper.ts';
import { OrderBook } from './supervision/order-book.ts';
import { Supervisor } from './supervision/supervisor.ts';
import { Waitlist } from './supervision/waitlist.ts';
import { type SiteFilter, watchesWhere } from './watches.ts';

const DEFAULT_LIMITS: IndexerLimits = {
  digestWaitMs: 20_000,
  firstRetryMs: 2000,
  missedHeartbeats: 2.5,
  inventorySize: 10_000_000,
  // Sooner than a request to a frozen server is given up, and than `sync` loses patience.
  slowSearchMs: 10_000,
  leaseMs: 10_000,
};

interface IndexerOptions extends Partial<IndexerLimits> {
  /** The built-in detector. */
  bundle?: Bundle;
  /** The code of the resident aglets. */
  staff?: StaffBundles;
  probing?: ProbingOptions;
}

/** Makes an aglet server an indexer: it sends out detectors, takes in their digests and answers searches. */
export function indexerRole(options: IndexerOptions = {}): Role {
  const {
    bundle = readBundle(fs.readFileSync(DETECTOR_BUNDLE, 'utf8')),
    staff: staffBundles = readStaffBundles(),
    probing,
    ...overrides
  } = options;
  const limits = { ...DEFAULT_LIMITS, ...overrides };
  return {
    nativeBundles: [bundle, ...Object.values(staffBundles)].map(({ hash }) => hash),

    async start(runtime, folder, hooks, store, { dialling, transport, options, sites }) {
      const log: Log = (text, level) => runtime.events.log(withIds(text), level);
      const warn: Log = (text, level = 'warn') => log(text, level);
      const network = { resolver: dialling.resolver, tls: dialling.tls, proxies: new ProxySettings(process.env) };
      const backend = await openBackend({ ...options, leaseMs: limits.leaseMs }, runtime, folder, hooks, store);
      const { repository, index, holds } = backend;
      const feeds = new Feeds(repository, backend.feedStore, warn, { network });
      hooks.onStop(() => feeds.close());
      const crawler = new Crawler({
        options,
        hooks,
        ...network,
        holds: backend.notes('held-hosts'),
        databaseFile: folder.file('crawl.db'),
        warn: (text) => runtime.events.log(text, 'warn'),
      });
      sites.ownSite = (url) => crawler.crawls.site(url);
      const staff = new Staff(runtime, store, staffBundles);
      await staff.benchOutdated();
      const detectors = new Detectors(runtime, bundle, store.aglets, backend.fellows);
      const intake = new Intake({ ...backend, slowSearchMs: limits.slowSearchMs }, log);
      hooks.onStop(() => intake.close());

      const chores = new Chores(limits.firstRetryMs, warn);
      hooks.onStop(() => chores.close());
      const searchKeeper = new SearchKeeper(index, intake, chores, log);
      hooks.healthChecks.push(async () => (await searchKeeper.condition()).outage?.word);
      const scouting = assembleScouting({
        options,
        hooks,
        staff,
        chores,
        fetcher: crawler.fetcher,
        store: store.notes('routes'),
        crawl: (site): Promise<boolean> => prospector.crawl(site),
      });
      const refusals = new Refusals(backend.notes('refusals'));
      const crawls = new CrawlKeeper(crawler, repository, scouting, holds, refusals);
      const dismissals = new Dismissals(detectors, chores, store.notes('dismissals'));
      const orderBook = new OrderBook(backend.notes('watches'));
      const alerts = new Alerts(backend.notes('outages'), log);
      const holdAlerts = new Alerts(backend.notes('held removals'), log, HOLD);
      for (const each of [alerts, holdAlerts])
        each.listen(({ type, site, reason, since }) =>
          feeds.announce(`site.${type}`, { site, reason, since: new Date(since).toISOString() }),
        );
      const blocks = new BlockList(backend.notes('removed pages'), repository, intake);
      const parts = {
        repository,
        intake,
        detectors,
        dismissals,
        orderBook,
        alerts,
        holdKeeper: new HoldKeeper({ repository, intake, chores, alerts: holdAlerts }),
        blocks,
        refusals,
        chores,
        crawls,
        holds,
        limits,
        log,
      };

      const obsolete = await orderBook.reconcile(repository, intake, holds);
      await blocks.reconcile(holds);
      await crawls.resume();
      intake.listen(logReceipts(log));
      const supervisor = new Supervisor(parts, new Waitlist(parts, backend.notes('waiting watches')));

      const discovery = new Discovery(dialling, transport, crawler.fetcher, backend.notes('offered-hosts'));
      const routes = new RouteKeeper(parts, supervisor, discovery);
      const desk = siteDesk(parts, supervisor, discovery, routes);
      const takeOn = async (concerns: SiteFilter): Promise<void> => {
        await blocks.reconcile(concerns);
        const states = await watchesWhere(repository, concerns);
        supervisor.takeOn(concerns, states);
        await routes.takeOn(states);
      };
      const service = await backend.enlist({ parts, supervisor, feeds, desk, takeOn });
      const hosts = {
        privateHosts: backend.notes<string>('private-hosts'),
        publicHosts: store.notes<true>('public-hosts'),
      };
      const privacy = startPrivacy(parts, supervisor.waitlist, { ...network, ...hosts }, options, hooks);
      const commands = indexerCommands(parts, service.desk, supervisor.waitlist, searchKeeper);
      commands.status = withSearchStatus(commands.status, privacy, searchKeeper);
      const searches = new HeardSearches(warn);
      const interests = new InterestBoard();
      const regions = startRegions({ store, hooks, interests, searches, crawler, status: commands.status, log: warn });
      const prospector = new Prospector({
        staff,
        repository,
        intake,
        chores,
        hooks,
        store: new SqliteCandidateStore(folder.file('candidates.db')),
        fetcher: crawler.fetcher,
        watches: watchesThrough(commands, orderBook, supervisor.waitlist),
        options: probing,
      });
      prospector.handOverTo(async ({ site, page }) => {
        await prospector.explain(site, 'it is crawled once it passes: see `aglets scouts`');
        await scouting.enter(site, 'waiting', page);
      });
      await prospector.load();
      const { search } = commands;
      const profiles = new Profiles({ staff, store, board: interests, search, index, clock: systemClock, warn });
      hooks.onStop(() => profiles.close());
      hooks.metrics.push(...indexerMetrics(() => commands.status({})));
      const searching = searchDesk(search, { confine: (query) => privacy.confine(query), heard: searches, profiles });
      const watchedSites = async (): Promise<string[]> => orderBook.watches().map(({ site }) => site);
      return {
        commands: {
          ...commands,
          ...service.commands,
          ...feeds.commands,
          ...profiles.commands,
          ...regions,
          ...prospector.commands,
        },
        routes: feeds.routes,
        search: searchApi(searching).use(
          searchPage(searching, {
            sites: watchedSites,
            isShown: (site) => privacy.isShown(site),
            advertise: options.advertise,
            warn,
          }),
        ),
        // Digests can make the supervisor send aglets, so they wait for the runtime.
        async onStarted() {
          for (const watch of obsolete) void dismissals.dismiss(watch);
          await intake.start();
          supervisor.start();
          await takeOn(holds);
          service.start();
          await staff.start();
        },
      };
    },
  };
}
