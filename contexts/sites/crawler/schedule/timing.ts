import { backOff } from '../../../../lib/back-off.ts';
import { DAY_MS, HOUR_MS } from '../../../../lib/time-units.ts';
import type { SitemapHint } from '../../reader/sitemap.ts';
import type { VisitOutcome } from '../store/pass.ts';
import type { DuePlan, Plan } from './plan-store.ts';
import {
  type Bounds,
  clamp,
  gainOfVisit,
  guessRhythm,
  intervalOf,
  learn,
  meanGapFor,
  usualInterval,
  waitFor,
} from './rhythm.ts';

// When a URL is to be visited next. These functions change the plan that they are given.

const CHANGE_FREQUENCIES = new Map([
  ['always', 0],
  ['hourly', HOUR_MS],
  ['daily', DAY_MS],
  ['weekly', 7 * DAY_MS],
  ['monthly', 30 * DAY_MS],
  ['yearly', 365 * DAY_MS],
  ['never', Number.POSITIVE_INFINITY],
]);
/** Of a URL that is no page, such as a dead link or a picture. It may become one. */
const NO_PAGE_WEIGHT = 0.1;

/** Of new bytes, only a reading shows whether the page has changed. */
export function noteVisit(plan: Plan, outcome: VisitOutcome, now: number, bounds: Bounds): void {
  plan.rhythm ??= guessRhythm(firstGuess(plan, bounds));
  plan.triedAt = now;
  plan.dueAt = null;
  plan.failures = outcome === 'failed' ? plan.failures + 1 : 0;
  if (outcome !== 'failed') {
    if (outcome !== 'unchanged') plan.unreadSince ??= plan.checkedAt ?? now;
    if (plan.unreadSince === null && plan.checkedAt !== null) {
      plan.rhythm = learn(plan.rhythm, now, Math.max(now - plan.checkedAt, 0), false, bounds);
    }
    plan.checkedAt = now;
    plan.isHinted = 0;
  }
}

/** `reading` is the page's version, or why it is no page. */
export function noteReading(plan: Plan, reading: string, isPage: boolean, bounds: Bounds): void {
  const { rhythm, checkedAt, unreadSince } = plan;
  if (rhythm && checkedAt !== null && unreadSince !== null && plan.reading !== null) {
    plan.rhythm = learn(rhythm, checkedAt, Math.max(checkedAt - unreadSince, 0), reading !== plan.reading, bounds);
  } else if (plan.reading === null && !isPage) plan.rhythm = guessRhythm(meanGapFor(bounds.greatestMs, bounds));
  Object.assign(plan, { reading, unreadSince: null, isPage: Number(isPage) });
}

/** Says whether the check is to be brought forward. Nothing in a sitemap puts one off. */
export function noteHint(plan: Plan, { lastmod, changeFrequency, priority }: SitemapHint): boolean {
  // A new date counts even if it is before the last check: it may be a day without a time, or from a wrong clock.
  const isNews =
    lastmod !== undefined &&
    plan.checkedAt !== null &&
    (plan.lastmod === null ? lastmod > plan.checkedAt : lastmod !== plan.lastmod);
  plan.lastmod = lastmod ?? plan.lastmod;
  plan.changeFrequency = changeFrequency && CHANGE_FREQUENCIES.has(changeFrequency) ? changeFrequency : null;
  plan.sitemapPriority = priority ?? 0.5;
  if (isNews) plan.isHinted = 1;
  return isNews;
}

/** A page that is due stays so. Without `bounds`, none falls due by itself. */
export function reschedule(plan: Plan, now: number, bounds: Bounds | undefined): void {
  const { id, rhythm, triedAt, failures } = plan;
  if (plan.dueAt !== null && plan.dueAt <= now) return;
  plan.dueAt = null;
  if (!bounds || !rhythm || triedAt === null) return;
  const interval =
    failures > 0 ? backOff(failures - 1, bounds.leastMs, bounds.greatestMs) : intervalOf(rhythm, plan.weight, bounds);
  const waitMs = plan.isHinted && failures === 0 ? bounds.leastMs : waitFor(interval, luckOf(id, triedAt), bounds);
  // The clock may have been set back.
  plan.dueAt = Math.min(triedAt, now) + waitMs;
}

/** Multiples of the golden ratio lie evenly from 0 to 1, and are the same after a restart. */
export function luckOf(id: number, at: number): number {
  return ((id + (at % 1_000_003)) * 0.618033988749895) % 1;
}

/** Of a revisit, in weighted hours of freshness that it is expected to win. */
export function priorityOf(plan: DuePlan, now: number, { greatestMs }: Bounds): number {
  const { meanGapMs, checkedAt, dueAt, failures } = plan;
  const gainMs = gainOfVisit(meanGapMs, checkedAt === null ? meanGapMs + now - dueAt : now - checkedAt);
  const certainGainMs = plan.isHinted ? Math.min(meanGapMs, greatestMs) : 0;
  const weight = (plan.weight * (plan.isPage ? 1 : NO_PAGE_WEIGHT)) / (1 + failures);
  return (weight * Math.max(gainMs, certainGainMs)) / HOUR_MS;
}

/** At the time between changes. */
function firstGuess({ changeFrequency, sitemapPriority }: Plan, bounds: Bounds): number {
  const stated = CHANGE_FREQUENCIES.get(changeFrequency ?? '');
  const guess = stated ?? meanGapFor(usualInterval(bounds) * 4 ** (0.5 - sitemapPriority), bounds);
  return clamp(guess, meanGapFor(bounds.leastMs, bounds), meanGapFor(bounds.greatestMs, bounds));
}
