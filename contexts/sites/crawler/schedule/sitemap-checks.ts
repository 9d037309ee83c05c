import { DAY_MS } from '../../../../lib/time-units.ts';
import { type Bounds, guessRhythm, intervalOf, learn, meanGapFor, meanGapOf, waitFor } from './rhythm.ts';
import type { ScheduleNotes } from './schedule-notes.ts';
import { luckOf, priorityOf } from './timing.ts';

/** They tell of many pages at once. */
const WEIGHT = 10;

/** When a site's sitemaps, and its start page with them, are checked: by how often they bring news, and at least daily. */
export class SitemapChecks {
  readonly #notes: ScheduleNotes;
  readonly #siteBounds: () => Bounds;
  #record;

  constructor(notes: ScheduleNotes, bounds: () => Bounds) {
    this.#notes = notes;
    this.#siteBounds = bounds;
    this.#record = notes.get('guides');
  }

  /** Undefined before the first check. */
  get dueAt(): number | undefined {
    if (!this.#record) return undefined;
    const { rhythm, checkedAt } = this.#record;
    return checkedAt + waitFor(intervalOf(rhythm, 1, this.#bounds), luckOf(0, checkedAt), this.#bounds);
  }

  /** Undefined unless they are due. */
  priority(now: number): number | undefined {
    const { dueAt } = this;
    if (!this.#record || dueAt === undefined || dueAt > now) return undefined;
    const { rhythm, checkedAt } = this.#record;
    const plan = { id: 0, weight: WEIGHT, meanGapMs: meanGapOf(rhythm), checkedAt, dueAt, failures: 0 };
    return priorityOf({ ...plan, isHinted: 0, isPage: 1 }, now, this.#bounds);
  }

  noteChecked(now: number, hasNews: boolean): Promise<void> {
    const [last, bounds] = [this.#record, this.#bounds];
    const rhythm = last
      ? learn(last.rhythm, now, Math.max(now - last.checkedAt, 0), hasNews, bounds)
      : guessRhythm(meanGapFor(bounds.leastMs, bounds));
    this.#record = { rhythm, checkedAt: now };
    return this.#notes.set('guides', this.#record);
  }

  get #bounds(): Bounds {
    const { leastMs, greatestMs } = this.#siteBounds();
    return { leastMs, greatestMs: Math.max(Math.min(greatestMs, DAY_MS), leastMs) };
  }
}
