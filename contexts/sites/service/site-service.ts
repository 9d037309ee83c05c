import PQueue from 'p-queue';
import { z } from 'zod';
import { causeOf, type Digest, type PageChange, type PageFailure } from '../../../lib/digest.ts';
import { SELECTION_LIMITS } from '../../../lib/services/selection.ts';
import {
  type ChangedUrls,
  type FreshnessOffer,
  type PageContent,
  type PageReading,
  type ReadingRules,
  SITE_BATCH_LIMIT,
  SITE_FLAW_LIMIT,
  type SurveyOptions,
} from '../../../lib/services/site.ts';
import { exclusionOf } from '../../../lib/watch-paths.ts';
import type { Database } from '../../common/sqlite/database.ts';
import type { Clock } from '../../common/time/clock.ts';
import type { Bill } from '../../runtime/services/policy/service-queue.ts';
import { AccessKeeper } from '../access/access-keeper.ts';
import { cleanLink } from '../basics/idle-parameters.ts';
import { SiteError } from '../basics/site-error.ts';
import { spellingsOf } from '../basics/watch-url.ts';
import { checkDigest, encodeDigest } from '../digests/codec.ts';
import { serializeContent, versionOfSerialized } from '../digests/version.ts';
import { sizeOf } from '../digests/wire-form.ts';
import type { Verdict } from '../reader/jobs.ts';
import type { Absence } from '../reader/page-absence.ts';
import { closedError } from '../reader/reader-thread.ts';
import { ALIAS, Aliases } from '../records/aliases.ts';
import { Catalogue } from '../records/catalogue.ts';
import { Deliveries, type DeliveryReport, type DigestNumber, type Standing } from '../records/deliveries.ts';
import { Expiry } from '../records/expiry.ts';
import { GrantedDelay } from '../records/granted-delay.ts';
import { LinkFollower } from '../records/link-follower.ts';
import type { SiteRecord } from '../records/numbering.ts';
import { gatherPackingInput } from '../records/packing-input.ts';
import { ReadingStore } from '../records/reading-store.ts';
import { SpareContents } from '../records/spare-contents.ts';
import { type EndedPass, UnlinkedPages } from '../records/unlinked-pages.ts';
import type { ServedSite } from '../site-calls.ts';
import { ChangeFinder, type ChangeFinderParts } from './change-finder.ts';
import { type Judgement, PageJudge, type PageJudgeParts } from './page-judge.ts';
import { RestingUrls } from './resting-urls.ts';
import type { SiteInspector } from './site-inspector.ts';
import { unreadPartsOf } from './unread-parts.ts';
import { batchSchema, check, rulesSchema } from './visitor-input.ts';

interface SiteParts {
  url: string;
  record: SiteRecord;
  database: Database;
  inspector: SiteInspector;
  /** The paths that the host's operator keeps from visitors. */
  exclude?: string[];
  live: ChangeFinderParts['live'];
  clock: Clock;
  warn(message: string): void;
  onRead?: PageJudgeParts['onRead'];
  /** A crawl has its own, since it does not fetch a page and its aliases together. */
  aliases?: Aliases;
  /** A crawl of one page has one that takes no other. */
  catalogue?: Catalogue;
  /** Hears that pages whose `unavailable_after` has come are listed. By default, those who `listen` do. */
  onExpiry?(): void;
}

/** What ../served-page.ts works with, besides the service's methods. */
export interface PageParts {
  catalogue: Catalogue;
  aliases: Aliases;
  changeFinder: ChangeFinder;
  /** How far the host has read the site's list by itself, in search of pages that are watched alone. */
  search: { cursor: string };
  inTurn<Result>(work: () => Promise<Result>, bill?: Bill): Promise<Result>;
}

/** A long read gives up the site after this time, and goes on behind whoever else is waiting. */
const READ_SLICE_MS = 1000;

/** One site as visitors meet it: checks their calls, gives them turns, and bills them. */
export class SiteService implements ServedSite {
  readonly url: string;
  readonly access: AccessKeeper;
  readonly pageParts: PageParts;
  readonly #inspector: SiteInspector;
  readonly #exclude?: string[];
  readonly #catalogue: Catalogue;
  readonly #readings: ReadingStore;
  readonly #spares: SpareContents;
  readonly #deliveries: Deliveries;
  readonly #changeFinder: ChangeFinder;
  readonly #linkFollower: LinkFollower;
  readonly #unlinked: UnlinkedPages;
  readonly #unreadParts: () => Promise<PageFailure[]>;
  readonly #expiry: Expiry;
  readonly #judge: PageJudge;
  /** Calls take turns, so none sees another's work half done, and a page that two visitors want is parsed once. */
  readonly #turns = new PQueue({ concurrency: 1 });
  #isClosed = false;
  #billedMs = 0;

  constructor({ url, record, database, inspector, exclude, live, clock, warn, onRead, onExpiry, ...parts }: SiteParts) {
    const now = (): number => clock.now();
    this.url = url;
    this.#inspector = inspector;
    this.#exclude = exclude;
    this.#catalogue = parts.catalogue ?? new Catalogue(database, record, now);
    this.#readings = new ReadingStore(database, record.id, now);
    this.#spares = new SpareContents(database, record.id, now);
    this.#deliveries = new Deliveries(database, { id: record.id, url }, now);
    this.#unlinked = new UnlinkedPages(database, record.id, this.#catalogue);
    this.#unreadParts = () => unreadPartsOf(database, { id: record.id, url, root: live.folders?.root });
    const { aliases = new Aliases({ database, site: record.id, catalogue: this.#catalogue }) } = parts;
    const resting = live.folders ? undefined : new RestingUrls(this.#catalogue, this.#readings);
    this.#changeFinder = new ChangeFinder({
      resting,
      aliases,
      url,
      database,
      inspector,
      live,
      clock,
      warn,
      catalogue: this.#catalogue,
      readings: this.#readings,
      grantedDelay: new GrantedDelay(database, record.id),
      inTurn: (work, bill) => this.#inTurn(work, bill),
      tidy: () => this.#tidy(),
    });
    this.#linkFollower = new LinkFollower({ database, site: record.id, catalogue: this.#catalogue, warn });
    this.#expiry = new Expiry({
      database,
      clock,
      site: record.id,
      catalogue: this.#catalogue,
      inTurn: (work) => this.#inTurn(work),
      tell: onExpiry ?? (() => this.#changeFinder.monitor.tell()),
    });
    this.access = new AccessKeeper({
      url,
      database,
      clock,
      now,
      warn,
      site: record.id,
      catalogue: this.#catalogue,
      isFolder: live.folders !== undefined,
      server: inspector.server,
      sample: (page) => inspector.sample(page),
      inTurn: (work) => this.#inTurn(work),
      tell: () => this.#changeFinder.monitor.tell(),
    });
    this.#judge = new PageJudge({
      site: url,
      aliases,
      now,
      expiry: this.#expiry,
      database,
      inspector,
      onRead: onRead ?? (async (readings) => resting?.noteRead(readings)),
      catalogue: this.#catalogue,
      readings: this.#readings,
      linkFollower: this.#linkFollower,
    });
    this.pageParts = {
      aliases,
      catalogue: this.#catalogue,
      changeFinder: this.#changeFinder,
      search: { cursor: '' },
      inTurn: (work, bill) => this.#inTurn(work, bill),
    };
  }

  /** Undefined if one of its spellings is a page, or may be. */
  absenceOf(page: string): Absence | undefined {
    const entries = spellingsOf(page).flatMap((url) => this.#catalogue.get(url) ?? []);
    const verdicts = (entries.length > 0 ? entries.map(({ url }) => url) : [page]).map((url) => this.#lastVerdict(url));
    const [verdict] = verdicts;
    if (verdict?.status !== 'absent' || verdicts.some((each) => each && each.status !== 'absent')) return undefined;
    return { reason: verdict.reason, location: / (https?:\S+)/.exec(entries[0]?.known?.fingerprint ?? '')?.[1] };
  }

  #lastVerdict(url: string): Verdict | undefined {
    const entry = this.#catalogue.get(url);
    const stored = entry ? this.#readings.lastVerdictFor(entry.id) : this.#verdictOnUnfound(url);
    return stored && this.access.verdictOn(url, stored);
  }

  async survey({ isRoutine = false }: SurveyOptions = {}, bill?: Bill): Promise<void> {
    // The calls that have their turns meanwhile pay for themselves.
    const unbilledMs = (): number => this.#inspector.workedMs - this.#billedMs;
    const before = unbilledMs();
    try {
      await this.access.beginPass(isRoutine);
      await this.#changeFinder.survey(isRoutine);
      await this.access.endPass(isRoutine);
    } finally {
      bill?.charge(unbilledMs() - before);
    }
  }

  async changedSince(cursor: string, limit: number = SITE_BATCH_LIMIT, bill?: Bill): Promise<ChangedUrls> {
    check(z.string(), cursor, 'cursor');
    check(z.int().positive(), limit, 'limit');
    await this.#changeFinder.catchUp();
    return this.#inTurn(async () => {
      const list = (): ChangedUrls => this.#catalogue.changedSince(cursor, Math.min(limit, SITE_BATCH_LIMIT));
      let listed = list();
      // Whoever comes to the end of the list has read all that the survey has found.
      const roots = listed.urls.length === 0 && !this.access.faultFor() && this.#changeFinder.takeRoots();
      if (roots && (await this.#unlinked.sweep({ roots, begunAt: 0, hasSeenAllSince: () => true }))) listed = list();
      if (listed.urls.length > 0) return listed;
      const flaws = [...this.access.flaws(), ...(await this.flaws()), ...this.#changeFinder.sitemapFlaws()].slice(
        0,
        SITE_FLAW_LIMIT,
      );
      const waitingMs = this.#changeFinder.monitor.noteCaughtUp();
      return { ...listed, ...(flaws.length > 0 && { flaws }), ...(waitingMs !== undefined && { waitingMs }) };
    }, bill);
  }

  async read(urls: string[], rules: ReadingRules = {}, bill?: Bill): Promise<PageReading[]> {
    const wanted = check(batchSchema, urls, 'list of URLs');
    const view = check(rulesSchema, rules, 'set of rules');
    if (view.select && wanted.length > SELECTION_LIMITS.urls)
      throw new SiteError(`With queries, one call reads ${SELECTION_LIMITS.urls} URLs at most. Take fewer at a time.`);
    const verdicts = new Map<string, Verdict>();
    for (let left = wanted; ; await bill?.pace()) {
      let given: string[] = [];
      const readSlice = async (): Promise<Judgement> => {
        // An attempt that a deploy has disturbed reaches nobody.
        this.#spares.release(given);
        const deadline = performance.now() + READ_SLICE_MS;
        const slice = await this.#judge.judge(left, view, () => performance.now() > deadline && this.#turns.size > 0);
        await this.access.signIns.update();
        for (const [url, verdict] of slice.verdicts) slice.verdicts.set(url, this.access.verdictOn(url, verdict));
        given = await this.#spares.noteGiven(slice.verdicts.values());
        return slice;
      };
      const slice = await this.#changeFinder.monitor.undisturbed(() => this.#inTurn(readSlice, bill));
      for (const [url, verdict] of slice.verdicts) verdicts.set(url, verdict);
      left = slice.left;
      if (left.length === 0) break;
    }
    return wanted.map((url) => ({ url, ...(verdicts.get(url) ?? this.#verdictOnUnfound(url)) }));
  }

  /** An indexer may have it from a crawl, and keeps what is merely missing here. */
  #verdictOnUnfound(url: string): Verdict {
    const isExcluded = URL.canParse(url) && exclusionOf(url, { exclude: this.#exclude });
    if (!isExcluded && cleanLink(url) !== url) return ALIAS;
    return { status: 'absent', reason: isExcluded ? 'excluded' : 'missing' };
  }

  async getContents(versions: string[], bill?: Bill): Promise<PageContent[]> {
    const wanted = check(batchSchema, versions, 'list of versions');
    return this.#inTurn(() => this.#readings.load(wanted), bill);
  }

  keepMade(pages: Map<string, PageContent>, maker: string, bill?: Bill): Promise<PageReading[]> {
    return this.#inTurn(async () => {
      const made = Array.from(pages, ([url, content]) => {
        const serialized = serializeContent(content);
        const [version, size] = [versionOfSerialized(serialized), sizeOf(content, serialized)];
        const verdict = { status: 'page' as const, version, size, isFallback: content.isFallback };
        return { url, id: this.#catalogue.get(url)?.id, serialized, verdict };
      });
      await this.#readings.noteMade(maker, made);
      await this.#spares.noteGiven(made.map(({ verdict }) => verdict));
      return made.map(({ url, verdict }) => ({ url, ...verdict }));
    }, bill);
  }

  async pack(unchecked: Digest, owner: string, bill?: Bill, site: string = this.url): Promise<Uint8Array> {
    const digest = checkDigest(unchecked);
    if (digest.site !== site) throw new SiteError(`A digest of ${digest.site} cannot be packed by ${site}.`);
    const { contents, bases, likenesses } = await this.#inTurn(() => {
      digest.changes = digest.changes.map((change) => this.#withCause(change));
      return gatherPackingInput(digest, owner, this.#readings, this.#deliveries);
    }, bill);
    const start = performance.now();
    const bytes = await encodeDigest({ digest, contents }, bases).finally(() => bill?.chargeSince(start));
    if (this.#isClosed) throw closedError();
    // The digest need not wait for the reading of the next. Only to let go of its versions must not come amid a sweep.
    await this.#deliveries.note(owner, digest, likenesses);
    const versions = digest.changes.flatMap((change) => (change.change === 'removed' ? [] : change.version));
    void this.#turns.add(() => this.#spares.release(versions));
    return bytes;
  }

  /** Whether a page is hidden at once must not depend on the visitor's saying so. */
  #withCause(change: PageChange): PageChange {
    if (change.change !== 'removed' || change.cause) return change;
    const verdict = this.#lastVerdict(change.url);
    // A refresh that an earlier release took for a page is no accident, since the file is as it was.
    const isOldStub =
      verdict?.status === 'absent' &&
      verdict.reason === 'moved' &&
      this.#readings.earlierVersionsOf(change.url).length > 0;
    if (isOldStub) return { ...change, cause: causeOf('alias') };
    return verdict?.status === 'absent' ? { ...change, cause: causeOf(verdict.reason) } : change;
  }

  confirm(owner: string, epoch: number, seq: number, exceptRemovals?: boolean): Promise<void> {
    return this.#inTurn(() => this.#deliveries.confirm(owner, epoch, seq, exceptRemovals));
  }

  forgetSent(owner: string, digest: DigestNumber): Promise<void> {
    return this.#inTurn(() => this.#deliveries.forget(owner, digest));
  }

  sentTo(owner: string, urls: string[]): string[] {
    return this.#deliveries.sentTo(owner, urls);
  }

  async noteVisit(owner: string): Promise<void> {
    if (!this.#isClosed) await this.#deliveries.noteVisit(owner);
  }

  /** What each indexer has of the site, or of one page. */
  reportDeliveries(url?: string, standingOf?: (owner: string) => Standing): Promise<DeliveryReport[]> {
    return this.#deliveries.report(url, standingOf);
  }

  negotiate(maxDelayMs: number): Promise<FreshnessOffer> {
    return this.#changeFinder.monitor.negotiate(maxDelayMs);
  }

  listen(notify: () => void): () => void {
    if (this.#isClosed) throw closedError();
    const stops = [this.#changeFinder.monitor.listen(notify), this.access.listen()];
    return () => {
      for (const stop of stops) stop();
    };
  }

  async announce(urls: string[]): Promise<void> {
    await this.access.recheck(urls);
    await this.#changeFinder.announce(urls);
  }

  /** A new view of a site begins with the pages of the old, since no link need lead to them. */
  async startFrom(other: SiteService): Promise<void> {
    if (this.#catalogue.hasHadPages()) return;
    for await (const entries of other.#catalogue.readEntries())
      await this.#catalogue.adopt(entries.flatMap(({ url, isPage }) => (isPage ? url : [])));
  }

  /** For a caller that does the looking itself, in place of `survey`: forgets what no link and none of `kept` leads to. */
  sweep(kept: number[]): Promise<void> {
    return this.#inTurn(async () => {
      await this.#catalogue.sweep(kept);
      await this.#tidy();
    });
  }

  hasQueryPages(): boolean {
    return this.#unlinked.mayHaveAny();
  }

  /** For such a caller, at the end of its pass. Returns whether any page has gone. */
  dropUnlinked(pass: EndedPass): Promise<boolean> {
    return this.#inTurn(() => this.#unlinked.sweep(pass));
  }

  /** What the pages themselves show of parts of the site that are not read. */
  async flaws(): Promise<PageFailure[]> {
    return [...(await this.#unreadParts()), ...this.#linkFollower.flaws()];
  }

  /** Refuses further calls, and resolves when the running one has let go of the database. */
  close(): Promise<void> {
    this.#isClosed = true;
    this.#expiry.close();
    this.access.close();
    this.#changeFinder.monitor.close();
    return this.#turns.onIdle();
  }

  async #tidy(): Promise<void> {
    await this.#expiry.listDue();
    await this.#deliveries.expire();
    await this.#spares.sweep();
  }

  /** Bills the reader's time, or the whole turn if it needed no reader. Waiting for a web server is free. */
  #inTurn<Result>(work: () => Promise<Result>, bill?: Bill): Promise<Result> {
    return this.#turns.add(async () => {
      if (this.#isClosed) throw closedError();
      const [start, workedBefore] = [performance.now(), this.#inspector.workedMs];
      try {
        return await work();
      } finally {
        const readerMs = this.#inspector.workedMs - workedBefore;
        if (bill) this.#billedMs += readerMs;
        if (readerMs) bill?.charge(readerMs);
        else bill?.chargeSince(start);
      }
    });
  }
}
