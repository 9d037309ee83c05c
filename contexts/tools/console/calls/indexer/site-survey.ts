import type { Clock } from '../../../../common/time/clock.ts';
import type { IndexerCommands } from '../../../../indexer/commands/indexer-commands.ts';
import type { SiteStatus } from '../../../../indexer/reports/reports.ts';

type Source = Pick<IndexerCommands, 'status' | 'watchedSites'>;

const RENEWED_AT_ONCE = 100;
const MAX_AGE_MS = 60_000;

/** The status of every site, for totals and filters. Each takes a dozen queries, so those of many are renewed in turn. */
export class SiteSurvey {
  readonly #source: Source;
  readonly #clock: Pick<Clock, 'now'>;
  /** The oldest first. */
  readonly #known = new Map<string, { status: SiteStatus; at: number }>();

  constructor(source: Source, clock: Pick<Clock, 'now'>) {
    this.#source = source;
    this.#clock = clock;
  }

  /** Of just the sites that are watched now, in order. */
  async all(): Promise<SiteStatus[]> {
    const sites = new Set(await this.#source.watchedSites());
    for (const site of this.#known.keys()) if (!sites.has(site)) this.#known.delete(site);
    const tooOld = this.#clock.now() - MAX_AGE_MS;
    const due = [...this.#known].filter(([, { at }], place) => place < RENEWED_AT_ONCE || at < tooOld);
    await this.renew([...due.map(([site]) => site), ...[...sites].filter((site) => !this.#known.has(site))]);
    return [...sites].flatMap((site) => this.#known.get(site)?.status ?? []);
  }

  async renew(sites: string[]): Promise<SiteStatus[]> {
    const statuses = await this.#source.status({ sites });
    for (const status of statuses) {
      this.#known.delete(status.site);
      this.#known.set(status.site, { status, at: this.#clock.now() });
    }
    return statuses;
  }
}
