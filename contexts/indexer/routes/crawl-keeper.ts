import type { Crawler } from '../../crawler/crawler.ts';
import type { CrawlTerms } from '../../crawler/crawls.ts';
import type { Scouting } from '../../crawler/scouting/scouting.ts';
import type { Orders, Repository } from '../repository/repository.ts';
import { type SiteFilter, watchesWhere } from '../watches.ts';
import { CRAWL } from './routing.ts';

/** Keeps a crawl open for just those sites whose detectors stay at home. Calls for one site must not overlap. */
export class CrawlKeeper {
  readonly crawler: Crawler;
  readonly scouting: Scouting;
  readonly #repository: Repository;
  readonly #holds: SiteFilter;

  constructor(crawler: Crawler, repository: Repository, scouting: Scouting, holds: SiteFilter) {
    this.#holds = holds;
    this.scouting = scouting;
    this.crawler = crawler;
    this.#repository = repository;
  }

  /** Call it before the detectors wake. */
  async resume(): Promise<void> {
    const crawled = (await watchesWhere(this.#repository, this.#holds)).filter(({ watch }) => watch.host === CRAWL);
    if (crawled.length > 0) this.crawler.noteUse();
    await this.scouting.reconcile(crawled.map(({ watch }) => watch.site));
    await this.crawler.crawls.resume(new Map(crawled.map(({ watch }) => [watch.site, termsOf(watch)])));
  }

  /** Before a detector is made for these orders. */
  async prepare(orders: Orders, indexed: { url: string }[]): Promise<void> {
    if (orders.host !== CRAWL) return;
    this.crawler.noteUse();
    const site = await this.crawler.crawls.open(orders.site, termsOf(orders));
    await site.adopt(indexed.map(({ url }) => url));
  }

  /** After any change of the site's watch or holder. No copy outlasts its crawl, since it would bring back old versions. */
  async settle(site: string): Promise<void> {
    const { crawls } = this.crawler;
    if (!crawls.site(site)) return;
    const watch = this.#holds(site) ? (await this.#repository.watch(site))?.watch : undefined;
    if (watch?.host === CRAWL) await crawls.open(site, termsOf(watch));
    else await crawls.drop(site);
    await this.scouting.noteCrawl(site, watch?.host === CRAWL);
  }

  /** The site's next pass answers a `sync`. */
  demandAll(site: string): void {
    this.crawler.crawls.site(site)?.demandAll();
  }
}

function termsOf({ routing, schedule, maxDelayMs }: Orders): CrawlTerms {
  const { reach = 'public', delayMs, maxPages, maxRequests } = routing ?? {};
  return { reach, delayMs, schedule, maxDelayMs, maxPages, maxRequests };
}
