import { keyIn, withIds } from '../../../atp/key-address.ts';
import { messageOf } from '../../../lib/error-record.ts';
import { exclusionOf } from '../../../lib/watch-paths.ts';
import type { CrawlReport, Rank } from '../../crawler/schedule/reports.ts';
import { versionOf } from '../../digests/version.ts';
import type { IndexerParts } from '../parts.ts';
import { type PageStatus, type SiteStatus, watchCommand } from '../reports.ts';
import type { Orders, SiteRecord, Watch } from '../repository/repository.ts';
import { CRAWL, whyThisRoute } from '../routes/routing.ts';
import type { Supervisor } from '../supervision/supervisor.ts';
import { crawlsReason } from './crawls-reason.ts';

const NOTHING = { pages: 0, bytesReceived: 0, heldRemovals: 0, failures: [], failureCount: 0, isLate: false };

/** From what the indexer has heard. It asks no host. */
export function siteStatus(parts: IndexerParts, supervisor: Supervisor, record: SiteRecord): SiteStatus {
  const { alerts } = parts;
  const { watch, contract, status, error, lastContact, currentAt } = record;
  const fault = supervisor.faultOf(record);
  const rest = supervisor.restOf(watch.site);
  const { pages, bytesReceived, heldRemovals, failures, failureCount } = record;
  const now = Date.now();
  const isSilent = contract !== undefined && now - lastContact > supervisor.patienceMs(contract);
  const stall = parts.intake.problem && `Digests wait, because the index cannot be written: ${parts.intake.problem}`;
  // A detector that keeps its heartbeat would have spoken if it had found anything since.
  const knownAt = contract && !isSilent && !fault && !rest && !error && !stall ? lastContact : now;
  const crawl = watch.host === CRAWL ? parts.crawls.crawler.reportOn(watch.site) : undefined;
  // A crawl knows nothing of a page since its last visit, whatever its detector says.
  const age = crawl ? now - Date.parse(crawl.oldestCheck ?? '') : knownAt - (currentAt ?? Number.NaN);
  const lagMs = Number.isNaN(age) ? undefined : Math.max(age, 0);
  const promisedMs = crawl ? crawl.intervals?.greatestMs : contract?.delayMs;

  let state: SiteStatus['state'] = contract ? 'quiet' : 'manual';
  const isUnread = crawl ? crawl.isInPass || hasUnfetched(crawl) : currentAt === undefined;
  if (contract && (isUnread || status === 'ready' || status === 'looking')) state = 'reading';
  if (contract && crawl?.limits.some((limit) => limit !== 'max-pages')) state = 'limited';
  if (error) state = 'failing';
  if (isSilent) state = 'silent';
  if (rest) state = 'resting';
  if (fault) state = 'repairing';
  if (stall) state = 'stalled';
  const next = supervisor.waitlist.get(watch.site);
  return {
    ...statusOfOrders(parts, watch),
    agletId: watch.agletId,
    next: next && { command: watchCommand(next), reason: withIds(supervisor.waitlist.reasonFor(next)) },
    state,
    problem: stall || (fault ?? rest ?? (isSilent ? undefined : error) ?? alerts.outageOf(watch.site)?.reason),
    lastContact: lastContact === 0 ? undefined : new Date(lastContact).toISOString(),
    contract,
    crawl,
    lagMs,
    isLate: lagMs !== undefined && lagMs > (promisedMs ?? Number.POSITIVE_INFINITY),
    pages,
    bytesReceived,
    heldRemovals,
    failures,
    failureCount,
  };
}

function hasUnfetched({ waiting, limits }: CrawlReport): boolean {
  return waiting > 0 && !limits.includes('max-pages');
}

/** Of a site whose first watch waits for its host. */
export function waitingStatus(parts: IndexerParts, { waitlist }: Supervisor, orders: Orders): SiteStatus {
  return {
    ...statusOfOrders(parts, orders),
    ...NOTHING,
    state: 'waiting',
    problem: withIds(waitlist.reasonFor(orders)),
  };
}

/** Of a site in a cluster, when its member cannot say more. Without a `record`, neither can the database. */
export function stalledStatus(parts: IndexerParts, orders: Orders, problem: string, record?: SiteRecord): SiteStatus {
  const { pages, bytesReceived, heldRemovals, failures, failureCount } = record ?? NOTHING;
  return {
    ...statusOfOrders(parts, orders),
    ...{ pages, bytesReceived, heldRemovals, failures, failureCount },
    agletId: record?.watch.agletId,
    lastContact: record?.lastContact ? new Date(record.lastContact).toISOString() : undefined,
    state: 'stalled',
    problem,
    isConnected: undefined,
    isLate: false,
    isUncounted: record ? undefined : true,
  };
}

function statusOfOrders(
  { detectors }: IndexerParts,
  orders: Orders,
): Pick<SiteStatus, 'site' | 'host' | 'route' | 'routeReason' | 'command' | 'isConnected'> {
  const { site, host } = orders;
  const isConnected = keyIn(host) === undefined ? undefined : detectors.isConnected(host);
  const route = host === CRAWL ? 'crawl' : 'push';
  return {
    site,
    host: withIds(host),
    route,
    routeReason: whyThisRoute(orders),
    command: watchCommand(orders),
    isConnected,
  };
}

/** Whether a page is in the index, and why not, or why its copy may be out of date. */
export async function pageStatus(parts: IndexerParts, watch: Watch, url: string): Promise<PageStatus> {
  const rank = watch.host === CRAWL ? await parts.crawls.crawler.rankOf(url) : undefined;
  return { ...(await standingOf(parts, watch, url, rank)), rank };
}

async function standingOf(
  { repository, detectors }: IndexerParts,
  watch: Watch,
  url: string,
  rank: Rank | undefined,
): Promise<PageStatus> {
  const { textVersion, isHeld, failure } = await repository.standing(watch.site, url);
  const isIndexed = textVersion !== undefined;
  const page = { url, isIndexed };
  if (isHeld) return { ...page, reason: 'it has vanished, and its removal is held' };
  if (failure) return { ...page, reason: `it cannot be read: ${failure}` };
  const exclusion = exclusionOf(url, watch.rules);
  if (exclusion) return { ...page, reason: exclusion };
  // To examine it would fetch it, out of its turn and beyond any budget.
  if (rank && !rank.revisit) return { ...page, reason: 'the crawl has yet to fetch it' };
  try {
    const seen = await detectors.examine(watch, url);
    if ('reason' in seen)
      return { ...page, reason: watch.host === CRAWL ? crawlsReason(seen.reason, rank !== undefined) : seen.reason };
    if (textVersion === versionOf(seen.content)) return page;
    const holder = watch.host === CRAWL ? 'the crawl' : 'its host';
    return { ...page, reason: `${holder} has ${isIndexed ? 'a newer version' : 'it'}, which the next pass will bring` };
  } catch (error) {
    return { ...page, reason: `its host cannot be asked. ${messageOf(error)}` };
  }
}
