import PQueue from 'p-queue';
import { z } from 'zod';
import { causeOf, type Digest, type PageChange, type PageFailure } from '../../lib/digest.ts';
import {
  type ChangedUrls,
  type FreshnessOffer,
  type PageContent,
  type PageReading,
  type ReadingRules,
  SITE_BATCH_LIMIT,
  SITE_FLAW_LIMIT,
  type SurveyOptions,
} from '../../lib/services/site.ts';
import { exclusionOf } from '../../lib/watch-paths.ts';
import type { Database } from '../common/sqlite/database.ts';
import type { Bill } from '../runtime/services/policy/service-queue.ts';
import { AccessKeeper } from './access/access-keeper.ts';
import { checkDigest, encodeDigest } from './digests/codec.ts';
import { Expiry } from './expiry.ts';
import { Frontier } from './frontier.ts';
import { type Judgement, PageJudge, type PageJudgeParts } from './page-judge.ts';
import type { Verdict } from './reader/jobs.ts';
import { RULE_LIMITS } from './reader/rules.ts';
import { closedError } from './reader-thread.ts';
import { Catalogue } from './records/catalogue.ts';
import { gatherConsignment } from './records/consignment.ts';
import { Deliveries, type DeliveryReport, type Standing } from './records/deliveries.ts';
import { LivePromise } from './records/live-promise.ts';
import type { SiteRecord } from './records/numbering.ts';
import { ReadingStore } from './records/reading-store.ts';
import { SpareContents } from './records/spare-contents.ts';
import type { ServedSite } from './site-calls.ts';
import { SiteError } from './site-error.ts';
import type { SiteInspector } from './site-inspector.ts';
import { Surveyor, type SurveyorParts } from './surveyor.ts';

interface SiteParts {
  url: string;
  record: SiteRecord;
  database: Database;
  inspector: SiteInspector;
  /** The paths that the host's operator keeps from visitors. */
  exclude?: string[];
  live: SurveyorParts['live'];
  now(): number;
  warn(message: string): void;
  onRead?: PageJudgeParts['onRead'];
  /** Hears that pages whose `unavailable_after` has come are listed. By default, those who `listen` do. */
  onExpiry?(): void;
}

/** A long read gives up the site after this time, and goes on behind whoever else is waiting. */
const READ_SLICE_MS = 1000;

// Arguments come from visitors, whose types nobody has checked.
const batchSchema = z.array(z.string()).max(SITE_BATCH_LIMIT);
const ruleListSchema = z.array(z.string().max(RULE_LIMITS.length)).max(RULE_LIMITS.count).default([]);
const rulesSchema = z.object({
  ignore: ruleListSchema.transform((selectors) => [...new Set(selectors)].sort()),
  content: z.string().max(RULE_LIMITS.length).optional(),
  ignorePatterns: ruleListSchema,
  keepHtml: z.boolean().default(false),
});

/** One site as visitors meet it: checks their calls, gives them turns, and bills them. */
export class SiteService implements ServedSite {
  readonly url: string;
  readonly access: AccessKeeper;
  readonly #inspector: SiteInspector;
  readonly #exclude?: string[];
  readonly #catalogue: Catalogue;
  readonly #readings: ReadingStore;
  readonly #spares: SpareContents;
  readonly #deliveries: Deliveries;
  readonly #surveyor: Surveyor;
  readonly #frontier: Frontier;
  readonly #expiry: Expiry;
  readonly #judge: PageJudge;
  /** Calls take turns, so none sees another's work half done, and a page that two visitors want is parsed once. */
  readonly #turns = new PQueue({ concurrency: 1 });
  #isClosed = false;
  #billedMs = 0;

  constructor({ url, record, database, inspector, exclude, live, now, warn, onRead, onExpiry }: SiteParts) {
    this.url = url;
    this.#inspector = inspector;
    this.#exclude = exclude;
    this.#catalogue = new Catalogue(database, record, now);
    this.#readings = new ReadingStore(database, record.id, now);
    this.#spares = new SpareContents(database, record.id, now);
    this.#deliveries = new Deliveries(database, { id: record.id, url }, now);
    this.#surveyor = new Surveyor({
      url,
      database,
      inspector,
      live,
      warn,
      catalogue: this.#catalogue,
      promise: new LivePromise(database, record.id),
      inTurn: (work) => this.#inTurn(work),
      tidy: () => this.#tidy(),
    });
    this.#frontier = new Frontier({ database, site: record.id, catalogue: this.#catalogue, warn });
    this.#expiry = new Expiry({
      database,
      now,
      site: record.id,
      catalogue: this.#catalogue,
      inTurn: (work) => this.#inTurn(work),
      tell: onExpiry ?? (() => this.#surveyor.liveness.tell()),
    });
    this.access = new AccessKeeper({
      url,
      database,
      now,
      warn,
      site: record.id,
      catalogue: this.#catalogue,
      isFolder: live.folders !== undefined,
      server: inspector.server,
      sample: (page) => inspector.sample(page),
      inTurn: (work) => this.#inTurn(work),
      tell: () => this.#surveyor.liveness.tell(),
    });
    this.#judge = new PageJudge({
      now,
      expiry: this.#expiry,
      database,
      inspector,
      onRead,
      catalogue: this.#catalogue,
      readings: this.#readings,
      frontier: this.#frontier,
    });
  }

  async survey({ isRoutine = false }: SurveyOptions = {}, bill?: Bill): Promise<void> {
    // The calls that have their turns meanwhile pay for themselves.
    const unbilledMs = (): number => this.#inspector.workedMs - this.#billedMs;
    const before = unbilledMs();
    try {
      await this.access.beginPass(isRoutine);
      await this.#surveyor.survey();
      await this.access.endPass(isRoutine);
    } finally {
      bill?.charge(unbilledMs() - before);
    }
  }

  async changedSince(cursor: string, limit: number = SITE_BATCH_LIMIT, bill?: Bill): Promise<ChangedUrls> {
    check(z.string(), cursor, 'cursor');
    check(z.int().positive(), limit, 'limit');
    await this.#surveyor.catchUp();
    return this.#inTurn(async () => {
      const listed = this.#catalogue.changedSince(cursor, Math.min(limit, SITE_BATCH_LIMIT));
      if (listed.urls.length > 0) return listed;
      const flaws = [...this.access.flaws(), ...this.#frontier.flaws(), ...this.#surveyor.sitemapFlaws()].slice(
        0,
        SITE_FLAW_LIMIT,
      );
      const waitingMs = this.#surveyor.liveness.noteCaughtUp();
      return { ...listed, ...(flaws.length > 0 && { flaws }), ...(waitingMs !== undefined && { waitingMs }) };
    }, bill);
  }

  async read(urls: string[], rules: ReadingRules = {}, bill?: Bill): Promise<PageReading[]> {
    const wanted = check(batchSchema, urls, 'list of URLs');
    const view = check(rulesSchema, rules, 'set of rules');
    const verdicts = new Map<string, Verdict>();
    for (let left = wanted; ; await bill?.pace()) {
      let lent: string[] = [];
      const readSlice = async (): Promise<Judgement> => {
        // An attempt that a deploy has disturbed reaches nobody.
        this.#spares.settle(lent);
        const deadline = performance.now() + READ_SLICE_MS;
        const slice = await this.#judge.judge(left, view, () => performance.now() > deadline && this.#turns.size > 0);
        await this.access.signIns.update();
        for (const [url, verdict] of slice.verdicts) slice.verdicts.set(url, this.access.verdictOn(url, verdict));
        lent = await this.#spares.lend(slice.verdicts.values());
        return slice;
      };
      const slice = await this.#surveyor.liveness.undisturbed(() => this.#inTurn(readSlice, bill));
      for (const [url, verdict] of slice.verdicts) verdicts.set(url, verdict);
      left = slice.left;
      if (left.length === 0) break;
    }
    return wanted.map((url) => ({ url, ...(verdicts.get(url) ?? this.#verdictOnUnfound(url)) }));
  }

  /** An indexer may have it from a crawl, and keeps what is merely missing here. */
  #verdictOnUnfound(url: string): Verdict {
    const isExcluded = URL.canParse(url) && exclusionOf(url, { exclude: this.#exclude });
    return { status: 'absent', reason: isExcluded ? 'excluded' : 'missing' };
  }

  async getContents(versions: string[], bill?: Bill): Promise<PageContent[]> {
    const wanted = check(batchSchema, versions, 'list of versions');
    return this.#inTurn(() => this.#readings.load(wanted), bill);
  }

  async pack(unchecked: Digest, owner: string, bill?: Bill): Promise<Uint8Array> {
    const digest = checkDigest(unchecked);
    if (digest.site !== this.url) throw new SiteError(`A digest of ${digest.site} cannot be packed by ${this.url}.`);
    const { contents, bases, likenesses } = await this.#inTurn(() => {
      digest.changes = digest.changes.map((change) => this.#withCause(change));
      return gatherConsignment(digest, owner, this.#readings, this.#deliveries);
    }, bill);
    const start = performance.now();
    const bytes = await encodeDigest({ digest, contents }, bases).finally(() =>
      bill?.charge(performance.now() - start),
    );
    await this.#inTurn(() => this.#deliveries.note(owner, digest, likenesses));
    this.#spares.settle(digest.changes.flatMap((change) => (change.change === 'removed' ? [] : change.version)));
    return bytes;
  }

  /** Whether a page is hidden at once must not depend on the visitor's saying so. */
  #withCause(change: PageChange): PageChange {
    if (change.change !== 'removed' || change.cause) return change;
    const entry = this.#catalogue.get(change.url);
    const stored = entry ? this.#readings.lastVerdictFor(entry.id) : this.#verdictOnUnfound(change.url);
    const verdict = stored && this.access.verdictOn(change.url, stored);
    return verdict?.status === 'absent' ? { ...change, cause: causeOf(verdict.reason) } : change;
  }

  confirm(owner: string, epoch: number, seq: number, exceptRemovals?: boolean): Promise<void> {
    return this.#inTurn(() => this.#deliveries.confirm(owner, epoch, seq, exceptRemovals));
  }

  forgetSent(owner: string, digest: Pick<Digest, 'epoch' | 'seq'>): Promise<void> {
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
    return this.#surveyor.liveness.negotiate(maxDelayMs);
  }

  listen(notify: () => void): () => void {
    if (this.#isClosed) throw closedError();
    const stops = [this.#surveyor.liveness.listen(notify), this.access.listen()];
    return () => {
      for (const stop of stops) stop();
    };
  }

  async announce(urls: string[]): Promise<void> {
    await this.access.recheck(urls);
    await this.#surveyor.announce(urls);
  }

  /** For a caller that does the looking itself, in place of `survey`: forgets what no link and none of `kept` leads to. */
  sweep(kept: number[]): Promise<void> {
    return this.#inTurn(async () => {
      await this.#catalogue.sweep(kept);
      await this.#tidy();
    });
  }

  traps(): PageFailure[] {
    return this.#frontier.flaws();
  }

  /** Refuses further calls, and resolves when the running one has let go of the database. */
  close(): Promise<void> {
    this.#isClosed = true;
    this.#expiry.close();
    this.access.close();
    this.#surveyor.liveness.close();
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
        bill?.charge(readerMs || performance.now() - start);
      }
    });
  }
}

function check<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
  const result = schema.safeParse(value);
  if (!result.success) throw new SiteError(`The ${what} is not valid. ${result.error.issues[0]?.message}.`);
  return result.data;
}
