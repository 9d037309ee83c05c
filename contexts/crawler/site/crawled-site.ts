import PQueue from 'p-queue';
import type { Digest, PageFailure } from '../../../lib/digest.ts';
import {
  type ChangedUrls,
  FLAW_LIMIT,
  type FreshnessOffer,
  type PageContent,
  type PageReading,
  type ReadingRules,
  SITE_BATCH_LIMIT,
} from '../../../lib/services/site.ts';
import { systemClock, within } from '../../runtime/clock.ts';
import type { ServedSite } from '../../runtime/host-calls/site-calls.ts';
import { pageUrlsOn } from '../../web-host/page-url.ts';
import { batchesOf } from '../../web-host/records/batches.ts';
import type { SiteRecord } from '../../web-host/records/numbering.ts';
import { SiteError } from '../../web-host/site-error.ts';
import { SiteInspector } from '../../web-host/site-inspector.ts';
import { SiteService } from '../../web-host/site-service.ts';
import { SitemapTracker } from '../../web-host/sitemap-tracker.ts';
import { START_REDIRECT_LIMIT } from '../../web-host/sources/web-server/echoes.ts';
import type { CrawlParts } from './crawl-parts.ts';
import { glanceAt } from './glance.ts';
import { Herald } from './herald.ts';
import { locationIn } from './kept.ts';
import type { Pass } from './planner.ts';
import { RobotsKeeper } from './robots-keeper.ts';
import { StoredSource } from './stored-source.ts';
import { Walker } from './walker.ts';

/** A list waits this long for a site that has no pause. For any other, the detector is told when there is more. */
const LINGER_MS = 1000;
/** A detector has no heartbeat while it waits for a preview's page. */
const PREVIEW_WAIT_MS = 10_000;

/** The site service for a site on the web. Requests go on in the background, and it lists only what has been fetched. */
export class CrawledSite implements ServedSite {
  readonly url: string;
  readonly isBehindServer = true;
  readonly #parts: CrawlParts;
  readonly #robots: RobotsKeeper;
  readonly #walker: Walker;
  readonly #service: SiteService;
  readonly #sitemaps: SitemapTracker;
  readonly #surveys = new PQueue({ concurrency: 1 });
  readonly #herald = new Herald();
  /** By version: what the last preview of an unknown URL has read. */
  #glimpse?: { version: string; content: PageContent };
  #demandedAt?: number;
  #isClosed = false;

  /** Call it inside a commit. */
  constructor(parts: CrawlParts, record: SiteRecord, warn: (message: string) => void) {
    const { url, database, catalogue, thread, agenda, now } = parts;
    this.url = url;
    this.#parts = parts;
    this.#robots = new RobotsKeeper(parts);
    this.#walker = new Walker(parts, this.#robots, (isNews) => this.#noteVisited(isNews));
    const inspector = new SiteInspector(thread, new StoredSource(parts, this.#robots));
    const onRead = agenda.noteReadings.bind(agenda);
    this.#service = new SiteService({ url, record, database, inspector, live: {}, now, warn, onRead });
    this.#sitemaps = new SitemapTracker(inspector, catalogue, warn);
    this.#sitemaps.onHints = (hints) => agenda.noteHints(hints);
    agenda.direct({
      busy: () => this.#walker.busy,
      canWalk: () => this.#canWalk(),
      walk: () => this.#resume(),
      hasPass: () => this.#surveys.pending > 0 || parts.copies.standing().pass !== undefined,
      // The detector ends the pass, or meets its fault.
      checkGuides: () =>
        void this.#surveys
          .add(() => this.#survey(false))
          .catch(() => {})
          .then(() => this.#herald.tell()),
      fail: (error) => {
        this.#walker.fault ??= error;
        this.#herald.tell();
      },
    });
  }

  /** The next pass is to look at every page that has not been looked at from now on. */
  demandAll(): void {
    this.#demandedAt = this.#parts.now() + 1;
  }

  /** Takes over the pages that the index has, since no link may lead to some. */
  async adopt(urls: string[]): Promise<void> {
    const { catalogue, copies, database } = this.#parts;
    for (const batch of batchesOf(urls)) {
      await catalogue.adopt(batch);
      await database.commit(() => copies.noteIndexed(batch));
    }
  }

  /** Its requests and chores that are under way, if there are any. */
  get work(): Promise<unknown> | undefined {
    if (this.#surveys.pending > 0) return this.#surveys.onIdle();
    return this.#walker.isBusy ? this.#walker.ended() : this.#parts.agenda.chore;
  }

  /** Begins a pass, or goes on with one that was cut short: robots.txt, the start page and the sitemaps. */
  survey(): Promise<void> {
    return this.#surveys.add(() => this.#survey(true));
  }

  /** Whoever asks has read all that was listed, so the links of those pages are known. */
  async changedSince(given: string, limit: number = SITE_BATCH_LIMIT): Promise<ChangedUrls> {
    const { catalogue, copies, fetcher, origin, agenda } = this.#parts;
    const deadline = performance.now() + (fetcher.stateOf(origin).delayMs > 0 ? 0 : LINGER_MS);
    let isRestart: boolean | undefined;
    for (let cursor = given; ; ) {
      this.#checkOpen();
      await this.#robots.judgeNew();
      this.#checkOpen();
      // From here on nothing is awaited before an answer, so no visit can end unseen.
      const { pass } = copies.standing();
      const isSurveying = this.#surveys.pending > 0;
      const listed = catalogue.changedSince(cursor, Math.min(limit, SITE_BATCH_LIMIT));
      cursor = listed.cursor;
      isRestart ||= listed.isRestart;
      const urls = listed.urls.filter((url) => !copies.isUnfetched(url));
      if (urls.length === 0 && listed.remaining > 0) {
        // A sitemap can put very many URLs here that are not fetched yet.
        await new Promise(setImmediate);
        continue;
      }
      agenda.firstVisits.recount();
      if (urls.length === 0) agenda.firstVisits.noteCaughtUp();
      if (!isSurveying) this.#walker.walk(pass);
      this.#herald.hasNews = false;
      const isPending = urls.length === 0 && (isSurveying || (pass !== undefined && agenda.holdsUp(pass)));
      if (isPending && performance.now() < deadline) {
        await within(systemClock, deadline - performance.now(), this.#herald.progress, () => {});
        continue;
      }
      const progress = pass && { checked: copies.countChecked(pass), remaining: agenda.remaining(pass) };
      const answer = { urls, cursor, isRestart, progress, remaining: listed.remaining };
      this.#herald.isAwaited ||= isPending;
      return urls.length > 0 || isPending ? { ...answer, isPending } : { ...answer, ...(await this.#endPass(pass)) };
    }
  }

  async read(urls: string[], rules: ReadingRules = {}): Promise<PageReading[]> {
    const { catalogue, copies } = this.#parts;
    this.#checkOpen();
    const [only = ''] = urls;
    const isUnwalked = (): boolean => copies.standing().walkedAt === undefined;
    if (urls.length === 1 && only.startsWith(this.url) && !catalogue.get(only) && isUnwalked())
      return [await this.#hurried(this.#glance(only, rules))];
    const unfetched = urls.filter((url) => copies.isUnfetched(url));
    if (unfetched.length > 0) await this.#hurried(this.#fetchNow(unfetched));
    return this.#service.read(urls, rules);
  }

  async getContents(versions: string[]): Promise<PageContent[]> {
    const glimpse = this.#glimpse;
    return glimpse && versions.join() === glimpse.version ? [glimpse.content] : this.#service.getContents(versions);
  }

  pack(digest: Digest, owner: string): Promise<Uint8Array> {
    return this.#service.pack(digest, owner);
  }

  confirm(owner: string, epoch: number, seq: number): Promise<void> {
    return this.#service.confirm(owner, epoch, seq);
  }

  noteVisit(owner: string): Promise<void> {
    return this.#service.noteVisit(owner);
  }

  async negotiate(): Promise<FreshnessOffer> {
    return { delayMs: this.#parts.agenda.bounds.greatestMs, isLive: false };
  }

  listen(notify: () => void): () => void {
    return this.#herald.listen(notify);
  }

  /** Call off its requests first. Resolves when it has let go of the database. */
  async close(): Promise<void> {
    this.#isClosed = true;
    this.#herald.close();
    await Promise.all([this.#walker.halt(), this.#surveys.onIdle(), this.#service.close()]);
    await this.#robots.close();
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new SiteError(`${this.url} is no longer crawled.`);
  }

  /** `isAsked` unless it is the agenda that wants the start page and the sitemaps checked. */
  async #survey(isAsked: boolean): Promise<void> {
    const { copies, database, agenda, now } = this.#parts;
    // The agenda may be in the middle of handing out visits.
    await Promise.resolve();
    await this.#walker.halt();
    this.#checkOpen();
    const demanded = this.#demandedAt && { dueBefore: this.#demandedAt, isThorough: true };
    const unfinished = copies.standing().pass;
    const pass = demanded || (unfinished ?? { dueBefore: now(), isThorough: false });
    this.#demandedAt = undefined;
    try {
      if (isAsked && pass !== unfinished) await agenda.notePassBegun(pass);
      await database.commit(() => copies.notePassBegun(pass, now()));
      await this.#robots.ensure(pass.isThorough ? pass.dueBefore : 0);
      await agenda.checkingGuides(async () => {
        const start = await this.#visitStart(pass);
        await this.#service.sweep([...start, ...(await this.#sitemaps.refresh())]);
      });
      await database.commit(() => copies.noteSwept(pass));
    } catch (error) {
      this.#walker.fault ??= error;
      throw error;
    }
  }

  /** It comes first, with its redirects, since other answers are compared with it. Gives their ids. */
  async #visitStart({ dueBefore }: Pass): Promise<number[]> {
    const { catalogue, copies } = this.#parts;
    const ids: number[] = [];
    for (let urls = [this.url]; urls.length > 0 && ids.length <= START_REDIRECT_LIMIT; ) {
      await catalogue.find(urls);
      await this.#robots.judgeNew();
      const copy = copies.get(urls[0] as string);
      if (!copy?.isAllowed) break;
      ids.push(copy.id);
      if ((copy.checkedAt ?? 0) < dueBefore) await this.#walker.visit(copy, dueBefore);
      urls = pageUrlsOn(this.url, [locationIn(copies.get(copy.url)?.kept) ?? '']);
    }
    return [...ids, ...(await catalogue.find([this.url])).values()];
  }

  async #endPass(pass: Pass | undefined): Promise<Pick<ChangedUrls, 'flaws' | 'surveyedAt' | 'isPartial'>> {
    const { copies, database } = this.#parts;
    if (this.#walker.fault) throw this.#walker.fault;
    // Before anything is awaited: a page that is fetched meanwhile is not in this list.
    const isPartial = copies.hasUnfetched();
    if (pass) await database.commit(() => this.#surveys.pending === 0 && copies.notePassEnded(pass));
    if (pass) this.#resume();
    const flaws = [...this.#startFlaws(), ...this.#service.traps(), ...this.#sitemaps.flaws()];
    return { flaws: flaws.slice(0, FLAW_LIMIT), surveyedAt: pass?.dueBefore, isPartial };
  }

  /** Such a site would seem to be empty. */
  #startFlaws(): PageFailure[] {
    const { url } = this;
    const start = this.#parts.copies.get(url);
    if (start?.isAllowed === false) return [{ url, reason: 'robots.txt disallows the start page' }];
    const location = locationIn(start?.kept);
    if (!location || location.startsWith(url)) return [];
    return [{ url, reason: `it redirects to ${location}, outside the site. Watch that address instead` }];
  }

  async #fetchNow(urls: string[]): Promise<void> {
    await this.#robots.judgeNew();
    for (const url of urls) {
      const copy = this.#isClosed ? undefined : this.#parts.copies.get(url);
      if (copy && !copy.kept) await this.#walker.visit(copy);
    }
  }

  async #glance(url: string, rules: ReadingRules): Promise<PageReading> {
    await this.#service.read([], rules);
    const { verdict, content } = await glanceAt(this.#parts, this.#robots, url, rules);
    if (verdict?.status === 'page')
      this.#glimpse = { version: verdict.version, content: JSON.parse(content as string) };
    return { url, ...(verdict ?? { status: 'absent', reason: 'missing' }) };
  }

  #hurried<Result>(work: Promise<Result>): Promise<Result> {
    return within(systemClock, PREVIEW_WAIT_MS, work, () => {
      throw new SiteError('The site has not answered yet, or its turn for a request has not come. Try again.');
    });
  }

  #canWalk(): boolean {
    return !this.#isClosed && this.#herald.hasListeners && this.#surveys.pending === 0 && !this.#walker.fault;
  }

  /** For the agenda, which has more to fetch or has finished a chore. */
  #resume(): void {
    if (!this.#canWalk()) return;
    this.#walker.walk(this.#parts.copies.standing().pass);
    this.#noteVisited(false);
  }

  /** Between passes the detector hears of news and of faults. In a pass it asks, unless it was told to wait. */
  #noteVisited(isNews: boolean): void {
    const herald = this.#herald;
    const isIdle = !this.#walker.isBusy;
    herald.hasNews ||= isNews;
    if (isNews || isIdle) herald.noteProgress();
    if (this.#isClosed || !(herald.hasNews || isIdle)) return;
    const isNeeded = (herald.hasNews || this.#walker.fault) && !this.#parts.copies.standing().pass;
    if (!herald.isAwaited && !isNeeded) return;
    if (isIdle) herald.tell();
    else herald.tellSoon();
  }
}
