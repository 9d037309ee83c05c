import type { Crawler } from '../../sites/crawler/crawler.ts';
import type { CrawlTerms } from '../../sites/crawler/crawls.ts';
import type { ScoutReport } from '../reports/reports.ts';
import type { Orders, Repository } from '../repository/repository.ts';
import { CRAWL, isStandIn } from '../repository/routing.ts';
import { type SiteFilter, watchesWhere } from '../watches.ts';
import { givenPages } from './given-pages.ts';
import type { Refusals } from './refusals.ts';

/** Those who judge how much a crawled site can bear. */
export interface CrawlScouts {
  reconcile(crawled: string[]): Promise<void>;
  noteCrawl(site: string, isCrawled: boolean): Promise<void>;
  noteWatch(site: string): Promise<void>;
  whileAwaited<Result>(site: string, work: () => Promise<Result>): Promise<Result>;
  reportOn(site: string): ScoutReport | undefined;
}

interface CrawledSitesParts {
  crawler: Crawler;
  scouts: CrawlScouts;
  repository: Repository;
  refusals: Refusals;
  holds: SiteFilter;
}

/** Keeps a crawl open for just those sites whose detectors stay at home. Calls for one site must not overlap. */
export class CrawledSites {
  readonly #parts: CrawledSitesParts;

  constructor(parts: CrawledSitesParts) {
    this.#parts = parts;
  }

  /** Call it before the detectors wake. */
  async resume(): Promise<void> {
    const { repository, holds, crawler, scouts } = this.#parts;
    const crawled = (await watchesWhere(repository, holds)).filter(({ watch }) => watch.host === CRAWL);
    if (crawled.length > 0) crawler.noteUse();
    await scouts.reconcile(crawled.filter(({ watch }) => isScouted(watch)).map(({ watch }) => watch.site));
    const terms = new Map<string, CrawlTerms>();
    for (const { watch } of crawled) terms.set(watch.site, await this.#termsOf(watch));
    await crawler.crawls.resume(terms);
  }

  /** Before a detector is made for these orders. */
  async prepare(orders: Orders, indexed: { url: string }[]): Promise<void> {
    if (orders.host !== CRAWL) return;
    this.#parts.crawler.noteUse();
    const site = await this.#parts.crawler.crawls.open(orders.site, await this.#termsOf(orders));
    await site.adopt(indexed.map(({ url }) => url));
  }

  /** After any change of the site's watch or holder. No copy outlasts its crawl, since it would bring back old versions. */
  async settle(site: string): Promise<void> {
    const { crawls } = this.#parts.crawler;
    if (!crawls.site(site)) return;
    const watch = this.#parts.holds(site) ? (await this.#parts.repository.watch(site))?.watch : undefined;
    if (watch?.host === CRAWL) await crawls.open(site, await this.#termsOf(watch));
    else await crawls.drop(site);
    await this.#parts.scouts.noteCrawl(site, watch !== undefined && isScouted(watch));
  }

  /** Closes the crawls of sites that another member has by now. */
  async letGo(): Promise<void> {
    for (const site of this.#parts.crawler.crawls.sites()) if (!this.#parts.holds(site)) await this.settle(site);
  }

  /** The site's next pass answers a `sync`. */
  demandAll(site: string): void {
    this.#parts.crawler.crawls.site(site)?.demandAll();
  }

  /** Why the site's crawl, which stands in for its host, may request nothing now. */
  barOn(site: string): string | undefined {
    return this.#parts.crawler.crawls.standIn(site)?.bar;
  }

  async #termsOf(orders: Orders): Promise<CrawlTerms> {
    const { site, routing, schedule, maxDelayMs } = orders;
    const { reach = 'public', delayMs, maxPages, maxRequests } = routing ?? {};
    const standIn = isStandIn(orders)
      ? { pages: await givenPages(this.#parts.repository, orders), bar: () => this.#parts.refusals.of(site) }
      : undefined;
    return { reach, delayMs, schedule, maxDelayMs, maxPages, maxRequests, standIn };
  }
}

/** Scouts make requests of their own, which a host's pages would not bound. */
function isScouted(orders: Orders): boolean {
  return orders.host === CRAWL && !isStandIn(orders);
}
