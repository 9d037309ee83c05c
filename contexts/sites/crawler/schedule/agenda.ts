import type { Database } from '../../../common/sqlite/database.ts';
import type { Cancel, Clock } from '../../../common/time/clock.ts';
import type { ReadNews } from '../../page-judge.ts';
import type { SitemapHint } from '../../reader/sitemap.ts';
import { DEFAULT_MAX_PAGES } from '../settings.ts';
import type { CopyStore } from '../site/copy-store.ts';
import type { Pass, Visit, VisitOutcome } from '../site/pass.ts';
import type { Quota } from '../site/quota.ts';
import { type Allotter, type Bid, type Bidder, inOrder, type VisitKind } from './allotter.ts';
import type { Budget } from './budget.ts';
import { DueQueue } from './due-queue.ts';
import { FirstVisits } from './first-visits.ts';
import { Guides } from './guides.ts';
import { PlanKeeper } from './plan-keeper.ts';
import { PlanStore } from './plan-store.ts';
import type { Bounds } from './rhythm.ts';
import { ScheduleNotes } from './schedule-notes.ts';
import { Scoring } from './scoring.ts';
import type { Steering } from './steering.ts';
import { boundsOf, isAdaptive, isCron, type ScheduleSettings, type ScheduleTerms } from './terms.ts';
import { Upkeep } from './upkeep.ts';

/** What the agendas of all sites share. */
export interface Commons {
  readonly clock: Clock;
  readonly allotter: Allotter;
  readonly settings: ScheduleSettings;
  readonly steering: Steering;
}

/** What one site's crawl has, and has room for. */
export interface Stores {
  copies: CopyStore;
  quota: Quota;
}

/** The crawl that an agenda directs. */
interface Directed {
  /** The ids of the URLs that are being fetched. */
  busy(): ReadonlySet<number>;
  /** False while it is failing, or checking its guides. */
  canWalk(): boolean;
  /** Has it ask for the `next` visits. */
  walk(): void;
  hasPass(): boolean;
  checkGuides(): void;
  fail(error: unknown): void;
}

/** `id` is left out for the guides. */
type SiteBid = Bid & { id?: number };

/** How many requests a site bids for at once. */
const BID_COUNT = 64;

/** Decides which of one site's URLs are fetched, and when. While nothing is due it has one timer, and does nothing. */
export class Agenda implements Bidder {
  readonly url: string;
  readonly commons: Commons;
  readonly store: PlanStore;
  readonly scoring: Scoring;
  readonly due: DueQueue;
  readonly firstVisits: FirstVisits;
  readonly guides: Guides;
  terms: ScheduleTerms = {};
  budget: Budget | undefined;
  readonly #notes: ScheduleNotes;
  readonly #keeper: PlanKeeper;
  readonly #upkeep: Upkeep;
  readonly #copies: CopyStore;
  #crawl?: Directed;
  #lastKind: VisitKind = 'again';
  #sitemaps = { lastId: 0, hasNews: false };
  #cancelTimer?: Cancel;

  constructor(url: string, database: Database, site: number, { copies, quota }: Stores, commons: Commons) {
    const store = new PlanStore(database, site);
    const notes = new ScheduleNotes(database, site);
    const bounds = (): Bounds => this.bounds;
    const now = (): number => commons.clock.now();
    this.url = url;
    this.commons = commons;
    this.store = store;
    this.scoring = new Scoring(url, store, () => commons.steering);
    this.due = new DueQueue(store, bounds);
    this.firstVisits = new FirstVisits(store, quota);
    this.guides = new Guides(notes, bounds);
    this.#notes = notes;
    this.#copies = copies;
    this.#keeper = new PlanKeeper({
      store,
      notes,
      bounds,
      now,
      scoring: this.scoring,
      due: this.due,
      isAdaptive: () => isAdaptive(this.terms),
      edition: () => commons.steering.edition(),
    });
    this.#upkeep = new Upkeep({
      keeper: this.#keeper,
      due: this.due,
      now,
      onReplanned: () => this.firstVisits.noteChange(),
      onDone: () => {
        if (this.#crawl) this.#upkeep.tend();
        this.wake();
      },
      onFault: (error) => this.#crawl?.fail(error),
    });
  }

  get bounds(): Bounds {
    return boundsOf(this.terms, this.commons.settings);
  }

  get busy(): ReadonlySet<number> {
    return this.#crawl?.busy() ?? new Set();
  }

  get hasPass(): boolean {
    return this.#crawl?.hasPass() ?? false;
  }

  get pledged(): number {
    return this.busy.size;
  }

  get isBusy(): boolean {
    return this.pledged > 0 || this.#stepLeft() === 0;
  }

  /** Its work in the background, if there is any. */
  get chore(): Promise<void> | undefined {
    return this.#upkeep.chore;
  }

  direct(crawl: Directed): void {
    this.#crawl = crawl;
  }

  setTerms(terms: ScheduleTerms): void {
    if (terms.maxRequests !== this.terms.maxRequests) this.budget = this.#notes.budgetFor(terms.maxRequests);
    this.terms = terms;
    this.firstVisits.maxPages = terms.maxPages ?? DEFAULT_MAX_PAGES;
    this.review();
  }

  /** The interests or the settings may have changed. */
  review(): void {
    this.#upkeep.review();
    this.#setTimer(this.commons.clock.now());
  }

  /** Up to `count` URLs to fetch now. No budget keeps a sync from the pages that are known. */
  next(pass: Pass | undefined, count: number): Visit[] {
    if (!this.#crawl) return [];
    const { busy } = this;
    const demanded = pass?.isThorough ? this.#unchecked(pass, count + busy.size).filter(({ id }) => !busy.has(id)) : [];
    if (demanded.length > 0) return demanded.slice(0, count);
    this.#upkeep.tend();
    const { allotter } = this.commons;
    const visits: Visit[] = [];
    const bids = this.#bids(allotter.budget ? BID_COUNT : count, this.#stepLeft());
    for (const bid of allotter.winning(this, bids).slice(0, count)) {
      const { id, kind } = bid;
      this.#lastKind = kind;
      allotter.noteServed(this, bid);
      if (id === undefined) {
        this.#crawl.checkGuides();
        break;
      }
      if (kind === 'first') this.firstVisits.noteHandedOut();
      this.due.drop(id);
      const plan = this.store.get(id);
      if (plan) visits.push({ id, url: plan.url });
    }
    this.#setTimer();
    return visits;
  }

  /** Whether a pass is to wait. Revisits go on for ever, so only a sync waits for them. */
  holdsUp(pass: Pass): boolean {
    const { busy, firstVisits } = this;
    if (busy.size === 0 && !this.chore) return false;
    if ([...busy].some((id) => this.store.isWaiting(id)) || firstVisits.best(1, busy).length > 0) return true;
    return pass.isThorough ? this.#unchecked(pass, 1).length > 0 : this.store.inherited(1).length > 0;
  }

  /** How many of the URLs that are known a pass has yet to fetch. */
  remaining(pass: Pass): number {
    const waiting = Math.min(this.store.countWaiting(), this.firstVisits.room(this.busy));
    return waiting + (pass.isThorough ? this.#copies.countCheckedBefore(pass) : 0);
  }

  bids(): Bid[] {
    return this.#crawl?.canWalk() ? this.#bids(BID_COUNT, BID_COUNT) : [];
  }

  wake(): void {
    this.#crawl?.walk();
  }

  /** The detector has begun a pass. On a cron schedule that makes every page due. */
  async notePassBegun(pass: Pass): Promise<void> {
    if (isCron(this.terms) && !pass.isThorough) await this.store.makeAllDue(this.commons.clock.now());
  }

  /** Runs a check of the start page and the sitemaps, and learns from it. */
  async checkingGuides(check: () => Promise<void>): Promise<void> {
    this.#sitemaps = { lastId: this.store.lastId(), hasNews: false };
    await check();
    await this.guides.noteChecked(this.commons.clock.now(), this.#sitemaps.hasNews);
    // Visits that a fault cut short are due still.
    this.due.noteDue(-1);
    this.firstVisits.recount();
  }

  async noteHints(hints: [id: number, hint: SitemapHint][]): Promise<void> {
    const hasNews = (await this.#keeper.noteHints(hints)) || hints.some(([id]) => id > this.#sitemaps.lastId);
    this.#sitemaps.hasNews ||= hasNews;
  }

  /** Call it inside the commit that stores the visit. */
  noteVisit({ id }: Visit, outcome: VisitOutcome): void {
    this.#keeper.noteVisit(id, outcome);
    this.firstVisits.noteChange();
  }

  async noteReadings(readings: ReadNews[]): Promise<void> {
    await this.#keeper.noteReadings(readings);
    this.firstVisits.noteChange();
  }

  noteRequest(): void {
    this.#notes.spend(this.budget, this.commons.clock.now());
  }

  /** Resolves when it has let go of the database. */
  async close(): Promise<void> {
    this.#crawl = undefined;
    this.#cancelTimer?.();
    this.#keeper.close();
    this.commons.allotter.leave(this);
    await this.chore;
  }

  #unchecked(pass: Pass, limit: number): Visit[] {
    return [...this.store.inherited(limit), ...this.#copies.checkedBefore(pass, limit)];
  }

  /** How many first visits may begin before the crawl waits for new plans, or for its pages to be read. */
  #stepLeft(): number {
    if (this.#upkeep.isReplanning) return 0;
    const keepsStep = this.commons.steering.edition() !== undefined || this.firstVisits.quota.isInSight;
    return keepsStep ? this.firstVisits.stepLeft : BID_COUNT;
  }

  /** As many as the site's own budget allows. */
  #bids(count: number, firstCount: number): SiteBid[] {
    const now = this.commons.clock.now();
    const { busy, hasPass } = this;
    const allowed = Math.min(count, (this.budget?.available(now) ?? Number.POSITIVE_INFINITY) - busy.size);
    if (allowed <= 0 || (this.terms.schedule === 'manual' && !hasPass)) return [];
    const first = this.firstVisits.best(Math.min(allowed, firstCount), busy);
    const again = this.due.best(now).filter(({ id }) => !busy.has(id));
    const guides = isAdaptive(this.terms) && !hasPass ? this.guides.priority(now) : undefined;
    const bids = [
      ...first.map(({ id, score, depth }): SiteBid => ({ id, kind: 'first', priority: score, depth })),
      ...again.slice(0, allowed).map(({ id, priority }): SiteBid => ({ id, kind: 'again', priority, depth: 0 })),
      ...(guides === undefined ? [] : [{ kind: 'again' as const, priority: guides, depth: 0 }]),
    ];
    return inOrder(bids, this.#lastKind).slice(0, allowed);
  }

  #setTimer(at = this.#nextWorkAt()): void {
    const { clock } = this.commons;
    this.#cancelTimer?.();
    if (this.#crawl && Number.isFinite(at)) this.#cancelTimer = clock.after(at - clock.now(), () => this.wake());
  }

  #nextWorkAt(): number {
    const now = this.commons.clock.now();
    const hasWork = this.due.size > 0 || this.firstVisits.best(1, this.busy).length > 0 || this.guides.priority(now);
    const isSpent = hasWork && this.budget !== undefined && this.budget.available(now) <= this.pledged;
    const times = [
      Math.max(this.#upkeep.nextScanAt() ?? Number.POSITIVE_INFINITY, now + 1),
      isAdaptive(this.terms) ? this.guides.dueAt : undefined,
      isSpent ? this.budget?.nextAt(now) : undefined,
    ];
    return Math.min(...times.filter((at): at is number => at !== undefined && at > now));
  }
}
