import type { Agenda } from './agenda.ts';
import type { Budget } from './budget.ts';
import type { Plan } from './plan-store.ts';
import type { BudgetReport, CrawlLimit, CrawlReport, Rank } from './reports.ts';
import { formatRate } from './request-rate.ts';
import { chanceOfChange, intervalOf, meanGapOf } from './rhythm.ts';
import { isAdaptive } from './terms.ts';
import { priorityOf } from './timing.ts';

export function reportOn(agenda: Agenda): CrawlReport {
  const { store, terms, commons, budget, busy } = agenda;
  const now = commons.clock.now();
  const [waiting, due] = [store.countWaiting(), store.countDue(now)];
  const { maxPages, quota } = agenda.firstVisits;
  const { shortage } = quota;
  const isFull = waiting > 0 && agenda.firstVisits.room(busy) === 0;
  const wanted = due + (isFull ? 0 : waiting) - busy.size;
  // A manual watch may have saved requests up since its last sync ran out of them.
  const isShort = (each?: Budget): boolean => each !== undefined && each.available(now) < Math.min(wanted, each.burst);
  const limits: Record<CrawlLimit, boolean> = {
    'max-pages': isFull && !shortage,
    'max-bytes': shortage === 'max-bytes',
    disk: shortage === 'disk',
    'site-budget': isShort(budget),
    'indexer-budget': isShort(commons.allotter.budget),
  };
  const reportOf = (each?: Budget): BudgetReport | undefined =>
    each && { rate: formatRate(each.rate), spent: each.spent(now) };
  return {
    intervals: isAdaptive(terms) ? agenda.bounds : undefined,
    waiting,
    due,
    oldestCheck: store.inherited(1).length > 0 ? undefined : timeOf(store.oldestCheckAt()),
    nextVisit: timeOf(store.nextDueAt(now)),
    isSteered: commons.steering.edition() !== undefined,
    isInPass: agenda.hasPass,
    maxPages,
    bytes: quota.bytes,
    maxBytes: commons.settings.maxBytes,
    reachedFetchLimit: limits['max-pages'] ? agenda.firstVisits.reachedFetchLimit : undefined,
    siteBudget: reportOf(budget),
    indexerBudget: reportOf(commons.allotter.budget),
    limits: (Object.keys(limits) as CrawlLimit[]).filter((limit) => limits[limit]),
  };
}

/** Undefined for a URL that the crawl has not found, or may not fetch. */
export async function rankOf(agenda: Agenda, url: string): Promise<Rank | undefined> {
  const { store, scoring, due } = agenda;
  const plan = store.find(url);
  if (!plan?.isAllowed) return undefined;
  const now = agenda.commons.clock.now();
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
    revisit: revisitOf(agenda, plan, now),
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

function revisitOf({ bounds }: Agenda, plan: Plan, now: number): Rank['revisit'] {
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
