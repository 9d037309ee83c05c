import type { WatchOrders } from 'aglets';
import type { Reporter } from './reporter.ts';

/** With this many digests on their way, the detector leaves off. */
const MAX_BACKLOG = {
  /** So that changes pile up on the site, and not in the outbox. */
  reading: 4,
  /** The backlog is shared with the owner's other detectors here, and a busy one must not silence the rest. */
  heartbeats: 32,
};
/** At home no link is to be spared, and the detectors of all crawled sites share the backlog. */
const FACTOR_AT_HOME = 16;

export const PAUSE_MS = { least: 100, most: 5000 };

export async function isCongested(
  reporter: Reporter,
  { isCrawl }: WatchOrders,
  work: keyof typeof MAX_BACKLOG,
): Promise<boolean> {
  return (await reporter.backlog()) >= MAX_BACKLOG[work] * (isCrawl ? FACTOR_AT_HOME : 1);
}
