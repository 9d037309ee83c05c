import type { ReadingRules } from '../../lib/services/site.ts';
import { Glance } from './glance.ts';
import { FAILED_LOOK, type Look, type PageReport, type SitemapReport, type Target } from './reader/jobs.ts';
import { Overrun, type ReaderThread } from './reader-thread.ts';
import { batchesOf } from './records/batches.ts';
import type { CopySource, Order, SiteAccess, SiteLocation } from './sources/page-source.ts';

/** How many pages are fetched from a web server before the reader's thread is given them. */
const FETCH_BATCH = 64;

/** Has the reader's thread do for one site what a glance cannot, and pins an overrun on the page that caused it. */
export class SiteInspector {
  /** How long the thread and glances have worked on this site. */
  workedMs = 0;
  readonly #thread: Pick<ReaderThread, 'run'>;
  readonly #site: SiteLocation | CopySource;
  readonly #exclude: string[];
  readonly #noteWork = (ms: number): void => {
    this.workedMs += ms;
  };

  constructor(thread: ReaderThread, site: SiteLocation | CopySource, exclude: string[] = []) {
    this.#exclude = exclude;
    this.#thread = thread.metered(this.#noteWork);
    this.#site = site;
  }

  /** Starts the thread and its parser ahead of a read, which will meet any failure again. */
  warmUp(): void {
    if ('root' in this.#site) this.#thread.run('read', this.#site, [], {}).catch(() => {});
  }

  /** Reads robots.txt afresh, and gives the sitemaps to start from. */
  async beginPass(): Promise<string[]> {
    const site = this.#site;
    // Exclusions are for pages: a sitemap that lies among them is read all the same.
    if ('root' in site) return (await this.#glance([]))?.listSitemaps() ?? this.#thread.run('listSitemaps', site);
    await site.beginPass?.();
    return this.#thread.run('listSitemaps', await site.excerpt());
  }

  async *look<Item extends Target>(targets: Item[]): AsyncGenerator<[Item, Look][]> {
    const glance = await this.#glance();
    const { confirmed, unconfirmed } = (await glance?.sift(targets)) ?? { confirmed: [], unconfirmed: targets };
    yield confirmed;
    if (unconfirmed.length === 0) return;
    const doubted = unconfirmed.filter(({ known }) => !known?.validator).map(({ url }) => url);
    for await (const [site, batch] of this.#supply(unconfirmed, { kind: 'page', isFresh: true, doubted })) {
      yield* inTurns(
        batch,
        (some) => this.#thread.run('look', site, some),
        async () => FAILED_LOOK,
      );
    }
  }

  /** The rules are checked even when there is nothing to read. A web server's pages are read as they were last seen. */
  async *read<Item extends Target>(targets: Item[], rules: ReadingRules): AsyncGenerator<[Item, PageReport][]> {
    for await (const [site, batch] of this.#supply(targets, { kind: 'page', isFresh: false })) {
      yield* inTurns(
        batch,
        (some) => this.#thread.run('read', site, some, rules),
        async (target, reason): Promise<PageReport> => {
          const [look = FAILED_LOOK] = await this.#thread.run('look', site, [target]).catch(() => []);
          return { look, verdict: { status: 'failed', reason } };
        },
      );
    }
  }

  async readSitemap(target: Target): Promise<SitemapReport> {
    if (target.known && (await (await this.#glance())?.confirmsSitemap(target))) return { look: target.known };
    const site = await this.#access({ urls: [target.url], kind: 'sitemap', isFresh: true });
    try {
      return await this.#thread.run('readSitemap', site, target);
    } catch (error) {
      if (error instanceof Overrun) return { look: FAILED_LOOK, flaw: error.message };
      throw error;
    }
  }

  async #glance(exclude: string[] = this.#exclude): Promise<Glance | undefined> {
    return 'root' in this.#site ? Glance.at(this.#site, exclude, this.#noteWork) : undefined;
  }

  /** The targets in at least one batch, each with what the reader's thread needs to see them. */
  async *#supply<Item extends Target>(
    targets: Item[],
    order: Omit<Order, 'urls'>,
  ): AsyncGenerator<[SiteAccess, Item[]]> {
    const batches = 'root' in this.#site || targets.length === 0 ? [targets] : batchesOf(targets, FETCH_BATCH);
    for (const batch of batches) yield [await this.#access({ ...order, urls: batch.map(({ url }) => url) }), batch];
  }

  async #access(order: Order): Promise<SiteAccess> {
    const site = this.#site;
    const exclude = this.#exclude;
    if ('root' in site) return { ...site, exclude };
    // A web server that is down for now must not make a visitor's rules seem faulty.
    if (order.urls.length === 0) return { url: site.url, robots: new Uint8Array(), copies: new Map() };
    const excerpt = { ...(await site.excerpt()), exclude };
    const urls = order.kind === 'page' ? await this.#thread.run('allowed', excerpt, order.urls) : order.urls;
    return { ...excerpt, copies: await site.copies({ ...order, urls }) };
  }
}

/** Runs `job` until it has answered for every target. After an overrun they go singly, until the culprit shows. */
async function* inTurns<Item extends Target, Result>(
  targets: Item[],
  job: (targets: Target[]) => Promise<Result[]>,
  giveUp: (target: Target, reason: string) => Promise<Result>,
): AsyncGenerator<[Item, Result][]> {
  let waiting = targets;
  let isSearching = false;
  do {
    const turn: Target[] = (isSearching ? waiting.slice(0, 1) : waiting).map(({ url, known, isPage }) => ({
      url,
      known,
      isPage,
    }));
    let results: Result[] = [];
    try {
      results = await job(turn);
    } catch (error) {
      const [first] = turn;
      if (!(error instanceof Overrun) || !first) throw error;
      isSearching = turn.length > 1;
      if (!isSearching) results = [await giveUp(first, error.message)];
    }
    const answered = waiting.slice(0, results.length);
    waiting = waiting.slice(results.length);
    if (answered.length > 0) yield answered.map((item, index) => [item, results[index] as Result]);
  } while (waiting.length > 0);
}
