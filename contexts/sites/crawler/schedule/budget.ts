import type { RequestRate } from './request-rate.ts';

/** What has been spent, as plain data to be stored. */
export interface Spending {
  /** When the requests so far would have ended, had they been made at an even pace. */
  pacedUntil: number;
  /** The requests of the last period, in slots of time, oldest first. `at` is that of a slot's last request. */
  slots: [at: number, requests: number][];
}

const SLOTS = 60;
/** The share of a period's requests that may be made at once. A day's budget must not be gone by morning. */
const BURST_SHARE = 0.1;

/** Lets no period hold more than its requests, and spreads them over it. */
export class Budget {
  readonly rate: RequestRate;
  readonly burst: number;
  readonly spending: Spending;
  readonly #paceMs: number;

  constructor(rate: RequestRate, spending: Spending = { pacedUntil: 0, slots: [] }) {
    this.rate = rate;
    this.burst = Math.ceil(rate.requests * BURST_SHARE);
    this.spending = spending;
    this.#paceMs = rate.periodMs / rate.requests;
  }

  /** In the period up to now. */
  spent(now: number): number {
    return this.#slots(now).reduce((sum, [, requests]) => sum + requests, 0);
  }

  available(now: number): number {
    // Less than a millisecond is rounding.
    const ahead = Math.ceil(Math.max(this.#pacedUntil(now) - now - 0.5, 0) / this.#paceMs);
    return Math.max(Math.min(this.burst - ahead, this.rate.requests - this.spent(now)), 0);
  }

  /** When more will be available than now. Undefined if that is all that can be saved up. */
  nextAt(now: number): number | undefined {
    const wanted = this.available(now) + 1;
    if (wanted > this.burst) return undefined;
    let at = this.#pacedUntil(now) - (this.burst - wanted) * this.#paceMs;
    let excess = this.spent(now) + wanted - this.rate.requests;
    for (const [lastAt, requests] of this.#slots(now)) {
      if (excess <= 0) break;
      excess -= requests;
      at = Math.max(at, lastAt + this.rate.periodMs);
    }
    return Math.max(Math.ceil(at), now + 1);
  }

  /** It counts even if none was available. */
  spend(now: number): void {
    const { spending, rate } = this;
    spending.pacedUntil = Math.min(this.#pacedUntil(now) + this.#paceMs, now + this.burst * this.#paceMs);
    spending.slots = this.#slots(now);
    const slotOf = (at: number): number => Math.floor((at * SLOTS) / rate.periodMs);
    const last = spending.slots.at(-1);
    if (last && slotOf(last[0]) === slotOf(now)) last.splice(0, 2, now, last[1] + 1);
    else spending.slots.push([now, 1]);
  }

  #pacedUntil(now: number): number {
    // The spending may be from a slower rate.
    const [lastAt = 0] = this.#slots(now).at(-1) ?? [];
    return Math.max(Math.min(this.spending.pacedUntil, lastAt + this.burst * this.#paceMs), now);
  }

  /** Those from far ahead are dropped too: the clock has been set back. */
  #slots(now: number): Spending['slots'] {
    return this.spending.slots.filter(([at]) => Math.abs(now - at) < this.rate.periodMs);
  }
}
