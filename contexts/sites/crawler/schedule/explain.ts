import type { Budget } from './budget.ts';
import type { Plan } from './plan-store.ts';
import type { BudgetReport, CrawlLimit, CrawlReport, Rank } from './reports.ts';
import { formatRate } from './request-rate.ts';
import { chanceOfChange, intervalOf, meanGapOf } from './rhythm.ts';
import type { SiteSchedule } from './site-schedule.ts';
import { isAdaptive } from './terms.ts';
import { priorityOf } from './timing.ts';

export function reportOn(schedule: SiteSchedule): CrawlReport {
  const { store, terms, shared, budget, busy } = schedule;
  const now = shared.clock.now();
  const [waiting, due] = [store.countWaiting(), store.countDue(now)];
  const { maxPages, quota } = schedule.firstVisits;
  const { shortage } = quota;
  const isFull = waiting > 0 && schedule.firstVisits.room(busy) === 0;
  const wanted = due + (isFull ? 0 : waiting) - busy.size;
  // A manual watch may have saved requests up since its last sync ran out of them.
  const isShort = (each?: Budget): boolean => each !== undefined && each.available(now) < Math.min(wanted, each.burst);
  const limits: Record<CrawlLimit, boolean> = {
    'max-pages': isFull && !shortage,
    'max-bytes': shortage === 'max-bytes',
    disk: shortage === 'disk',
    'site-budget': isShort(budget),
    'indexer-budget': isShort(shared.auction.budget),
  };
  const reportOf = (each?: Budget): BudgetReport | undefined =>
    each && { rate: formatRate(each.rate), spent: each.spent(now) };
  return {
    intervals: isAdaptive(terms) ? schedule.bounds : undefined,
    waiting,
    due,
    oldestCheck: store.inherited(1).length > 0 ? undefined : timeOf(store.oldestCheckAt()),
    nextVisit: timeOf(store.nextDueAt(now)),
    isSteered: shared.steering.edition() !== undefined,
    isInPass: schedule.hasPass,
    maxPages,
    bytes: quota.bytes,
    maxBytes: shared.settings.maxBytes,
    reachedFetchLimit: limits['max-pages'] ? schedule.firstVisits.reachedFetchLimit : undefined,
    siteBudget: reportOf(budget),
    indexerBudget: reportOf(shared.auction.budget),
    limits: (Object.keys(limits) as CrawlLimit[]).filter((limit) => limits[limit]),
  };
}

/** Undefined for a URL that the crawl has not found, or may not fetch. */
export async function rankOf(schedule: SiteSchedule, url: string): Promise<Rank | undefined> {
  const { store, scoring, due } = schedule;
  const plan = store.find(url);
  if (!plan?.isAllowed) return undefined;
  const now = schedule.shared.clock.now();
  const { links = [] } = store.cluesOf(plan.id);
  const rank = {
    score: scoring.scoreOf(plan),
    depth: plan.depth,
    links: links.flatMap(([id, anchor, sourceRelevance]) => {
      const source = store.get(id)?.url;
      return source === undefined ? [] : [{ source, anchor, sourceRelevance }];
    }),
    sitemap: {
      lastmod: timeOf(plan.lastmod),
      changeFrequency: plan.changeFrequency ?? undefined,
      priority: plan.sitemapPriority,
      isNewer: plan.isHinted === 1,
    },
    revisit: revisitOf(schedule, plan, now),
  };
  if (plan.triedAt === null) {
    return {
      state: 'waiting',
      ...rank,
      place: { number: store.countWaitingBefore(plan) + 1, of: store.countWaiting() },
    };
  }
  if (plan.dueAt === null || plan.dueAt > now) return { state: plan.dueAt ? 'scheduled' : 'on-request', ...rank };
  const of = store.countDue(now);
  const before = rank.revisit ? await due.countBefore(rank.revisit.priority, now) : 0;
  return { state: 'due', ...rank, place: { number: before + 1, of } };
}

function revisitOf({ bounds }: SiteSchedule, plan: Plan, now: number): Rank['revisit'] {
  const { rhythm, weight, failures, checkedAt, dueAt } = plan;
  if (!rhythm) return undefined;
  const meanGapMs = meanGapOf(rhythm);
  return {
    isPage: plan.reading === null || plan.isPage === 1,
    intervalMs: Math.round(intervalOf(rhythm, weight, bounds)),
    changeEveryMs: Math.round(meanGapMs),
    chanceOfChange: plan.isHinted || checkedAt === null ? 1 : chanceOfChange(meanGapMs, now - checkedAt),
    weight,
    priority: priorityOf({ ...plan, meanGapMs, dueAt: dueAt ?? now }, now, bounds),
    failures,
    lastCheck: timeOf(checkedAt),
    nextVisit: timeOf(dueAt),
    history: rhythm.history.map(([at, isChanged]) => ({ at: new Date(at).toISOString(), isChanged })),
  };
}

function timeOf(ms: number | null | undefined): string | undefined {
  return typeof ms === 'number' ? new Date(ms).toISOString() : undefined;
}
