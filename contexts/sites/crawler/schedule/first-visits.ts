import { DEFAULT_MAX_PAGES } from '../settings.ts';
import type { PlanStore, WaitingPlan } from './plan-store.ts';
import type { Quota } from './quota.ts';
import { clamp } from './rhythm.ts';

/** How many URLs are fetched before their links are known. The more has been read, the less a few more pages tell. */
const STEP = { share: 0.02, least: 4, most: 64 };
/** A site can make up URLs without end that are no pages, so a limit on pages brings limits on URLs with it. */
const URLS_PER_PAGE = 10;
const LEAST_URLS = { fetched: 1000, known: 500_000 };

export function maxUrls(kind: keyof typeof LEAST_URLS, maxPages: number): number {
  return Math.max(maxPages * URLS_PER_PAGE, LEAST_URLS[kind]);
}

/** Hands out the head of one site's frontier, as far as its limits on pages and bytes allow. */
export class FirstVisits {
  maxPages = DEFAULT_MAX_PAGES;
  readonly quota: Quota;
  readonly #store: PlanStore;
  /** Each URL that is handed out counts, until the pages are counted again. */
  #pages: number;
  /** The same, with the URLs that are no pages. */
  #fetched: number;
  #needsCount = false;
  /** Handed out since the detector last caught up. */
  #ahead = 0;
  #head?: { plans: WaitingPlan[]; limit: number };

  constructor(store: PlanStore, quota: Quota) {
    this.quota = quota;
    this.#store = store;
    this.#pages = store.countPages();
    this.#fetched = store.countFetched();
  }

  /** How many more a steered crawl may fetch before those so far are read. */
  get stepLeft(): number {
    return Math.max(clamp(Math.floor(this.#pages * STEP.share), STEP.least, STEP.most) - this.#ahead, 0);
  }

  /** How many more URLs the limits allow. */
  room(busy: ReadonlySet<number>): number {
    if (this.quota.shortage) return 0;
    // Spares a site that is far from its limit the counting of all its pages.
    if (this.#store.countUrls() <= this.maxPages) return Number.POSITIVE_INFINITY;
    if (this.#needsCount) {
      const underWay = [...busy].filter((id) => this.#store.isWaiting(id)).length;
      this.#pages = this.#store.countPages() + underWay;
      this.#fetched = this.#store.countFetched() + underWay;
      this.#needsCount = false;
    }
    return Math.max(Math.min(this.maxPages - this.#pages, maxUrls('fetched', this.maxPages) - this.#fetched), 0);
  }

  /** The limit on fetched URLs, if it has been reached before that on pages. It goes by the last count of `room`. */
  get reachedFetchLimit(): number | undefined {
    if (this.#pages >= this.maxPages) return undefined;
    const limit = maxUrls('fetched', this.maxPages);
    return this.#fetched >= limit ? limit : undefined;
  }

  /** Whether the crawl knows of far more URLs than the limit will let it fetch. */
  hasUrlsEnough(): boolean {
    return this.#store.countUrls() >= maxUrls('known', this.maxPages);
  }

  best(count: number, busy: ReadonlySet<number>): WaitingPlan[] {
    const wanted = Math.min(count, this.room(busy));
    if (wanted === 0) return [];
    const limit = wanted + busy.size;
    if (!this.#head || this.#head.limit < limit) this.#head = { plans: this.#store.waiting(limit), limit };
    return this.#head.plans.filter(({ id }) => !busy.has(id)).slice(0, wanted);
  }

  noteHandedOut(): void {
    this.#pages++;
    this.#fetched++;
    this.#ahead++;
  }

  /** The frontier or its order may be different. */
  noteChange(): void {
    this.#head = undefined;
  }

  /** What was fetched has been read, so its links are known. */
  noteCaughtUp(): void {
    this.#ahead = 0;
  }

  /** URLs may have been found, or have turned out to be no pages. */
  recount(): void {
    this.#needsCount = true;
    this.noteChange();
  }
}
