import type { Contract, Site, WatchOrders } from 'aglets';

const SECOND = 1000;
const HEARTBEAT_MS = { least: 5 * SECOND, most: 60 * SECOND };
/** At home there is no link to lose, and there may be very many detectors. */
const LONGEST_HEARTBEAT_AT_HOME_MS = 900 * SECOND;
/** How often a live site is surveyed all the same, in case its host has missed an edit. */
const SAFETY_NET_MS = 900 * SECOND;
const RETRY_MS = { first: 30 * SECOND, most: 3600 * SECOND };
/** The share of the delay that may pass between two surveys. The rest is for the pass and its delivery. */
const SURVEY_SHARE = 0.8;

/** How long a detector leaves off while too many of its digests are on their way. */
export const PAUSE_MS = { least: 100, most: 5000 };

/** Ask the host for the delay that the indexer wants. A detector that looks only when asked has no contract. */
export async function agreeContract(
  site: Site,
  { schedule, maxDelayMs, isCrawl }: WatchOrders,
): Promise<Contract | undefined> {
  if (schedule === 'manual') return undefined;
  const offer = await site.negotiate(maxDelayMs ?? SAFETY_NET_MS);
  const most = isCrawl ? LONGEST_HEARTBEAT_AT_HOME_MS : HEARTBEAT_MS.most;
  const heartbeatMs = Math.min(Math.max(offer.delayMs / 2, HEARTBEAT_MS.least), most);
  return { isLive: offer.isLive, heartbeatMs, delayMs: maxDelayMs === undefined ? undefined : offer.delayMs };
}

/** The time from the start of one survey to the next, unless a cron schedule alone decides that. */
export function surveyInterval({ delayMs, isLive }: Contract, failures: number): number | undefined {
  if (delayMs === undefined) return undefined;
  const interval = isLive ? SAFETY_NET_MS : delayMs * SURVEY_SHARE;
  return failures > 0 ? Math.min(interval, RETRY_MS.first * 2 ** (failures - 1), RETRY_MS.most) : interval;
}
