import { RecentMap } from '../../../lib/recent-map.ts';

/** Far more than visitors read ahead of their packing. */
const VERSION_LIMIT = 5000;

/**
 * Counts how often visitors were given each version of a site's pages, less how often they have packed it.
 * Content that is packed as often as it was given is awaited by nobody. A restart forgets the counts.
 */
export class AwaitedVersions {
  /** The stalest comes first. */
  readonly #awaited = new RecentMap<string, { open: number; at: number }>(VERSION_LIMIT);

  noteGiven(version: string, now: number): void {
    const open = (this.#awaited.get(version)?.open ?? 0) + 1;
    this.#awaited.set(version, { open, at: now });
  }

  release(version: string): void {
    const count = this.#awaited.get(version);
    if (count && count.open > 0) count.open--;
  }

  /** Undefined for a version that was not given lately. */
  openCount(version: string): number | undefined {
    return this.#awaited.get(version)?.open;
  }

  forgetBefore(time: number): void {
    for (const [version, { at }] of this.#awaited) {
      if (at >= time) break;
      this.#awaited.delete(version);
    }
  }
}
