import { type AddressRange, parseRange } from '../../../../atp/addresses/address-range.ts';

interface Claim extends AddressRange {
  region: string;
  /** It has at most 2 to this power of addresses, and more than half as many. */
  scale: number;
  /** Of its first address, at its scale. */
  cell: string;
}

export class RangeTakenError extends Error {
  readonly range: string;

  constructor(range: string, regions: [string, string]) {
    super(`${range} cannot be in both "${regions[0]}" and "${regions[1]}". Take it out of one of them.`);
    this.range = range;
  }
}

/**
 * Finds the region of an address. Of ranges that overlap the smallest wins, and of equally large ones the later.
 * Nothing in it is sorted, so it can be filled a little at a time.
 */
export class AddressMap {
  readonly #byRange = new Map<string, Claim>();
  readonly #byCell = new Map<string, Claim[]>();
  readonly #scales = new Set<number>();

  /** A range that the `former` map has is not read again. */
  add(region: string, ranges: string[], former?: AddressMap): void {
    for (const range of ranges) {
      const holder = this.#byRange.get(range);
      if (holder) throw new RangeTakenError(range, [holder.region, region]);
      const known = former ? former.#byRange.get(range) : undefined;
      const claim = known?.region === region ? known : claimOf(range, region);
      this.#byRange.set(range, claim);
      this.#scales.add(claim.scale);
      if (!this.#byCell.get(claim.cell)?.push(claim)) this.#byCell.set(claim.cell, [claim]);
    }
  }

  regionOf(address: bigint): string | undefined {
    let best: Claim | undefined;
    for (const scale of this.#scales) {
      // A range is no larger than its cell, so it begins in the address's cell or in the one before.
      for (const start of [address, address - (1n << BigInt(scale))]) {
        for (const claim of this.#byCell.get(cellOf(start, scale)) ?? [])
          if (claim.first <= address && address <= claim.last && (!best || precedes(claim, best))) best = claim;
      }
    }
    return best?.region;
  }
}

function claimOf(range: string, region: string): Claim {
  const { first, last } = parseRange(range);
  const scale = first === last ? 0 : (last - first).toString(2).length;
  return { first, last, region, scale, cell: cellOf(first, scale) };
}

const cellOf = (address: bigint, scale: number): string => `${scale} ${(address >> BigInt(scale)).toString(16)}`;

function precedes(one: AddressRange, other: AddressRange): boolean {
  const longerBy = one.last - one.first - (other.last - other.first);
  return longerBy === 0n ? one.first > other.first : longerBy < 0n;
}
