import { type CrawlReport, isFull } from '../../sites/crawler/schedule/reports.ts';

// The command, the console and the metrics all go by this. It runs in the browser too.

type Tone = 'good' | 'info' | 'neutral' | 'warn' | 'bad';

export const SITE_STATES = {
  quiet: ['good', 'its detector is alive, and has nothing more to report'],
  reading: ['info', 'a pass is under way'],
  manual: ['neutral', 'it is looked at only when you sync it'],
  resting: ['neutral', 'its host does not let its detector work now'],
  limited: ['warn', 'it has more to fetch than its limits allow now'],
  incomplete: ['warn', 'part of it cannot be read'],
  holding: ['warn', 'removals wait for your approval'],
  empty: ['warn', 'nothing of it is indexed, or nearly nothing'],
  'standing-in': ['warn', 'a crawl revisits the pages that it has, and new pages wait for its host'],
  repairing: ['warn', 'it is getting a new detector'],
  waiting: ['warn', 'its host has yet to take the detector'],
  failing: ['bad', 'its detector cannot look at the site'],
  unreachable: ['bad', 'the last attempt to reach its detector failed'],
  silent: ['bad', 'its detector has missed its heartbeats'],
  refused: ['bad', 'its host has turned its detector away, so it is neither pushed nor crawled'],
  stalled: ['bad', 'its changes wait, and none is lost'],
} as const satisfies Record<string, readonly [tone: Tone, meaning: string]>;

export type SiteState = keyof typeof SITE_STATES;

/** Whether somebody should look. A crawl that keeps to its budget does as it was told. */
export function isTroubled({ state, crawl }: { state: SiteState; crawl?: CrawlReport }): boolean {
  if (state === 'limited') return crawl !== undefined && isFull(crawl);
  return ['warn', 'bad'].includes(SITE_STATES[state][0]);
}

/** Whether the site may have changes that nobody is looking for. */
export function isOutOfTouch(state: SiteState): boolean {
  return SITE_STATES[state][0] === 'bad' || ['repairing', 'waiting'].includes(state);
}
