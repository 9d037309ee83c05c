import { counted, describeDuration, formatSize, grouped, percent } from '../../../common/figures.ts';
import { describePages } from '../../../indexer/reports/reports.ts';
import type { BudgetReport, CrawlLimit, CrawlReport, Rank } from '../../../sites/crawler/schedule/reports.ts';

export type Row = [label: string, text: string | undefined];

const ago = (time: string): string => `${describeDuration(Math.max(Date.now() - Date.parse(time), 0))} ago`;
const hence = (time: string): string => `in ${describeDuration(Math.max(Date.parse(time) - Date.now(), 0))}`;
const figure = (value: number): string => String(Number(value.toPrecision(3)));

export function describeIntervals({ intervals }: CrawlReport): string | undefined {
  if (!intervals) return undefined;
  const [least, greatest] = [intervals.leastMs, intervals.greatestMs].map(describeDuration);
  return `each page is revisited by how often it changes, after ${least} to ${greatest}`;
}

/** The limits that a crawl has, whether or not they hold it back now. */
export function describeBudgets({ maxPages, maxBytes, siteBudget, indexerBudget }: CrawlReport): string {
  const budgets = [
    describePages(maxPages),
    formatSize(maxBytes),
    siteBudget && `requests at ${siteBudget.rate}`,
    indexerBudget && `requests of all crawls at ${indexerBudget.rate}`,
  ];
  return budgets.filter(Boolean).join('; ');
}

/** What keeps the crawl from fetching more, if anything does. */
function describeLimits(crawl: CrawlReport): string | undefined {
  const { limits, maxPages, maxBytes, reachedFetchLimit, siteBudget, indexerBudget } = crawl;
  const fetches =
    reachedFetchLimit && ` (it allows fetching ${counted(reachedFetchLimit, 'URL')}, and most were no pages)`;
  const words: Record<CrawlLimit, string> = {
    'max-pages': `--max-pages ${maxPages}${fetches ?? ''}`,
    'max-bytes': `--crawl-max-bytes ${formatSize(maxBytes)}`,
    disk: "the indexer's disk, which is nearly full",
    'site-budget': `the site's budget (--max-requests ${siteBudget?.rate})`,
    'indexer-budget': `the indexer's budget (--crawl-max-requests ${indexerBudget?.rate})`,
  };
  return limits.map((limit) => words[limit]).join(' and ') || undefined;
}

const REMEDIES: Partial<Record<CrawlLimit, string>> = {
  'max-pages': 'To fetch more, watch the site again with a greater --max-pages.',
  'max-bytes': 'To fetch more, raise that, or crawl.maxBytes in the config file.',
  disk: 'To fetch more, make room there.',
};

function remedyFor({ limits }: CrawlReport): string | undefined {
  return limits.map((limit) => REMEDIES[limit]).find(Boolean);
}

/** For a sync that has left URLs in the frontier. */
export function describeShortfall(site: string, crawl: CrawlReport): string | undefined {
  const limits = describeLimits(crawl);
  if (!limits || crawl.waiting === 0) return undefined;
  const shortfall = `${site} has ${counted(crawl.waiting, 'URL')} that the crawl has found and not fetched, because of ${limits}.`;
  return [shortfall, remedyFor(crawl)].filter(Boolean).join(' ');
}

export function crawlRows(crawl: CrawlReport): Row[] {
  const { waiting, due, nextVisit, isSteered, siteBudget, indexerBudget } = crawl;
  const spent = (budget: BudgetReport | undefined, whose: string): string[] =>
    budget ? [`${grouped(budget.spent)} of ${whose} ${budget.rate} spent`] : [];
  const limits = describeLimits(crawl);
  const isRationed = crawl.limits.some((limit) => !REMEDIES[limit]);
  const next = nextVisit && `none is due; the next is ${hence(nextVisit)}`;
  return [
    ['Revisits', due > 0 ? `${counted(due, 'URL')} due` : next],
    [
      'Frontier',
      waiting > 0 ? `${counted(waiting, 'URL')} not fetched yet; ${isSteered ? 'best' : 'nearest'} first` : undefined,
    ],
    ['Pace', crawl.pace && describePace(crawl.pace)],
    ['Requests', [...spent(siteBudget, "the site's"), ...spent(indexerBudget, "the indexer's")].join('; ')],
    ['Stored', `${formatSize(crawl.bytes)} of ${formatSize(crawl.maxBytes)}`],
    ['Limited by', limits && (isRationed ? `${limits}; a budget is spread over its period` : limits)],
    ['', remedyFor(crawl)],
  ];
}

function describePace({ delayMs, heldUntil, heldBecause }: NonNullable<CrawlReport['pace']>): string {
  if (heldUntil) return `requests go on ${hence(heldUntil)}; they have stopped because ${heldBecause}`;
  return `${delayMs > 0 ? `${grouped(delayMs)} ms` : 'no pause'} between requests`;
}

export function rankRows({ state, score, depth, place, links, sitemap, revisit }: Rank): Row[] {
  const parts = Object.entries(score.parts).map(([name, value]) => `${name} ${figure(value)}`);
  const queue = state === 'waiting' ? 'in the frontier' : 'that are due';
  const hints = [
    sitemap.lastmod && `lastmod ${sitemap.lastmod}${sitemap.isNewer ? ', which brings its check forward' : ''}`,
    sitemap.changeFrequency && `changefreq ${sitemap.changeFrequency}`,
    sitemap.priority !== 0.5 && `priority ${sitemap.priority}`,
  ];
  return [
    ['Place', place && `${grouped(place.number)} of ${counted(place.of, 'URL')} ${queue}`],
    [
      state === 'waiting' ? 'Promise' : 'Relevance',
      figure(score.value) + (parts.length > 0 ? ` (${parts.join(', ')})` : ''),
    ],
    ['Depth', String(depth)],
    ...links.map(
      ({ source, anchor, sourceRelevance }, index): Row => [
        index === 0 ? 'Linked from' : '',
        `${source} (relevance ${figure(sourceRelevance)})${anchor && ` as "${anchor}"`}`,
      ],
    ),
    ['Sitemap', hints.filter(Boolean).join(', ')],
    ...(revisit ? revisitRows(state, revisit) : []),
  ];
}

function revisitRows(state: Rank['state'], revisit: NonNullable<Rank['revisit']>): Row[] {
  const { intervalMs, changeEveryMs, chanceOfChange, weight, priority, failures, lastCheck, nextVisit, history } =
    revisit;
  const estimate = `${history.length > 0 ? 'it seems' : 'it is guessed'} to change every ${describeDuration(changeEveryMs)}`;
  const lastChange = history.findLast(({ isChanged }) => isChanged);
  const next = nextVisit && (state === 'due' ? `fell due ${ago(nextVisit)}` : hence(nextVisit));
  return [
    ['Last check', lastCheck ? ago(lastCheck) : 'none has succeeded'],
    [
      'Next visit',
      (next ?? 'at the next sync or scheduled pass') + (failures > 0 ? `, after ${failures} failed in a row` : ''),
    ],
    ['Interval', `${describeDuration(intervalMs)}; ${revisit.isPage ? estimate : 'it is no page, but may become one'}`],
    [
      'History',
      history.map(({ isChanged }) => (isChanged ? 'changed' : 'same')).join(', ') +
        (lastChange ? `; last change seen ${ago(lastChange.at)}` : ''),
    ],
    [
      'Priority',
      `${priority < 1e-6 ? 'about 0' : figure(priority)}, from a chance of a change of ${percent(chanceOfChange)} and a weight of ${figure(weight)}`,
    ],
  ];
}
