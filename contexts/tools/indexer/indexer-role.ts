import fs from 'node:fs';
import { withIds } from '../../../atp/addresses/key-address.ts';
import { ProxySettings } from '../../../atp/connections/proxy-settings.ts';
import { systemClock } from '../../common/time/clock.ts';
import { siteActions } from '../../indexer/actions/site-actions.ts';
import { BackgroundTasks } from '../../indexer/background-tasks.ts';
import { indexerCommands } from '../../indexer/commands/indexer-commands.ts';
import { withSearchStatus } from '../../indexer/commands/search-status.ts';
import { DETECTOR_BUNDLE } from '../../indexer/detectors/detector-bundle.ts';
import { Detectors } from '../../indexer/detectors/detectors.ts';
import { Dismissals } from '../../indexer/detectors/dismissals.ts';
import { Feeds } from '../../indexer/feeds/feeds.ts';
import { indexerMetrics } from '../../indexer/indexer-metrics.ts';
import { Intake } from '../../indexer/intake/intake.ts';
import { logReceipts } from '../../indexer/intake/receipt-log.ts';
import type { IndexerLimits } from '../../indexer/parts.ts';
import { BlockList } from '../../indexer/removing/block-list.ts';
import { CrawledSites } from '../../indexer/routes/crawled-sites.ts';
import { HostFinder } from '../../indexer/routes/host-finder.ts';
import { Refusals } from '../../indexer/routes/refusals.ts';
import { HeardSearches } from '../../indexer/search/heard-searches.ts';
import { searchPage } from '../../indexer/search/page/search-page.ts';
import { startPrivacy } from '../../indexer/search/privacy/start-privacy.ts';
import { publicSearch } from '../../indexer/search/public-search.ts';
import { searchApi } from '../../indexer/search/search-api.ts';
import { WholeSearch } from '../../indexer/search/whole-search.ts';
import { BuiltInAglets, type BuiltInBundles, readBuiltInBundles } from '../../indexer/steering/built-in-aglets.ts';
import { type ProbingOptions, SiteDiscovery } from '../../indexer/steering/discovery/site-discovery.ts';
import { SqliteCandidateStore } from '../../indexer/steering/discovery/sqlite-candidate-store.ts';
import { watchesThrough } from '../../indexer/steering/discovery/watches.ts';
import { Profiles } from '../../indexer/steering/profiles/profiles.ts';
import { InterestBoard } from '../../indexer/steering/regions/interest-board.ts';
import { startRegions } from '../../indexer/steering/regions/start-regions.ts';
import { assembleScouting } from '../../indexer/steering/scouting/assembly.ts';
import { Alerts } from '../../indexer/supervision/alerts.ts';
import { HeldRemovals, HOLD } from '../../indexer/supervision/held-removals.ts';
import { RouteSwitcher } from '../../indexer/supervision/route-switcher.ts';
import { Supervisor } from '../../indexer/supervision/supervisor.ts';
import { Waitlist } from '../../indexer/supervision/waitlist.ts';
import { WatchCopies } from '../../indexer/watch-copies.ts';
import { type SiteFilter, watchesWhere } from '../../indexer/watches.ts';
import { type Bundle, readBundle } from '../../runtime/bundler/bundle.ts';
import type { Log } from '../../runtime/core/events.ts';
import type { Role } from '../../server/role.ts';
import { Crawler } from '../../sites/crawler/crawler.ts';
import { openBackend } from './open-backend.ts';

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
  builtIns?: BuiltInBundles;
  probing?: ProbingOptions;
}

/** Makes an aglet server an indexer: it sends out detectors, takes in their digests and answers searches. */
export function indexerRole(options: IndexerOptions = {}): Role {
  const {
    bundle = readBundle(fs.readFileSync(DETECTOR_BUNDLE, 'utf8')),
    builtIns: builtInBundles = readBuiltInBundles(),
    probing,
    ...overrides
  } = options;
  const limits = { ...DEFAULT_LIMITS, ...overrides };
  return {
    nativeBundles: [bundle, ...Object.values(builtInBundles)].map(({ hash }) => hash),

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
      const builtIns = new BuiltInAglets(runtime, store, builtInBundles);
      await builtIns.benchOutdated();
      const detectors = new Detectors(runtime, bundle, store.aglets, backend.fellows);
      const intake = new Intake({ ...backend, slowSearchMs: limits.slowSearchMs }, log);
      hooks.onStop(() => intake.close());

      const tasks = new BackgroundTasks(limits.firstRetryMs, warn);
      hooks.onStop(() => tasks.close());
      const wholeSearch = new WholeSearch(index, intake, tasks, log);
      hooks.healthChecks.push(async () => (await wholeSearch.condition()).outage?.word);
      const scouting = assembleScouting({
        options,
        hooks,
        builtIns,
        tasks,
        fetcher: crawler.fetcher,
        store: store.notes('routes'),
        crawl: (site): Promise<boolean> => discovery.crawl(site),
      });
      const refusals = new Refusals(backend.notes('refusals'));
      const crawls = new CrawledSites(crawler, repository, scouting, holds, refusals);
      const dismissals = new Dismissals(detectors, tasks, store.notes('dismissals'));
      const watchCopies = new WatchCopies(backend.notes('watches'));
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
        watchCopies,
        alerts,
        heldRemovals: new HeldRemovals({ repository, intake, tasks, alerts: holdAlerts }),
        blocks,
        refusals,
        tasks,
        crawls,
        holds,
        limits,
        log,
      };

      const obsolete = await watchCopies.reconcile(repository, intake, holds);
      await blocks.reconcile(holds);
      await crawls.resume();
      intake.listen(logReceipts(log));
      const supervisor = new Supervisor(parts, new Waitlist(parts, backend.notes('waiting watches')));

      const hostFinder = new HostFinder(dialling, transport, crawler.fetcher, backend.notes('offered-hosts'));
      const routes = new RouteSwitcher(parts, supervisor, hostFinder);
      const actions = siteActions(parts, supervisor, hostFinder, routes);
      const takeOn = async (concerns: SiteFilter): Promise<void> => {
        await blocks.reconcile(concerns);
        const states = await watchesWhere(repository, concerns);
        supervisor.takeOn(concerns, states);
        await routes.takeOn(states);
      };
      const service = await backend.enlist({ parts, supervisor, feeds, actions, takeOn });
      const hosts = {
        privateHosts: backend.notes<string>('private-hosts'),
        publicHosts: store.notes<true>('public-hosts'),
      };
      const privacy = startPrivacy(parts, supervisor.waitlist, { ...network, ...hosts }, options, hooks);
      const commands = indexerCommands(parts, service.actions, supervisor.waitlist, wholeSearch);
      commands.status = withSearchStatus(commands.status, privacy, wholeSearch);
      const searches = new HeardSearches(warn);
      const interests = new InterestBoard();
      const regions = startRegions({ store, hooks, interests, searches, crawler, status: commands.status, log: warn });
      const discovery = new SiteDiscovery({
        builtIns,
        repository,
        intake,
        tasks,
        hooks,
        store: new SqliteCandidateStore(folder.file('candidates.db')),
        fetcher: crawler.fetcher,
        watches: watchesThrough(commands, watchCopies, supervisor.waitlist),
        options: probing,
      });
      discovery.handOverTo(async ({ site, page }) => {
        await discovery.explain(site, 'it is crawled once it passes: see `aglets scouts`');
        await scouting.enter(site, 'waiting', page);
      });
      await discovery.load();
      const { search } = commands;
      const profiles = new Profiles({ builtIns, store, board: interests, search, index, clock: systemClock, warn });
      hooks.onStop(() => profiles.close());
      hooks.metrics.push(...indexerMetrics(() => commands.status({})));
      const searching = publicSearch(search, { confine: (query) => privacy.confine(query), heard: searches, profiles });
      const watchedSites = async (): Promise<string[]> => watchCopies.watches().map(({ site }) => site);
      return {
        commands: {
          ...commands,
          ...service.commands,
          ...feeds.commands,
          ...profiles.commands,
          ...regions,
          ...discovery.commands,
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
          await builtIns.start();
        },
      };
    },
  };
}
