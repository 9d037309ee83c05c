import type { PageFailure } from '../../../lib/digest.ts';
import { batchesOf } from '../../common/batches.ts';
import type { Database } from '../../common/sqlite/database.ts';
import { type Clock, sleep } from '../../common/time/clock.ts';
import type { Bill } from '../../runtime/services/policy/service-queue.ts';
import { fileKeyOf, fileKeyOfUrl } from '../basics/file-key.ts';
import { withIndexName } from '../basics/page-url.ts';
import { sharedRun } from '../basics/shared-run.ts';
import { warmUpThread } from '../digests/thread.ts';
import type { Aliases } from '../records/aliases.ts';
import { type Catalogue, type Entry, hasChanged, isNews } from '../records/catalogue.ts';
import type { GrantedDelay } from '../records/granted-delay.ts';
import type { ReadingStore } from '../records/reading-store.ts';
import { type Difference, type LiveOptions, SiteMonitor, type SiteMonitorParts } from '../watching/site-monitor.ts';
import type { RestingUrls } from './resting-urls.ts';
import { ServerPoller } from './server-poller.ts';
import type { SiteInspector } from './site-inspector.ts';
import { SitemapTracker } from './sitemap-tracker.ts';

export interface ChangeFinderParts {
  url: string;
  clock: Clock;
  database: Database;
  catalogue: Catalogue;
  aliases: Aliases;
  readings: ReadingStore;
  inspector: SiteInspector;
  grantedDelay: GrantedDelay;
  /** Of a site that is read through its web server. */
  resting?: RestingUrls;
  live: LiveOptions & Pick<SiteMonitorParts, 'folders'>;
  /** Runs `work` while nothing else works on the site. */
  inTurn<Result>(work: () => Promise<Result>, bill?: Bill): Promise<Result>;
  /** Housekeeping, in the turn of a survey that has ended. */
  tidy(): Promise<void>;
  warn(message: string): void;
}

/** Visitors on one schedule ask within moments of each other. */
const GATHERING_MS = 20;
/** A long list must not hold up a later edit. */
const ANNOUNCED_BATCH = 64;

/** Finds out which URLs of a site have changed: of all, of those behind edited files, or of those that are announced. */
export class ChangeFinder {
  readonly monitor: SiteMonitor;
  readonly #parts: ChangeFinderParts;
  readonly #sitemaps: SitemapTracker;
  readonly #poller?: ServerPoller;
  /** Whether somebody has asked that the next survey leave no URL out. */
  #isThoroughDue = false;
  /** The last survey of a folder. It never rejects. */
  #folderSurvey?: Promise<unknown>;
  /** A look that nobody waited for has failed, so edits may have been missed. */
  #isBehind = false;
  /** The ids of the start page and of what the sitemaps list, from a survey on until they are taken. */
  #roots?: number[];

  constructor(parts: ChangeFinderParts) {
    const { url, clock, catalogue, inspector, live, grantedDelay, resting, warn } = parts;
    this.#parts = parts;
    this.#sitemaps = new SitemapTracker(inspector, catalogue, warn);
    this.monitor = new SiteMonitor({
      ...live,
      clock,
      site: url,
      warn,
      grantedDelay,
      known: {
        isSitemap: (key) => this.#sitemaps.has(key),
        hasFile: (key) => catalogue.hasFile(key),
        hasFolder: (key) => catalogue.hasFile(key) || catalogue.hasAnyBelow(key) || this.#sitemaps.hasAnyBelow(key),
      },
      prepare() {
        inspector.warmUp();
        warmUpThread();
      },
      look: (keys) =>
        (keys ? parts.inTurn(() => this.#lookBehind(keys)) : this.survey()).catch(() => {
          this.#isBehind = true;
        }),
    });
    this.#poller =
      resting &&
      new ServerPoller({
        ...parts,
        resting,
        sitemaps: this.#sitemaps,
        findRoots: () => this.#sweep(),
        look: (entries) => this.#lookAgain(entries),
        tell: () => this.monitor.tell(),
      });
  }

  /** A routine one leaves out most of the URLs that a web server has shown to be no pages. */
  survey(isRoutine = false): Promise<void> {
    this.#isThoroughDue ||= !isRoutine;
    return this.#survey();
  }

  readonly #survey = sharedRun(async (begin) => {
    const { clock, inTurn } = this.#parts;
    await sleep(clock, GATHERING_MS);
    if (this.#poller) {
      const roots = await this.#poller.pass(() => {
        begin();
        const isThorough = this.#isThoroughDue;
        [this.#isThoroughDue, this.#roots] = [false, undefined];
        return isThorough;
      });
      return inTurn(() => this.#endLook(roots));
    }
    await this.monitor.settled();
    const looks = this.monitor.untilStill(() =>
      inTurn(() => {
        begin();
        return this.#lookAtFolder();
      }),
    );
    this.#folderSurvey = looks.catch(() => {});
    await looks;
  });

  /** Looks at robots.txt and these URLs alone. */
  async surveyOnly(entries: () => Entry[], bill?: Bill): Promise<void> {
    const { inspector, inTurn, tidy } = this.#parts;
    await this.monitor.settled();
    await this.monitor.untilStill(() =>
      inTurn(async () => {
        await inspector.beginPass();
        const differences = await this.#lookAgain(entries().filter(({ known }) => known));
        await tidy();
        return differences;
      }, bill),
    );
  }

  sitemapFlaws(): PageFailure[] {
    return this.#sitemaps.flaws();
  }

  /** Once after each survey that could read all sitemaps. */
  takeRoots(): number[] | undefined {
    const roots = this.#roots;
    this.#roots = undefined;
    return this.#sitemaps.isWhole ? roots : undefined;
  }

  /** Makes up for a failed look, or rejects with what still stands in the way. */
  async catchUp(): Promise<void> {
    // Between its looks, a survey may have found half a deploy.
    await this.#folderSurvey;
    if (this.#isBehind) await this.survey();
  }

  /** Looks at these URLs now, on the operator's word that they belong to the site, and tells the listeners. */
  async announce(urls: string[]): Promise<void> {
    const { url: site, catalogue, aliases, inTurn } = this.#parts;
    const robots = fileKeyOf(site, 'robots.txt');
    const isStartingPoint = (url: string): boolean =>
      fileKeyOfUrl(url) === robots || this.#sitemaps.has(fileKeyOfUrl(url));
    try {
      for (const batch of batchesOf(
        urls.filter((url) => !isStartingPoint(url)),
        ANNOUNCED_BATCH,
      )) {
        await inTurn(async () => {
          await catalogue.adopt(batch);
          // The operator's word counts for more than a validator, which may be a date in whole seconds.
          const named = batch.flatMap((url) => [url, withIndexName(url)].flatMap((each) => catalogue.get(each) ?? []));
          // An alias and its original are compared as they are at one time.
          const related = named.flatMap((entry) => [entry, ...aliases.originalsOf(entry), ...aliases.copiesOf(entry)]);
          const entries = [...new Map(related.map((entry) => [entry.id, entry])).values()].flatMap((entry): Entry[] =>
            entry.known ? [{ ...entry, known: { fingerprint: entry.known.fingerprint } }] : [],
          );
          await this.#lookAgain(entries);
        });
      }
      if (urls.some(isStartingPoint)) await this.survey();
    } finally {
      this.#poller?.giveWay();
      this.monitor.tell();
    }
  }

  async #lookAtFolder(): Promise<Difference[]> {
    const roots = await this.#sweep();
    const differences: Difference[] = [];
    for await (const entries of this.#parts.catalogue.readEntries()) {
      differences.push(...(await this.#lookAgain(entries)));
    }
    await this.#endLook(roots);
    return differences;
  }

  async #endLook(roots: number[]): Promise<void> {
    await this.#parts.tidy();
    this.#isBehind = false;
    this.#roots = roots;
  }

  async #lookBehind(keys: string[]): Promise<void> {
    const entries = (): Entry[] => [...new Set(keys)].flatMap((key) => this.#parts.catalogue.readEntriesBehind(key));
    if (keys.some((key) => this.#sitemaps.has(key)) || entries().some(({ isMissing }) => isMissing))
      await this.#sweep();
    for (const batch of batchesOf(entries())) await this.#lookAgain(batch);
  }

  /** It comes before looking, so that a file which appears where only a former link led is not published. */
  async #sweep(): Promise<number[]> {
    const { url, catalogue } = this.#parts;
    const start = await catalogue.find([url]);
    const roots = [...start.values(), ...(await this.#sitemaps.refresh())];
    await catalogue.sweep(roots);
    this.#roots &&= roots;
    return roots;
  }

  async #lookAgain(entries: Entry[]): Promise<Difference[]> {
    const { database, catalogue, readings, inspector } = this.#parts;
    const differences: Difference[] = [];
    for await (const looks of inspector.look(entries, ({ id }) => readings.stencilsFor(id))) {
      const news = looks.filter(([entry, look]) => isNews(entry, look));
      if (news.length === 0) continue;
      await database.commit(() => {
        for (const [entry, look] of news) catalogue.noteSurveyed(entry, look);
      });
      for (const [entry, look] of news) {
        if (hasChanged(entry, look)) differences.push({ url: entry.url, isGone: look.fingerprint === 'missing' });
      }
    }
    return differences;
  }
}
