import type { ReadingRules } from '../../../lib/services/site.ts';
import { batchesOf } from '../../common/batches.ts';
import type { FolderServer } from '../access/folder-server.ts';
import type { OutageScreen } from '../access/outage-screen.ts';
import { SiteError } from '../basics/site-error.ts';
import { FAILED_LOOK, type Look, type PageReport, type SitemapReport, type Target } from '../reader/jobs.ts';
import { QuickCheck } from '../reader/quick-check.ts';
import { Overrun, type ReaderThread } from '../reader/reader-thread.ts';
import type { Sample } from '../reader/sample.ts';
import type { StartingPoints } from '../reader/starting-points.ts';
import type { CopySource, Order, SiteAccess, SiteLocation } from '../sources/page-source.ts';

/** How many pages are fetched from a web server before the reader's thread is given them. */
const FETCH_BATCH = 64;
/** What is left of a batch is copied to the thread for each turn. */
const FILE_BATCH = 256;
/** A batch is copied to the thread for each turn, so it ends early with the copy that brings it to this size. */
const BATCH_BYTES = 4_000_000;

/** Has the reader's thread do for one site what a quick check cannot, and pins an overrun on the page that caused it. */
export class SiteInspector {
  /** How long the thread and quick checks have worked on this site. */
  workedMs = 0;
  /** Sees all that `look` and `read` are about to give. */
  screen?: OutageScreen;
  waivesNoindex = false;
  /** Of a folder that is not declared public. */
  readonly server?: FolderServer;
  readonly #thread: Pick<ReaderThread, 'run'>;
  readonly #site: SiteLocation | CopySource;
  readonly #exclude: string[];
  readonly #noteWork = (ms: number): void => {
    this.workedMs += ms;
  };

  constructor(thread: ReaderThread, site: SiteLocation | CopySource, exclude: string[] = [], server?: FolderServer) {
    this.server = server;
    this.#exclude = exclude;
    this.#thread = thread.metered(this.#noteWork);
    this.#site = server ? { ...site, needsClearance: true } : site;
  }

  /** Starts the thread and its parser ahead of a read, which will meet any failure again. */
  warmUp(): void {
    if ('root' in this.#site) this.#thread.run('read', this.#site, [], {}).catch(() => {});
  }

  /** Reads robots.txt afresh, and gives the sitemaps to start from. */
  async beginPass(): Promise<StartingPoints> {
    const site = this.#site;
    // Exclusions are for pages: a sitemap that lies among them is read all the same.
    if ('root' in site) return (await this.#quickCheck([]))?.listSitemaps() ?? this.#thread.run('listSitemaps', site);
    await site.beginPass?.();
    return this.#thread.run('listSitemaps', await site.excerpt());
  }

  /** These URLs are left out of this pass, and the web server's last answers for them are to stay. */
  keepCopies(urls: string[]): void {
    if (!('root' in this.#site)) this.#site.keep?.(urls);
  }

  async *look<Item extends Target>(
    targets: Item[],
    stencilsOf?: (target: Item) => string[] | undefined,
  ): AsyncGenerator<[Item, Look][]> {
    const quickCheck = await this.#quickCheck();
    const { confirmed, unconfirmed } = (await quickCheck?.sift(targets)) ?? { confirmed: [], unconfirmed: targets };
    yield (await this.screen?.looks(confirmed)) ?? confirmed;
    if (unconfirmed.length === 0) return;
    const isAsWorded = (url: string): boolean => !('root' in this.#site) && this.#site.isAsWorded?.(url) === true;
    const doubted = unconfirmed.filter(({ known }) => !known?.validator).map(({ url }) => url);
    for await (const [site, batch] of this.#supply(unconfirmed, { kind: 'page', isFresh: true, doubted })) {
      const turns = inTurns(
        'root' in site ? batch.map((target): Item => ({ ...target, stencils: stencilsOf?.(target) })) : batch,
        (some) => this.#thread.run('look', site, some),
        async () => FAILED_LOOK,
      );
      for await (const looks of turns) yield (await this.screen?.looks(looks, isAsWorded)) ?? looks;
    }
  }

  /** The rules are checked even when there is nothing to read. A web server's pages are read as they were last seen. */
  async *read<Item extends Target>(targets: Item[], rules: ReadingRules): AsyncGenerator<[Item, PageReport][]> {
    for await (const reports of this.#readCleared(targets, rules)) {
      if (reports.length > 0) yield (await this.screen?.reports(reports)) ?? reports;
    }
  }

  /** What a URL answers now. Nothing is stored. Undefined if there is no telling. */
  async sample(url: string): Promise<Sample | undefined> {
    const [site, exclude] = [this.#site, this.#exclude];
    try {
      if ('root' in site)
        return await this.#thread.run('sample', await this.#folderAccess(site), {
          url,
          clearance: await this.server?.ask(url),
        });
      const excerpt = { ...(await site.excerpt()), exclude };
      const [allowed] = await this.#thread.run('allowed', excerpt, [url]);
      if (allowed) excerpt.copies.set(url, await site.sample(url));
      return await this.#thread.run('sample', excerpt, { url });
    } catch (error) {
      if (error instanceof SiteError) return undefined;
      throw error;
    }
  }

  async readSitemap(target: Target): Promise<SitemapReport> {
    if (target.known && (await (await this.#quickCheck())?.confirmsSitemap(target))) return { look: target.known };
    const site = await this.#access({ urls: [target.url], kind: 'sitemap', isFresh: true });
    try {
      return await this.#clearSitemap(target.url, await this.#thread.run('readSitemap', site, target));
    } catch (error) {
      if (error instanceof Overrun) return { look: FAILED_LOOK, flaw: error.message };
      throw error;
    }
  }

  /** A folder's web server is asked only about the files that turn out to be new or changed, a batch ahead of the parser. */
  async *#readCleared<Item extends Target>(targets: Item[], rules: ReadingRules): AsyncGenerator<[Item, PageReport][]> {
    const uncleared: Item[] = [];
    for await (const reports of this.#read(targets, rules)) {
      uncleared.push(...reports.flatMap(([target, { needsClearance }]) => (needsClearance ? [target] : [])));
      yield reports.filter(([, { needsClearance }]) => !needsClearance);
    }
    const clear = (batch: Item[] = []): Promise<Item[]> =>
      Promise.all(batch.map(async (target) => ({ ...target, clearance: await this.server?.ask(target.url) })));
    const batches = [...batchesOf(uncleared, FETCH_BATCH)];
    for (let ahead = clear(batches.shift()), cleared = await ahead; cleared.length > 0; cleared = await ahead) {
      ahead = clear(batches.shift());
      yield* this.#read(cleared, rules);
    }
  }

  async *#read<Item extends Target>(targets: Item[], rules: ReadingRules): AsyncGenerator<[Item, PageReport][]> {
    for await (const [site, batch] of this.#supply(targets, { kind: 'page', isFresh: false })) {
      yield* inTurns(
        batch,
        (some) => this.#thread.run('read', { ...site, waivesNoindex: this.waivesNoindex }, some, rules),
        async (target, { message: reason, standsMs }): Promise<PageReport> => {
          const [look = FAILED_LOOK] = await this.#thread.run('look', site, [target]).catch(() => []);
          return { look, verdict: { status: 'failed', reason, standsMs } };
        },
      );
    }
  }

  /** A sitemap behind a password would give away the addresses of unlisted pages. */
  async #clearSitemap(url: string, report: SitemapReport): Promise<SitemapReport> {
    const { pages = [], sitemaps = [] } = report.entries ?? {};
    const clearance = pages.length + sitemaps.length > 0 ? await this.server?.ask(url) : undefined;
    if (!clearance || clearance.status === 'public') return report;
    if (clearance.status === 'failed') return { look: FAILED_LOOK, flaw: clearance.reason };
    return {
      look: FAILED_LOOK,
      entries: { pages: [], sitemaps: [] },
      flaw: 'its web server does not give it to the public',
    };
  }

  async #quickCheck(exclude: string[] = this.#exclude): Promise<QuickCheck | undefined> {
    const site = this.#site;
    return 'root' in site ? QuickCheck.at({ ...(await this.#folderAccess(site)), exclude }, this.#noteWork) : undefined;
  }

  async #folderAccess(folder: SiteLocation): Promise<SiteLocation & SiteAccess> {
    return { ...folder, exclude: this.#exclude, servedRobots: await this.server?.robots() };
  }

  /** The targets in at least one batch, each with what the reader's thread needs to see them. */
  async *#supply<Item extends Target>(
    targets: Item[],
    order: Omit<Order, 'urls'>,
  ): AsyncGenerator<[SiteAccess, Item[]]> {
    const source = this.#site;
    const batches = 'root' in source ? batchesOf(targets, FILE_BATCH) : lightBatchesOf(targets, source);
    for (const batch of targets.length === 0 ? [[]] : batches)
      yield [await this.#access({ ...order, urls: batch.map(({ url }) => url) }), batch];
  }

  async #access(order: Order): Promise<SiteAccess> {
    const site = this.#site;
    const exclude = this.#exclude;
    if ('root' in site) return order.urls.length === 0 ? site : this.#folderAccess(site);
    // A web server that is down for now must not make a visitor's rules seem faulty.
    if (order.urls.length === 0) return { url: site.url, robots: new Uint8Array(), copies: new Map() };
    const excerpt = { ...(await site.excerpt()), exclude };
    const urls = order.kind === 'page' ? await this.#thread.run('allowed', excerpt, order.urls) : order.urls;
    return { ...excerpt, copies: await site.copies({ ...order, urls }) };
  }
}

function* lightBatchesOf<Item extends Target>(targets: Item[], source: CopySource): Generator<Item[]> {
  let [batch, bytes]: [Item[], number] = [[], 0];
  for (const target of targets) {
    bytes += source.sizeOf?.(target.url) ?? 0;
    if (batch.push(target) < FETCH_BATCH && bytes < BATCH_BYTES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** Runs `job` until it has answered for every target. After an overrun they go singly, until the culprit shows. */
async function* inTurns<Item extends Target, Result>(
  targets: Item[],
  job: (targets: Target[]) => Promise<Result[]>,
  giveUp: (target: Target, overrun: Overrun) => Promise<Result>,
): AsyncGenerator<[Item, Result][]> {
  let waiting = targets;
  let isSearching = false;
  do {
    const turn: Target[] = waiting
      .slice(0, isSearching ? 1 : undefined)
      .map(({ url, known, isPage, clearance, stencils }) => ({ url, known, isPage, clearance, stencils }));
    let results: Result[] = [];
    try {
      results = await job(turn);
    } catch (error) {
      const [first] = turn;
      if (!(error instanceof Overrun) || !first) throw error;
      isSearching = turn.length > 1;
      if (!isSearching) results = [await giveUp(first, error)];
    }
    const answered = waiting.slice(0, results.length);
    waiting = waiting.slice(results.length);
    if (answered.length > 0) yield answered.map((item, index) => [item, results[index] as Result]);
  } while (waiting.length > 0);
}
