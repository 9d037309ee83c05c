import PQueue from 'p-queue';
import { HOUR_MS } from '../../../../lib/time-units.ts';
import { batchesOf } from '../../../common/batches.ts';
import { Robots } from '../../robots/robots.ts';
import type { SiteExcerpt } from '../../sources/page-source.ts';
import type { Visit } from '../store/pass.ts';
import type { CrawlParts } from './crawl-parts.ts';

/** RFC 9309 allows a day. */
const ROBOTS_LIFE_MS = HOUR_MS;
const LONGEST_CRAWL_DELAY_MS = 300_000;
/** Few enough for the reader's time limit, however long the file. */
const JUDGED_AT_ONCE = 250;

/** The Crawl-delay, as far as it is heeded. */
export function crawlDelayOf(robots: Robots): number {
  return Math.min(robots.crawlDelayMs, LONGEST_CRAWL_DELAY_MS);
}

/** Keeps a site's robots.txt, and its verdict on every URL that is found. */
export class RobotsKeeper {
  readonly #parts: CrawlParts;
  /** No URL may be judged by a file that is being replaced. */
  readonly #turns = new PQueue({ concurrency: 1 });
  #refreshing?: Promise<void>;
  #fetchedAt: number;
  /** Every URL that the catalogue has numbered up to here is judged. */
  #judgedUpTo = 0;

  constructor(parts: CrawlParts) {
    const { fetchedAt, crawlDelayMs } = parts.copies.robots();
    this.#parts = parts;
    this.#fetchedAt = fetchedAt;
    this.#setPace(crawlDelayMs);
  }

  /** As it was last seen, with no pages yet. */
  excerpt(): SiteExcerpt {
    const { url, copies } = this.#parts;
    return { url, robots: copies.robots().bytes ?? new Uint8Array(), copies: new Map() };
  }

  /** Fetches it unless that was done lately, and not before `since`. While this rejects, nothing else may be fetched. */
  async ensure(since = 0): Promise<void> {
    const isFresh = this.#fetchedAt >= since && Math.abs(this.#parts.now() - this.#fetchedAt) < ROBOTS_LIFE_MS;
    if (isFresh && !this.#refreshing) return;
    this.#refreshing ??= this.#refresh().finally(() => {
      this.#refreshing = undefined;
    });
    await this.#refreshing;
  }

  async allows(url: string): Promise<boolean> {
    await this.ensure();
    return (await this.#allowedAmong([{ url }], this.excerpt())).has(url);
  }

  /** Judges the URLs that have been found since the last call. No other can be fetched. */
  judgeNew(): Promise<void> {
    const { copies, database } = this.#parts;
    return this.#turns.add(async () => {
      for (;;) {
        const rows = copies.listedAfter(this.#judgedUpTo);
        const last = rows.at(-1);
        if (!last) return;
        const fresh = rows.filter(({ isNew }) => isNew);
        if (fresh.length === 0) await new Promise(setImmediate);
        else {
          const allowed = await this.#allowedAmong(fresh, this.excerpt());
          await database.commit(() => {
            for (const { id, url } of fresh) copies.noteJudged(id, allowed.has(url));
          });
        }
        this.#judgedUpTo = last.number;
      }
    });
  }

  /** Resolves when it has let go of the database. */
  async close(): Promise<void> {
    await this.#refreshing?.catch(() => {});
    await this.#turns.onIdle();
    this.#setPace(0);
  }

  async #refresh(): Promise<void> {
    const { url, origin, copies, database, fetcher, web } = this.#parts;
    const fetchedAt = this.#parts.now();
    const before = copies.robots();
    const bytes = await web.fetchRobots().catch(async (error) => {
      this.#fetchedAt = 0;
      if (before.fetchedAt > 0) await database.commit(() => copies.noteRobots({ ...before, fetchedAt: 0 }));
      throw error;
    });
    const isSame = Buffer.compare(bytes, before.bytes ?? new Uint8Array()) === 0;
    const crawlDelayMs = isSame ? before.crawlDelayMs : crawlDelayOf(new Robots(url, bytes));
    fetcher.pace(origin, crawlDelayMs);
    this.#setPace(crawlDelayMs);
    await this.#turns.add(async () => {
      const turned = isSame ? [] : await this.#turnedBy({ url, robots: bytes, copies: new Map() });
      await database.commit(() => {
        copies.noteRobots({ bytes, fetchedAt, crawlDelayMs });
        for (const [id, isAllowed] of turned) copies.noteJudged(id, isAllowed);
      });
    });
    this.#fetchedAt = fetchedAt;
  }

  /** The URLs on which a new file differs from the old, with its verdicts. */
  async #turnedBy(excerpt: SiteExcerpt): Promise<[id: number, isAllowed: boolean][]> {
    const turned: [number, boolean][] = [];
    for await (const rows of this.#parts.copies.all()) {
      const allowed = await this.#allowedAmong(rows, excerpt);
      for (const { id, url, isAllowed } of rows)
        if (allowed.has(url) !== Boolean(isAllowed)) turned.push([id, !isAllowed]);
    }
    return turned;
  }

  /** A stranger's patterns can take long to match, so the reader's thread does it. */
  async #allowedAmong(rows: Pick<Visit, 'url'>[], excerpt: SiteExcerpt): Promise<Set<string>> {
    const urls = rows.map(({ url }) => url);
    if (excerpt.robots.length === 0) return new Set(urls);
    const allowed: string[] = [];
    for (const batch of batchesOf(urls, JUDGED_AT_ONCE))
      allowed.push(...(await this.#parts.thread.run('allowed', excerpt, batch)));
    return new Set(allowed);
  }

  #setPace(crawlDelayMs: number): void {
    const { url, origin, fetcher } = this.#parts;
    fetcher.slow(origin, `robots.txt for ${url}`, crawlDelayMs);
  }
}
