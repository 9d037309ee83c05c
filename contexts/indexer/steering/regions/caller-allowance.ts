import { createHmac, randomBytes } from 'node:crypto';
import { isIpv4 } from '../../../../atp/addresses/address-range.ts';
import { DAY_MS } from '../../../../lib/time-units.ts';

const SEARCHES_PER_DAY = 10;
const MAX_CALLERS = 20_000;
/** A household often has a /56 of IPv6, and can take a new address in it for each search. */
const HOUSEHOLD_BITS = 72n;

/**
 * Says how much a search counts, so that nobody speaks for a whole region: a caller's first of the day counts 1, its
 * second 1/2, and so on, and a repeat nothing. It holds only keyed hashes, in memory, and drops them with their key.
 */
export class CallerAllowance {
  readonly #searchesByCaller = new Map<number, number[]>();
  #key = randomBytes(32);
  #day = 0;

  take(address: bigint, keywords: string[], now: number): number {
    this.forgetIfOld(now);
    const caller = this.#hash(String(isIpv4(address) ? address : address >> HOUSEHOLD_BITS));
    const search = this.#hash(`${caller} ${keywords.toSorted().join(' ')}`);
    const earlier = this.#searchesByCaller.get(caller) ?? [];
    // To make room by forgetting a caller would give it a new allowance.
    const isFull = earlier.length === 0 && this.#searchesByCaller.size >= MAX_CALLERS;
    if (isFull || earlier.length >= SEARCHES_PER_DAY || earlier.includes(search)) return 0;
    this.#searchesByCaller.set(caller, [...earlier, search]);
    return 1 / (earlier.length + 1);
  }

  forgetIfOld(now: number): void {
    const day = Math.floor(now / DAY_MS);
    if (day === this.#day) return;
    this.#day = day;
    this.#key = randomBytes(32);
    this.#searchesByCaller.clear();
  }

  #hash(text: string): number {
    return createHmac('sha256', this.#key).update(text).digest().readUIntBE(0, 6);
  }
}
