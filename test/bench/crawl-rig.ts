import { createHash } from 'node:crypto';
import { Crawls } from '../../contexts/sites/crawler/crawls.ts';
import type { Fetcher, FetchRequest, Observation, TimedReply } from '../../contexts/sites/crawler/fetching/fetcher.ts';
import { CrawlScheduler } from '../../contexts/sites/crawler/schedule/crawl-scheduler.ts';
import type { Steering } from '../../contexts/sites/crawler/schedule/steering.ts';
import type { ScheduleSettings, ScheduleTerms } from '../../contexts/sites/crawler/schedule/terms.ts';
import { CRAWL_DEFAULTS } from '../../contexts/sites/crawler/settings.ts';
import type { CrawledSite } from '../../contexts/sites/crawler/site/crawled-site.ts';
import { VirtualClock } from '../../contexts/tools/testing/virtual-clock.ts';
import { messageOf } from '../../lib/error-record.ts';

/** A body, a status, or nothing for a 404. */
export type Web = (url: string, now: number) => string | Buffer | number | undefined;

export interface RigOptions {
  web: Web;
  settings?: Partial<ScheduleSettings>;
  steering?: Steering;
  /** Of the database. Default: in memory, which no `restart` survives. */
  file?: string;
  clock?: VirtualClock;
}

/** In the detector's place: it reads what a site lists, when it is told to. */
interface Follower {
  site: CrawledSite;
  terms: ScheduleTerms;
  cursor: string;
  isTold: boolean;
}

/** The real crawl, reader and schedule, with a virtual clock and a function for the web. It opens no socket. */
export class CrawlRig {
  readonly clock: VirtualClock;
  /** In order, robots.txt and sitemaps included. */
  readonly requests: { url: string; at: number; status: number; purpose: string }[] = [];
  /** The version of each page, as an index would have it. */
  readonly versions = new Map<string, string>();
  /** What ended a pass. A detector would try again; here `survey` does. */
  readonly failures: string[] = [];
  scheduler!: CrawlScheduler;
  crawls!: Crawls;
  readonly #options: RigOptions;
  readonly #followers = new Map<string, Follower>();

  constructor(options: RigOptions) {
    this.#options = options;
    this.clock = options.clock ?? new VirtualClock(Date.UTC(2030, 0));
    this.#open();
  }

  /** As `watch --pull`. Resolves when the crawl has done all that it can without time passing. */
  async watch(url: string, terms: ScheduleTerms = {}): Promise<void> {
    await this.#follow(url, terms, '');
    await this.survey(url);
  }

  /** As a cron schedule does, or a detector after a failure. */
  async survey(url: string): Promise<void> {
    const follower = this.#followers.get(url) as Follower;
    await follower.site.survey().then(
      () => Object.assign(follower, { isTold: true }),
      (error) => this.failures.push(messageOf(error)),
    );
    await this.settle();
  }

  async sync(url: string): Promise<void> {
    this.#followers.get(url)?.site.demandAll();
    await this.survey(url);
    // A sync's checks are dated one millisecond on.
    await this.advance(1);
  }

  /** Lets time pass. Requests take none. */
  async advance(ms: number): Promise<void> {
    const end = this.clock.now() + ms;
    do await this.settle(false);
    while (this.clock.fireNext(end));
  }

  async settle(withTimers = true): Promise<void> {
    for (let isWorking = true; isWorking; ) {
      await this.#idle();
      const told = [...this.#followers.values()].filter(({ isTold }) => isTold);
      for (const follower of told) await this.#step(follower);
      isWorking = told.length > 0 || (withTimers && this.clock.fireNext(this.clock.now()));
    }
  }

  async restart(downMs = 0): Promise<void> {
    await this.close();
    const end = this.clock.now() + downMs;
    while (this.clock.fireNext(end));
    this.#open();
    for (const [url, { terms, cursor }] of this.#followers) await this.#follow(url, terms, cursor);
    await this.settle();
  }

  close(): Promise<void> {
    return this.crawls.close();
  }

  async #idle(): Promise<void> {
    const sites = [...this.#followers.values()].map(({ site }) => site);
    while (sites.some((site) => site.work)) await Promise.all(sites.map((site) => site.work));
  }

  async #step(follower: Follower): Promise<void> {
    const { site } = follower;
    await this.#idle();
    follower.isTold = false;
    try {
      const { urls, cursor } = await site.changedSince(follower.cursor);
      follower.cursor = cursor;
      if (urls.length === 0) return;
      await this.#idle();
      for (const reading of await site.read(urls)) {
        if (reading.status === 'page') this.versions.set(reading.url, reading.version);
        else if (reading.status === 'absent') this.versions.delete(reading.url);
      }
      follower.isTold = true;
    } catch (error) {
      this.failures.push(messageOf(error));
    }
  }

  async #follow(url: string, terms: ScheduleTerms, cursor: string): Promise<void> {
    const site = await this.crawls.open(url, { reach: 'public', ...terms });
    const follower = { site, terms, cursor, isTold: false };
    site.listen(() => Object.assign(follower, { isTold: true }));
    this.#followers.set(url, follower);
  }

  #open(): void {
    const { settings, steering, file = ':memory:' } = this.#options;
    const observers: ((observation: Observation) => void)[] = [];
    const nothing = (): void => {};
    const fetcher: Fetcher = {
      get: async (url, request = {}) => {
        const reply = this.#answer(url, request);
        const seen = { url, at: this.clock.now(), status: reply.status, purpose: request.purpose ?? '' };
        this.requests.push(seen);
        for (const observe of observers)
          observe({ ...seen, origin: new URL(url).origin, responseMs: 0, outcome: 'answered' });
        return reply;
      },
      observe(listener) {
        observers.push(listener);
        return nothing;
      },
      allow: () => nothing,
      reachOf: async () => 'public',
      ...{ hold: nothing, slow: nothing, pace: nothing, setDelay: nothing },
      // With a pause, a site gets one request at a time, so their order is the same in each run.
      stateOf: () => ({ delayMs: 1, connections: 1, active: 0, waiting: 0 }),
    };
    this.scheduler = new CrawlScheduler(this.clock, { ...CRAWL_DEFAULTS, ...settings }, fetcher);
    if (steering) this.scheduler.steer(steering);
    this.crawls = new Crawls(file, fetcher, this.scheduler, nothing);
  }

  #answer(url: string, { headers = {}, wantsBody }: FetchRequest): TimedReply {
    const answer = this.#options.web(url, this.clock.now()) ?? 404;
    if (typeof answer === 'number') return { status: answer, header: () => [], responseMs: 0 };
    const etag = `"${createHash('sha1').update(answer).digest('base64')}"`;
    const fields: Record<string, string[]> = { etag: [etag], 'content-type': ['text/html'] };
    const head = {
      status: headers['if-none-match'] === etag ? 304 : 200,
      header: (name: string) => fields[name] ?? [],
    };
    return { ...head, responseMs: 0, body: wantsBody?.(head) ? Buffer.from(answer) : undefined };
  }
}
