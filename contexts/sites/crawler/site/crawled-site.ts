import type { Digest } from '../../../../lib/digest.ts';
import {
  type ChangedUrls,
  type FreshnessOffer,
  type PageContent,
  type PageReading,
  type ReadingRules,
  SITE_BATCH_LIMIT,
} from '../../../../lib/services/site.ts';
import { systemClock, within } from '../../../common/time/clock.ts';
import type { AccessKeeper } from '../../access/access-keeper.ts';
import { batchesOf } from '../../records/batches.ts';
import type { SiteRecord } from '../../records/numbering.ts';
import type { ServedSite } from '../../site-calls.ts';
import { SiteError } from '../../site-error.ts';
import { SiteService } from '../../site-service.ts';
import { SitemapTracker } from '../../sitemap-tracker.ts';
import type { CrawlParts } from './crawl-parts.ts';
import { Herald } from './herald.ts';
import { Previews } from './previews.ts';
import { RobotsKeeper } from './robots-keeper.ts';
import { StoredSource } from './stored-source.ts';
import { Surveys } from './surveys.ts';
import { Walker } from './walker.ts';
import { InspectorWithinQuota } from './within-quota.ts';

/** A list waits this long for a site that has no pause. For any other, the detector is told when there is more. */
const LINGER_MS = 1000;

/** The site service for a site on the web. Requests go on in the background, and it lists only what has been fetched. */
export class CrawledSite implements ServedSite {
  readonly url: string;
  readonly access: AccessKeeper;
  readonly #parts: CrawlParts;
  readonly #robots: RobotsKeeper;
  readonly #walker: Walker;
  readonly #service: SiteService;
  readonly #surveys: Surveys;
  readonly #previews: Previews;
  readonly #herald = new Herald();
  #isClosed = false;

  /** Call it inside a commit. */
  constructor(parts: CrawlParts, record: SiteRecord, warn: (message: string) => void) {
    const { url, database, catalogue, agenda, now } = parts;
    this.url = url;
    this.#parts = parts;
    this.#robots = new RobotsKeeper(parts);
    const source = new StoredSource(parts, this.#robots);
    const inspector = new InspectorWithinQuota(parts, source);
    const onRead = agenda.noteReadings.bind(agenda);
    const onExpiry = (): void => this.#noteVisited(true);
    this.#service = new SiteService({ url, record, database, inspector, live: {}, now, warn, onRead, onExpiry });
    this.access = this.#service.access;
    this.#walker = new Walker(parts, this.#robots, this.access.outages, (isNews) => this.#noteVisited(isNews));
    const sitemaps = new SitemapTracker(inspector, catalogue, warn);
    sitemaps.onHints = (hints) => agenda.noteHints(hints);
    sitemaps.reasonToSkip = (sitemap) => source.reasonToSkip(sitemap);
    const checkOpen = (): void => this.#checkOpen();
    const shared = { ...parts, robots: this.#robots, walker: this.#walker, service: this.#service, checkOpen };
    this.#surveys = new Surveys({ ...shared, sitemaps });
    this.#previews = new Previews(shared);
    agenda.direct({
      busy: () => this.#walker.busy,
      canWalk: () => this.#canWalk(),
      walk: () => this.#resume(),
      hasPass: () => this.#surveys.isUnderWay || parts.copies.standing().pass !== undefined,
      // The detector ends the pass, or meets its fault.
      checkGuides: () =>
        void this.#surveys
          .beginPass('agenda')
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
    this.#surveys.demandAll();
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
    if (this.#surveys.isUnderWay) return this.#surveys.ended();
    return this.#walker.isBusy ? this.#walker.ended() : this.#parts.agenda.chore;
  }

  /** Begins a pass, or goes on with one that was cut short: robots.txt, the start page and the sitemaps. */
  survey(): Promise<void> {
    return this.#surveys.beginPass('detector');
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
      const isSurveying = this.#surveys.isUnderWay;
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
      if (urls.length > 0 || isPending) return { ...answer, isPending };
      const ending = await this.#surveys.endPass(pass);
      if (pass) this.#resume();
      return { ...answer, ...ending };
    }
  }

  async read(urls: string[], rules: ReadingRules = {}): Promise<PageReading[]> {
    const previews = this.#previews;
    this.#checkOpen();
    const [only = ''] = urls;
    const isGlance = urls.length === 1 && previews.mayBeFoundLater(only);
    if (!isGlance) await previews.fetchAhead(urls);
    const readings = isGlance ? [await previews.glanceAt(only, rules)] : await this.#service.read(urls, rules);
    return readings.map((reading) =>
      this.#parts.standIn.allows(reading.url) ? reading : { url: reading.url, status: 'absent', reason: 'excluded' },
    );
  }

  async getContents(versions: string[]): Promise<PageContent[]> {
    return this.#previews.contentsOf(versions) ?? this.#service.getContents(versions);
  }

  pack(digest: Digest, owner: string): Promise<Uint8Array> {
    return this.#service.pack(digest, owner);
  }

  confirm(owner: string, epoch: number, seq: number, exceptRemovals?: boolean): Promise<void> {
    return this.#service.confirm(owner, epoch, seq, exceptRemovals);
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
    await Promise.all([this.#walker.halt(), this.#surveys.ended(), this.#service.close()]);
    await this.#robots.close();
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new SiteError(`${this.url} is no longer crawled.`);
  }

  #canWalk(): boolean {
    return !this.#isClosed && this.#herald.hasListeners && !this.#surveys.isUnderWay && !this.#walker.fault;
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
