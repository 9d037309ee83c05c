import { keyIn, withIds } from '../../../atp/addresses/key-address.ts';
import { messageOf } from '../../../lib/error-record.ts';
import { exclusionOf } from '../../../lib/watch-paths.ts';
import { type CrawlReport, isFull, type Rank } from '../../crawler/schedule/reports.ts';
import type { IndexerParts } from '../parts.ts';
import { type PageStatus, type SiteStatus, watchCommand } from '../reports.ts';
import { textVersionOf } from '../repository/contents.ts';
import type { Orders, SiteRecord, Watch } from '../repository/repository.ts';
import { CRAWL, whyThisRoute } from '../routes/routing.ts';
import type { Supervisor } from '../supervision/supervisor.ts';
import { crawlsReason } from './crawls-reason.ts';

const NO_COUNTS = { pages: 0, bytesReceived: 0, heldRemovals: 0, failures: [], failureCount: 0 };
/** A live site's detector that reports this much lag has edits on the way, and speaks again when they are through. */
const BEHIND_MS = 1000;

/** What may keep a site's index from being current. */
interface Troubles {
  stall: string;
  fault: string | undefined;
  rest: string | undefined;
  isSilent: boolean;
}

/** From what the indexer has heard. It asks no host. */
export function siteStatus(parts: IndexerParts, supervisor: Supervisor, record: SiteRecord): SiteStatus {
  const { watch, contract, error } = record;
  const { waitlist } = supervisor;
  const troubles = troublesOf(parts, supervisor, record);
  const { stall, fault, rest, isSilent } = troubles;
  const crawl = watch.host === CRAWL ? parts.crawls.crawler.reportOn(watch.site) : undefined;
  const lagMs = lagOf(record, troubles, crawl);
  const promisedMs = crawl ? crawl.intervals?.greatestMs : contract?.delayMs;
  const next = waitlist.get(watch.site);
  return {
    ...statusOfOrders(parts, watch),
    ...statusOfRecord(record),
    next: next && { command: watchCommand(next), reason: withIds(waitlist.reasonFor(next)) },
    state: stateOf(record, troubles, crawl),
    problem: stall || (fault ?? rest ?? (isSilent ? undefined : error) ?? parts.alerts.outageOf(watch.site)?.reason),
    contract,
    crawl,
    lagMs,
    isLate: lagMs !== undefined && lagMs > (promisedMs ?? Number.POSITIVE_INFINITY),
  };
}

function troublesOf({ intake }: IndexerParts, supervisor: Supervisor, record: SiteRecord): Troubles {
  const { watch, contract, lastContact } = record;
  return {
    stall: intake.problem && `Digests wait, because the index cannot be written: ${intake.problem}`,
    fault: supervisor.explainFault(record),
    rest: supervisor.lookout.restOf(watch.site),
    isSilent: contract !== undefined && Date.now() - lastContact > supervisor.lookout.patienceMs(contract),
  };
}

function stateOf(record: SiteRecord, troubles: Troubles, crawl: CrawlReport | undefined): SiteStatus['state'] {
  const { contract, error, status, currentAt } = record;
  if (troubles.stall) return 'stalled';
  if (troubles.fault) return 'repairing';
  if (troubles.rest) return 'resting';
  if (troubles.isSilent) return 'silent';
  if (error) return 'failing';
  if (crawl && isFull(crawl)) return 'limited';
  if (!contract) return 'manual';
  if (crawl?.limits.length) return 'limited';
  const isUnread = crawl ? crawl.isInPass || crawl.waiting > 0 : currentAt === undefined;
  return isUnread || isBehind(record) || status === 'ready' || status === 'looking' ? 'reading' : 'quiet';
}

function lagOf(record: SiteRecord, troubles: Troubles, crawl: CrawlReport | undefined): number | undefined {
  const { contract, error, lastContact, currentAt } = record;
  // A crawl knows nothing of a page since its last visit, whatever its detector says.
  if (crawl) return crawl.oldestCheck ? Math.max(Date.now() - Date.parse(crawl.oldestCheck), 0) : undefined;
  if (currentAt === undefined) return undefined;
  // A detector that keeps its heartbeat would have spoken if it had found anything since.
  const keepsHeartbeat = contract && !error && !Object.values(troubles).some(Boolean);
  return Math.max((keepsHeartbeat && !isBehind(record) ? lastContact : Date.now()) - currentAt, 0);
}

function isBehind({ contract, lastContact, currentAt = lastContact }: SiteRecord): boolean {
  return contract?.isLive === true && lastContact - currentAt >= BEHIND_MS;
}

/** Of a site whose first watch waits for its host. */
export function waitingStatus(parts: IndexerParts, { waitlist }: Supervisor, orders: Orders): SiteStatus {
  return {
    ...statusOfOrders(parts, orders),
    ...NO_COUNTS,
    state: 'waiting',
    isLate: false,
    problem: withIds(waitlist.reasonFor(orders)),
  };
}

/** Of a site in a cluster, when its member cannot say more. Without a `record`, neither can the database. */
export function stalledStatus(parts: IndexerParts, orders: Orders, problem: string, record?: SiteRecord): SiteStatus {
  return {
    ...statusOfOrders(parts, orders),
    ...(record ? statusOfRecord(record) : NO_COUNTS),
    state: 'stalled',
    problem,
    isConnected: undefined,
    isLate: false,
    isUncounted: record ? undefined : true,
  };
}

function statusOfRecord(record: SiteRecord): Pick<SiteStatus, 'agletId' | 'lastContact' | keyof typeof NO_COUNTS> {
  const { watch, lastContact, pages, bytesReceived, heldRemovals, failures, failureCount } = record;
  return {
    agletId: watch.agletId,
    lastContact: lastContact === 0 ? undefined : new Date(lastContact).toISOString(),
    pages,
    bytesReceived,
    heldRemovals,
    failures,
    failureCount,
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
    if (textVersion === textVersionOf(seen.content)) return page;
    const holder = watch.host === CRAWL ? 'the crawl' : 'its host';
    return { ...page, reason: `${holder} has ${isIndexed ? 'a newer version' : 'it'}, which the next pass will bring` };
  } catch (error) {
    return { ...page, reason: `its host cannot be asked. ${messageOf(error)}` };
  }
}
