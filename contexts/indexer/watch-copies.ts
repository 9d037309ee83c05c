import type { Notebook } from '../runtime/store/tables/notes.ts';
import type { Intake } from './intake/intake.ts';
import type { Repository, Watch } from './repository/repository.ts';
import { type SiteFilter, watchesWhere } from './watches.ts';

/** A site's watch, or the end of its last one. */
export type WatchCopy = Watch | { epoch: number; keepPages: boolean };

/** A copy of the watches outside the repository, so that they outlive its loss, or its return from a backup. */
export class WatchCopies {
  readonly #entries: Notebook<WatchCopy>;
  readonly #saveListeners: ((site: string) => void)[] = [];
  readonly #endListeners: ((site: string) => void)[] = [];

  constructor(entries: Notebook<WatchCopy>) {
    this.#entries = entries;
  }

  nextEpoch(site: string): number {
    return (this.#entries.get(site)?.epoch ?? 0) + 1;
  }

  async save(watch: Watch): Promise<void> {
    await this.#entries.set(watch.site, watch);
    for (const listener of this.#saveListeners) listener(watch.site);
  }

  onSave(listener: (site: string) => void): void {
    this.#saveListeners.push(listener);
  }

  async end(site: string, keepPages: boolean): Promise<void> {
    await this.#entries.set(site, { epoch: this.nextEpoch(site), keepPages });
    for (const listener of this.#endListeners) listener(site);
  }

  onEnd(listener: (site: string) => void): void {
    this.#endListeners.push(listener);
  }

  /** The sites of this origin that are watched, or have been. */
  sitesAt(origin: string): { site: string; isWatched: boolean }[] {
    return this.#entries.under(`${origin}/`).map(([site, entry]) => ({ site, isWatched: 'site' in entry }));
  }

  watchOf(site: string): Watch | undefined {
    const entry = this.#entries.get(site);
    return entry && 'site' in entry ? entry : undefined;
  }

  watches(): Watch[] {
    return this.#entries.all().flatMap(([, entry]) => ('site' in entry ? [entry] : []));
  }

  /** Those that are watched, or have left their pages in the index. */
  indexedSites(): string[] {
    return this.#entries.all().flatMap(([site, entry]) => ('site' in entry || entry.keepPages ? [site] : []));
  }

  /** Whether the site is no longer watched, but has left its pages in the index. */
  hasKeptPages(site: string): boolean {
    const entry = this.#entries.get(site);
    return entry !== undefined && 'keepPages' in entry && entry.keepPages;
  }

  /** Whichever of the two has the later epoch of a site is right. Returns the watches that the repository gave up. */
  async reconcile(repository: Repository, intake: Intake, concerns: SiteFilter): Promise<Watch[]> {
    const known = new Map((await watchesWhere(repository, concerns)).map(({ watch }) => [watch.site, watch]));
    const dropped: Watch[] = [];
    for (const [site, entry] of this.#entries.all().filter(([site]) => concerns(site))) {
      const epoch = known.get(site)?.epoch ?? 0;
      if (epoch > entry.epoch) continue;
      if ('site' in entry) {
        if (epoch < entry.epoch) dropped.push(...(await repository.restoreWatch(entry)));
      } else if (known.has(site)) {
        // Search can tell that the feed has gone back only until the feed grows again.
        await intake.change(async () => {});
        dropped.push(...(await repository.unwatch(site, entry)).watches);
      }
      known.delete(site);
    }
    await Promise.all([...known.values()].map((watch) => this.save(watch)));
    return dropped;
  }
}
