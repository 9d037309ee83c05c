// One site in virtual time. The crawler's own functions plan each visit; only its database and its requests are left out.
import type { Plan } from '../../../contexts/sites/crawler/schedule/plan-store.ts';
import { meanGapOf, type Rhythm } from '../../../contexts/sites/crawler/schedule/rhythm.ts';
import { boundsOf } from '../../../contexts/sites/crawler/schedule/terms.ts';
import { noteReading, noteVisit, priorityOf, reschedule } from '../../../contexts/sites/crawler/schedule/timing.ts';
import { CRAWL_DEFAULTS } from '../../../contexts/sites/crawler/settings.ts';
import type { Changes } from './changes.ts';

/** Only the time from `from` on is measured. Pages are first fetched at 0. */
export interface Period {
  from: number;
  until: number;
}

/** The index's copy of one page. */
export class Copy {
  visits = 0;
  staleMs = 0;
  /** The sum over time of how long it has been stale. */
  age = 0;
  readonly #changes: Changes;
  readonly #period: Period;
  #staleFrom: number;

  constructor(changes: Changes, period: Period) {
    this.#changes = changes;
    this.#period = period;
    this.#staleFrom = changes(0);
  }

  /** Says whether the page had changed. */
  visit(now: number): boolean {
    const { from, until } = this.#period;
    if (now >= from && now < until) this.visits++;
    if (now < this.#staleFrom) return false;
    const [first, last] = [Math.max(this.#staleFrom, from), Math.max(now, from)];
    this.staleMs += last - first;
    this.age += (last - first) * ((first + last) / 2 - this.#staleFrom);
    this.#staleFrom = this.#changes(now);
    return true;
  }
}

/** Every page in turn. */
export function visitUniformly(copies: Copy[], paceMs: number, { until }: Period): void {
  for (let turn = 1; turn * paceMs < until; turn++) copies[turn % copies.length].visit(turn * paceMs);
  for (const copy of copies) copy.visit(until);
}

const BOUNDS = boundsOf({}, CRAWL_DEFAULTS);

/** Whenever they are due, or with a budget, the most urgent of those every `paceMs`. */
export function visitAsPlanned(copies: Copy[], weights: number[], paceMs: number, { until }: Period): void {
  const plans = weights.map((weight, id) => ({ ...NEW_PLAN, id, weight }));
  const visit = (plan: (typeof plans)[number], now: number): void => {
    const isNew = copies[plan.id].visit(now) || plan.reading === null;
    noteVisit(plan, isNew ? 'changed' : 'unchanged', now, BOUNDS);
    if (isNew) noteReading(plan, `as of ${now}`, true, BOUNDS);
    reschedule(plan, now, BOUNDS);
    plan.meanGapMs = meanGapOf(plan.rhythm as Rhythm);
  };
  for (const plan of plans) visit(plan, 0);
  if (paceMs === 0) for (const plan of plans) while (plan.dueAt < until) visit(plan, plan.dueAt);
  for (let now = paceMs; paceMs > 0 && now < until; now += paceMs) {
    let best: (typeof plans)[number] | undefined;
    let highest = -1;
    for (const plan of plans) {
      const priority = plan.dueAt <= now ? priorityOf(plan, now, BOUNDS) : -1;
      if (priority > highest) [best, highest] = [plan, priority];
    }
    if (best) visit(best, now);
  }
  for (const copy of copies) copy.visit(until);
}

const NEW_PLAN: Plan & { dueAt: number; meanGapMs: number } = {
  ...{ id: 0, url: '', depth: 0, isAllowed: 1, score: 0, weight: 1, isPage: 1, reading: null, unreadSince: null },
  ...{ sitemapPriority: 0.5, changeFrequency: null, lastmod: null, isHinted: 0 },
  ...{ triedAt: null, checkedAt: null, dueAt: 0, failures: 0, rhythm: undefined, meanGapMs: 0 },
};
