import fs from 'node:fs';
import type { Network } from '../../atp/http/outgoing-http.ts';
import { normalizeSiteUrl } from '../common/site-url.ts';
import type { Database } from '../common/sqlite/database.ts';
import { openRebuildable } from '../common/sqlite/rebuildable.ts';
import { type Clock, systemClock } from '../common/time/clock.ts';
import { FolderServer } from './access/folder-server.ts';
import { FETCH_TIME_LIMIT_MS, PAGE_TIME_LIMIT_MS } from './basics/limits.ts';
import { ReaderThread } from './reader/reader-thread.ts';
import type { DeliveryReport, Standing } from './records/deliveries.ts';
import { registerSite } from './records/numbering.ts';
import { migrations } from './records/schema.ts';
import { ServedPage } from './served-page.ts';
import { SiteInspector } from './service/site-inspector.ts';
import { SiteService } from './service/site-service.ts';
import { type Location, locate, type SiteOffer } from './sources/locations.ts';
import { AnswerCache } from './sources/web-server/answer-cache.ts';
import { WebServerSite } from './sources/web-server/web-server-site.ts';
import { WebServers } from './sources/web-server/web-servers.ts';
import type { LiveOptions } from './watching/site-monitor.ts';

interface WebHostOptions extends LiveOptions {
  sites: SiteOffer[];
  databaseFile: string;
  /** Hears of faults that stop nothing and that only the operator can mend, such as a broken sitemap. */
  warn?: (message: string) => void;
  /** For requests to web servers. */
  network?: Network;
  /** The two time limits below bound real work, and do not go by it. Default: the system's. */
  clock?: Clock;
  /** Files are stamped by the machine's clock, whichever this host has. */
  timestampTickMs?: number;
  /** How long one page may take to read. Default: 10 s. */
  pageTimeLimitMs?: number;
  /** How long a web server may take over one answer. Default: 20 s. */
  fetchTimeLimitMs?: number;
}

/** A site as some of its visitors see it. */
interface View {
  service: SiteService;
  cache?: AnswerCache;
}

interface OpenSite {
  usual: View;
  /** For the owners to whom `noindex` is waived. It has records of its own, so that others learn nothing of what it finds. */
  waived?: View & { owners: string[] };
  /** All that it was opened with, as text. */
  terms: string;
}

type Offers = Pick<WebHostOptions, 'sites' | 'minDelayMs'>;

/** The sites that this server offers to visiting aglets. */
export class WebHost {
  /** Every call of a visitor asks for them, so they are not listed anew each time. */
  urls: string[] = [];
  readonly #sites = new Map<string, OpenSite>();
  readonly #options: WebHostOptions;
  readonly #database: Database;
  readonly #thread: ReaderThread;
  /** For the answers of web servers. Nothing in it outlasts a run. */
  readonly #cacheFolder: string;
  readonly #servers: WebServers;

  private constructor(options: WebHostOptions) {
    const { databaseFile, clock = systemClock, fetchTimeLimitMs: timeLimitMs = FETCH_TIME_LIMIT_MS } = options;
    this.#options = options;
    this.#cacheFolder = `${databaseFile}-pages`;
    fs.rmSync(this.#cacheFolder, { recursive: true, force: true });
    this.#servers = new WebServers(clock, options.network ?? {}, timeLimitMs);
    this.#database = openRebuildable(databaseFile, { migrations }, (text) => options.warn?.(text));
    this.#thread = new ReaderThread(options.pageTimeLimitMs ?? PAGE_TIME_LIMIT_MS);
  }

  static async open(options: WebHostOptions): Promise<WebHost> {
    const locations = locate(options.sites);
    const host = new WebHost(options);
    try {
      await host.#offer(locations, options.minDelayMs);
      return host;
    } catch (error) {
      await host.close();
      throw error;
    }
  }

  /** The site at `url`, however that is spelt, as this owner sees it. */
  site(url: string, owner = ''): SiteService | undefined {
    const { usual, waived } = this.#at(url) ?? {};
    return (waived?.owners.includes(owner) ? waived : usual)?.service;
  }

  /** Has these URLs of a site looked at now, for all its visitors. */
  async announce(site: string, urls: string[]): Promise<void> {
    await Promise.all(viewsOf(this.#at(site)).map(({ service }) => service.announce(urls)));
  }

  /** What each indexer has of a site, or of one page. */
  async reportDeliveries(
    site: string,
    page?: string,
    standingOf?: (owner: string) => Standing,
  ): Promise<DeliveryReport[]> {
    const reports = viewsOf(this.#at(site)).map(async ({ service }) =>
      (await service.reportDeliveries(page, standingOf)).filter(({ owner }) => this.site(site, owner) === service),
    );
    return (await Promise.all(reports)).flat();
  }

  onePage(site: string, url: string, owner?: string): ServedPage | undefined {
    const service = this.site(site, owner);
    return service && new ServedPage(url, service);
  }

  /**
   * Checks these offers, and returns how to make them the only ones. That gives the sites which were added, removed
   * or changed. Those start afresh, as at a restart, and their listeners hear no more. The others are left alone.
   */
  prepare({ sites, minDelayMs }: Offers): () => Promise<string[]> {
    const locations = locate(sites);
    return () => this.#offer(locations, minDelayMs);
  }

  /** Calls that are under way reject; nothing that a visitor was already told is lost. */
  async close(): Promise<void> {
    const closing = [...this.#sites.values()].flatMap(viewsOf).map(({ service }) => service.close());
    await Promise.all([...closing, this.#thread.close(), this.#servers.close()]);
    fs.rmSync(this.#cacheFolder, { recursive: true, force: true });
    this.#database.close();
  }

  #at(url: string): OpenSite | undefined {
    try {
      return this.#sites.get(normalizeSiteUrl(url));
    } catch {
      return undefined;
    }
  }

  async #offer(locations: Location[], minDelayMs: number | undefined): Promise<string[]> {
    const termsOf = (location: Location): string => JSON.stringify([location, minDelayMs]);
    const wanted = new Set(locations.map(termsOf));
    const stale = [...this.#sites.values()].filter(({ terms }) => !wanted.has(terms)).flatMap(viewsOf);
    const fresh = locations.filter((location) => this.#sites.get(location.url)?.terms !== termsOf(location));
    // First, so that no two services work on one site's records.
    await Promise.all(stale.map(({ service }) => service.close()));
    for (const { service, cache } of stale) {
      this.#sites.delete(service.url);
      cache?.discard();
    }
    this.urls = [...this.#sites.keys()];
    const opened = await this.#database.commit(() =>
      fresh.map((location): OpenSite => {
        const { waiveNoindex: owners = [] } = location;
        const waived = owners.length > 0 ? { ...this.#openView(location, minDelayMs, true), owners } : undefined;
        return { usual: this.#openView(location, minDelayMs, false), waived, terms: termsOf(location) };
      }),
    );
    for (const { usual, waived } of opened) await waived?.service.startFrom(usual.service);
    for (const site of opened) this.#sites.set(site.usual.service.url, site);
    this.urls = [...this.#sites.keys()];
    return [...new Set([...stale, ...opened.flatMap(viewsOf)].map(({ service }) => service.url))];
  }

  #openView(location: Location, minDelayMs: number | undefined, waivesNoindex: boolean): View {
    const { warn = () => {}, clock = systemClock, settleTimes, watch } = this.#options;
    const { url, exclude } = location;
    const database = this.#database;
    const { inspector, cache } = this.#inspectorFor(location);
    const live = { minDelayMs, settleTimes, watch, folders: 'root' in location ? location : undefined };
    const service = new SiteService({
      url,
      record: registerSite(database, waivesNoindex ? `${url}#waived` : url),
      database,
      inspector,
      exclude,
      live,
      clock,
      warn,
    });
    inspector.screen = service.access.screen;
    inspector.waivesNoindex = waivesNoindex;
    return { service, cache };
  }

  #inspectorFor(location: Location): { inspector: SiteInspector; cache?: AnswerCache } {
    if (!('root' in location)) {
      const site = new WebServerSite(location.url, this.#servers.channelTo(location), location.excludeKinds);
      const cache = new AnswerCache(site, this.#cacheFolder, () => this.#servers.clock.now());
      return { inspector: new SiteInspector(this.#thread, cache, location.exclude), cache };
    }
    const { start, exclude, waiveNoindex, ...folder } = location;
    const server =
      start &&
      new FolderServer(folder, start, this.#servers.channelTo({ url: folder.url, start }), this.#servers.clock);
    const { timestampTickMs } = this.#options;
    return { inspector: new SiteInspector(this.#thread, { ...folder, timestampTickMs }, exclude, server) };
  }
}

function viewsOf(site?: OpenSite): View[] {
  return [site?.usual, site?.waived].filter((view) => view !== undefined);
}
