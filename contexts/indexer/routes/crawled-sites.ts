import type { Crawler } from '../../sites/crawler/crawler.ts';
import type { CrawlTerms } from '../../sites/crawler/crawls.ts';
import type { Orders, Repository } from '../repository/repository.ts';
import { CRAWL, isStandIn } from '../repository/routing.ts';
import type { Scouting } from '../steering/scouting/scouting.ts';
import { type SiteFilter, watchesWhere } from '../watches.ts';
import { givenPages } from './given-pages.ts';
import type { Refusals } from './refusals.ts';

/** Keeps a crawl open for just those sites whose detectors stay at home. Calls for one site must not overlap. */
export class CrawledSites {
  readonly crawler: Crawler;
  readonly scouting: Scouting;
  readonly #repository: Repository;
  readonly #holds: SiteFilter;
  readonly #refusals: Refusals;

  constructor(crawler: Crawler, repository: Repository, scouting: Scouting, holds: SiteFilter, refusals: Refusals) {
    this.#refusals = refusals;
    this.#holds = holds;
    this.scouting = scouting;
    this.crawler = crawler;
    this.#repository = repository;
  }

  /** Call it before the detectors wake. */
  async resume(): Promise<void> {
    const crawled = (await watchesWhere(this.#repository, this.#holds)).filter(({ watch }) => watch.host === CRAWL);
    if (crawled.length > 0) this.crawler.noteUse();
    await this.scouting.reconcile(crawled.filter(({ watch }) => isScouted(watch)).map(({ watch }) => watch.site));
    const terms = new Map<string, CrawlTerms>();
    for (const { watch } of crawled) terms.set(watch.site, await this.#termsOf(watch));
    await this.crawler.crawls.resume(terms);
  }

  /** Before a detector is made for these orders. */
  async prepare(orders: Orders, indexed: { url: string }[]): Promise<void> {
    if (orders.host !== CRAWL) return;
    this.crawler.noteUse();
    const site = await this.crawler.crawls.open(orders.site, await this.#termsOf(orders));
    await site.adopt(indexed.map(({ url }) => url));
  }

  /** After any change of the site's watch or holder. No copy outlasts its crawl, since it would bring back old versions. */
  async settle(site: string): Promise<void> {
    const { crawls } = this.crawler;
    if (!crawls.site(site)) return;
    const watch = this.#holds(site) ? (await this.#repository.watch(site))?.watch : undefined;
    if (watch?.host === CRAWL) await crawls.open(site, await this.#termsOf(watch));
    else await crawls.drop(site);
    await this.scouting.noteCrawl(site, watch !== undefined && isScouted(watch));
  }

  /** The site's next pass answers a `sync`. */
  demandAll(site: string): void {
    this.crawler.crawls.site(site)?.demandAll();
  }

  /** Why the site's crawl, which stands in for its host, may request nothing now. */
  barOn(site: string): string | undefined {
    return this.crawler.crawls.standIn(site)?.bar;
  }

  async #termsOf(orders: Orders): Promise<CrawlTerms> {
    const { site, routing, schedule, maxDelayMs } = orders;
    const { reach = 'public', delayMs, maxPages, maxRequests } = routing ?? {};
    const standIn = isStandIn(orders)
      ? { pages: await givenPages(this.#repository, orders), bar: () => this.#refusals.of(site) }
      : undefined;
    return { reach, delayMs, schedule, maxDelayMs, maxPages, maxRequests, standIn };
  }
}

/** Scouts make requests of their own, which a host's pages would not bound. */
function isScouted(orders: Orders): boolean {
  return orders.host === CRAWL && !isStandIn(orders);
}
