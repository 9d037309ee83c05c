import type { Shortage } from './quota.ts';
import type { Score } from './steering.ts';

// What the schedule tells an operator. Times are in ISO 8601.

export interface BudgetReport {
  /** Such as `500/hour`. */
  rate: string;
  /** In the period up to now. */
  spent: number;
}

export type CrawlLimit = 'max-pages' | Shortage | 'site-budget' | 'indexer-budget';

/** Whether it is at a limit that no waiting lifts, as that of a budget is. */
export function isFull({ limits }: CrawlReport): boolean {
  return limits.some((limit) => !limit.endsWith('-budget'));
}

export interface CrawlReport {
  /** The bounds of its pages' intervals, unless only a cron schedule or `sync` has them visited. */
  intervals?: { leastMs: number; greatestMs: number };
  /** URLs that are known and have not been fetched. */
  waiting: number;
  /** URLs whose next visit is due. */
  due: number;
  /** Of the page that was checked longest ago. Undefined while the index has pages that the crawl has not seen. */
  oldestCheck?: string;
  nextVisit?: string;
  isSteered: boolean;
  isInPass: boolean;
  /** The pause between requests that is in force, and until when none is sent. */
  pace?: { delayMs: number; heldUntil?: string; heldBecause?: string };
  maxPages: number;
  /** What the site takes in `crawl.db`, and may take. */
  bytes: number;
  maxBytes: number;
  /** How many URLs `maxPages` lets it fetch, pages or not, if that is what has stopped it. */
  reachedFetchLimit?: number;
  siteBudget?: BudgetReport;
  indexerBudget?: BudgetReport;
  /** What keeps URLs from being fetched now. */
  limits: CrawlLimit[];
}

/** Why a URL has its place. */
export interface Rank {
  state: 'waiting' | 'due' | 'scheduled' | 'on-request';
  /** Its promise until it is read, and then its relevance. */
  score: Score;
  depth: number;
  /** Among the site's waiting URLs, or among its due ones. The first is 1. */
  place?: { number: number; of: number };
  /** The links that its promise comes from. */
  links: { source: string; anchor: string; sourceRelevance: number }[];
  sitemap: { lastmod?: string; changeFrequency?: string; priority: number; isNewer: boolean };
  /** Once it has been fetched. */
  revisit?: {
    isPage: boolean;
    intervalMs: number;
    /** The estimate of the mean time between its changes. */
    changeEveryMs: number;
    chanceOfChange: number;
    weight: number;
    /** In weighted hours of freshness that a visit now is expected to win. */
    priority: number;
    failures: number;
    lastCheck?: string;
    nextVisit?: string;
    /** The last few visits, oldest first. */
    history: { at: string; isChanged: boolean }[];
  };
}
