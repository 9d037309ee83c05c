import type { Cancel, Clock } from '../../../common/time/clock.ts';
import type { Budget } from './budget.ts';

export type VisitKind = 'first' | 'again';

/** A request that a site would like to make. */
export interface Bid {
  kind: VisitKind;
  /** Compared only within a kind. */
  priority: number;
  /** Decides between equal priorities: the least goes first. */
  depth: number;
}

export interface Bidder {
  /** Best first in each kind, and only as many as its own limits allow. */
  bids(): Bid[];
  /** Requests that it has been allowed, and that have not ended. */
  readonly pledged: number;
  /** Whether it will ask again by itself. */
  readonly isBusy: boolean;
  /** A request is to be had now. */
  wake(): void;
}

/** Best first, with the kinds in turn: neither an endless frontier nor restless pages may take all of a budget. */
export function inOrder<Item extends Bid>(bids: Item[], lastKind: VisitKind): Item[] {
  const best = (kind: VisitKind): Item[] =>
    bids
      .filter((bid) => bid.kind === kind)
      .sort((one, other) => other.priority - one.priority || one.depth - other.depth);
  const [leading, following] = [best(lastKind === 'first' ? 'again' : 'first'), best(lastKind)];
  return Array.from({ length: Math.max(leading.length, following.length) }, (_, place) =>
    [leading[place], following[place]].filter((bid) => bid !== undefined),
  ).flat();
}

/** How long a site's bids stand before it is asked again. There may be thousands of sites. */
const BID_LIFE_MS = 10_000;

/** Shares the whole indexer's budget among its sites: each request goes to the best bid. */
export class BudgetAuction {
  readonly #clock: Clock;
  /** The sites that have work. The one that was served longest ago comes first, and so wins a tie. */
  readonly #standing = new Map<Bidder, { bids: Bid[]; at: number }>();
  #budget: Budget | undefined;
  #lastKind: VisitKind = 'again';
  #cancel: Cancel | undefined;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get budget(): Budget | undefined {
    return this.#budget;
  }

  /** The sites must then be woken, to bid anew. */
  set budget(budget: Budget | undefined) {
    this.#budget = budget;
    this.#standing.clear();
    this.reconsider();
  }

  leave(bidder: Bidder): void {
    this.#standing.delete(bidder);
    this.reconsider();
  }

  /** Those of a site's bids that are among the best that the budget allows now. It is woken when more are. */
  winning<Item extends Bid>(bidder: Bidder, bids: Item[]): Item[] {
    if (!this.#budget) return bids;
    if (bids.length === 0 && !this.#standing.has(bidder)) return [];
    this.#standing.set(bidder, { bids, at: this.#clock.now() });
    this.reconsider();
    return this.#winningBids(this.#budget, bidder).flatMap((won) => (won.bidder === bidder ? [won.bid as Item] : []));
  }

  /** It has made use of a bid that won. */
  noteServed(bidder: Bidder, { kind }: Bid): void {
    this.#lastKind = kind;
    if (this.#standing.delete(bidder)) this.#standing.set(bidder, { bids: [], at: Number.NEGATIVE_INFINITY });
  }

  /** Wakes the winners, and again whenever the budget has grown, for as long as anyone bids. */
  reconsider(afterMs = 0): void {
    this.#cancel?.();
    const budget = this.#budget;
    if (!budget || this.#standing.size === 0) return;
    this.#cancel = this.#clock.after(afterMs, () => {
      const now = this.#clock.now();
      const winners = new Set(this.#winningBids(budget).map(({ bidder }) => bidder));
      this.reconsider((budget.nextAt(now) ?? now + BID_LIFE_MS) - now);
      for (const winner of winners) if (!winner.isBusy) winner.wake();
    });
  }

  #winningBids(budget: Budget, asker?: Bidder): { bidder: Bidder; bid: Bid }[] {
    const now = this.#clock.now();
    const available = [...this.#standing.keys()].reduce((left, { pledged }) => left - pledged, budget.available(now));
    if (available <= 0) return [];
    const all: (Bid & { bidder: Bidder; bid: Bid })[] = [];
    for (const [bidder, standing] of this.#standing) {
      if (now - standing.at >= BID_LIFE_MS) Object.assign(standing, { bids: bidder.bids(), at: now });
      if (standing.bids.length === 0 && !bidder.isBusy) this.#standing.delete(bidder);
      all.push(...standing.bids.slice(0, 2 * available).map((bid) => ({ ...bid, bid, bidder })));
    }
    // Requests are kept for a site that is busy, but not so many that a slow one could hold up the others.
    let keptLeft = Math.floor(budget.burst / 2);
    return inOrder(all, this.#lastKind)
      .filter(({ bidder }) => bidder === asker || !bidder.isBusy || keptLeft-- > 0)
      .slice(0, available);
  }
}
