import { withIds } from '../../../atp/addresses/key-address.ts';
import { ProxySettings } from '../../../atp/connections/proxy-settings.ts';
import type { Clock } from '../../common/time/clock.ts';
import type { Log } from '../../runtime/core/events.ts';
import type { RoleServer } from '../../server/role.ts';
import { Crawler } from '../../sites/crawler/crawler.ts';
import type { Backend } from '../backend/backend.ts';
import { BackgroundTasks } from '../background-tasks.ts';
import type { SendingLimits } from '../detectors/detector-sender.ts';
import { Feeds } from '../feeds/feeds.ts';
import { Intake } from '../intake/intake.ts';
import { logReceipts } from '../intake/receipt-log.ts';
import { WholeSearch } from '../search/whole-search.ts';

export interface IndexerLimits extends SendingLimits {
  firstRetryMs: number;
  /** How many heartbeats may be missed before a detector counts as silent. */
  missedHeartbeats: number;
  /** How long search may take over some changes before `status` says that it is slow. */
  slowSearchMs: number;
  /** How long a member of a cluster keeps its sites without a sign of life. */
  leaseMs: number;
}

export const INDEXER_LIMITS: IndexerLimits = {
  digestWaitMs: 20_000,
  firstRetryMs: 2000,
  missedHeartbeats: 2.5,
  inventorySize: 10_000_000,
  // Sooner than a request to a frozen server is given up, and than `sync` loses patience.
  slowSearchMs: 10_000,
  leaseMs: 10_000,
};

export type Basics = ReturnType<typeof assembleBasics>;

/** What runs beneath the watches: digests come in, search and the feeds follow, and the crawler fetches. */
export function assembleBasics(server: RoleServer, backend: Backend, clock: Clock, limits: IndexerLimits) {
  const { runtime, folder, hooks, dialling, options, sites } = server;
  const log: Log = (text, level) => runtime.events.log(withIds(text), level);
  const warn: Log = (text, level = 'warn') => log(text, level);
  const network = { resolver: dialling.resolver, tls: dialling.tls, proxies: new ProxySettings(process.env) };
  const feeds = new Feeds(backend.repository, backend.feedStore, warn, { network, clock });
  hooks.onStop(() => feeds.close());
  const crawler = new Crawler({
    options,
    hooks,
    clock,
    ...network,
    holds: backend.notes('held-hosts'),
    databaseFile: folder.file('crawl.db'),
    warn: (text) => runtime.events.log(text, 'warn'),
  });
  sites.ownSite = (url) => crawler.crawls.site(url);
  const intake = new Intake({ ...backend, slowSearchMs: limits.slowSearchMs }, log, clock);
  hooks.onStop(() => intake.close());
  intake.listen(logReceipts(log));
  const tasks = new BackgroundTasks(clock, limits.firstRetryMs, warn);
  hooks.onStop(() => tasks.close());
  const index = new WholeSearch(backend.index, intake, tasks, log);
  hooks.healthChecks.push(async () => (await index.condition()).outage?.word);
  const { repository, holds } = backend;
  return { backend, repository, holds, clock, limits, log, warn, network, feeds, crawler, intake, tasks, index };
}
