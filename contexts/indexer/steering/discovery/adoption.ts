import type { WatchCopies } from '../../watch-copies.ts';
import { twinOf } from './addresses.ts';
import type { CandidateOutcome } from './candidate-store.ts';
import type { DiscoveryScope } from './scope.ts';

export type FirstRoute = 'push' | 'crawl';

export interface Watches {
  watchCopies: Pick<WatchCopies, 'sitesAt' | 'onEnd'>;
  /** The sites whose watches wait for their hosts. */
  waiting(): string[];
  /** Rejects with the reason if the site cannot be watched that way. `isFound`: only at public addresses. */
  watch(site: string, terms: { route: FirstRoute; isFound: boolean }): Promise<void>;
}

/** Puts found sites under watch. Whatever the operator has decided about a site stands. */
export class Adoption {
  readonly #watches: Watches;
  readonly #scope: DiscoveryScope;
  /** Several candidates may lead to one site, which the first of them is to have. */
  readonly #underWay = new Map<string, Promise<unknown>>();

  constructor(watches: Watches, scope: DiscoveryScope) {
    this.#watches = watches;
    this.#scope = scope;
  }

  /** Why the site is not for discovery to watch, if that is so. */
  obstacleTo(site: string): CandidateOutcome | undefined {
    const url = new URL(site);
    const pathOf = (other: string): string => new URL(other).pathname;
    const sitesOn = (host: string): ReturnType<WatchCopies['sitesAt']> =>
      ['https', 'http'].flatMap((scheme) => this.#watches.watchCopies.sitesAt(`${scheme}://${host}`));
    const known = sitesOn(url.host);

    const waiting = this.#watches.waiting().filter((other) => new URL(other).host === url.host);
    const watched = [...known.filter(({ isWatched }) => isWatched).map((each) => each.site), ...waiting];
    const outer = watched.find((other) => url.pathname.startsWith(pathOf(other)));
    if (outer) return { state: 'covered', reason: `${outer} is watched already`, site: outer };

    // A site that lies around an unwatched one would bring its pages back.
    const overlaps = (path: string): boolean => path.startsWith(url.pathname) || url.pathname.startsWith(path);
    const struck = [...known, ...sitesOn(twinOf(url.host))].find(
      (each) => !each.isWatched && overlaps(pathOf(each.site)),
    );
    if (struck) return unwatched(struck.site);
    return this.#scope.reachOf(url) ? undefined : { state: 'rejected', reason: 'it is no longer in scope' };
  }

  /** Resolves to how its candidates stand then. */
  async adopt(site: string, route: FirstRoute): Promise<CandidateOutcome> {
    while (this.#underWay.has(site)) await this.#underWay.get(site)?.catch(() => {});
    const obstacle = this.obstacleTo(site);
    if (obstacle) return obstacle;
    const watching = this.#watches.watch(site, { route, isFound: this.#scope.reachOf(new URL(site)) !== 'named' });
    this.#underWay.set(site, watching);
    await watching.finally(() => this.#underWay.delete(site));
    return { state: route === 'push' ? 'pushed' : 'crawled', reason: '' };
  }
}

export function unwatched(site: string): CandidateOutcome {
  return { state: 'unwatched', reason: `${site} was unwatched, and only \`aglets watch\` brings it back` };
}
