import { type AddressRange, parseRange } from '../../../../atp/addresses/address-range.ts';
import type { Region } from './region.ts';

type Claim = AddressRange & { region: string };

/** Finds the region of an address. Of ranges that overlap the smallest wins, and of equally large ones the later. */
export class AddressMap {
  /** In order. Each reaches to the next. */
  readonly #stretches: { from: bigint; region: string | undefined }[] = [];

  constructor(regions: Iterable<Region>) {
    const waiting: Claim[] = [...regions]
      .flatMap(({ name, ranges }) => ranges.map((range) => ({ ...parseRange(range), region: name })))
      .sort((a, b) => compare(b.first, a.first));
    const edges = waiting.flatMap(({ first, last }) => [first, last + 1n]).sort(compare);

    let open: Claim[] = [];
    for (const from of edges) {
      while (waiting.at(-1)?.first === from) open.push(waiting.pop() as Claim);
      open = open.filter(({ last }) => last >= from).sort(byPrecedence);
      const region = open[0]?.region;
      if (region !== this.#stretches.at(-1)?.region) this.#stretches.push({ from, region });
    }
  }

  regionOf(address: bigint): string | undefined {
    let [low, high] = [0, this.#stretches.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#stretches[middle]?.from as bigint) <= address) low = middle + 1;
      else high = middle;
    }
    return this.#stretches[low - 1]?.region;
  }
}

function byPrecedence(a: AddressRange, b: AddressRange): number {
  return compare(a.last - a.first, b.last - b.first) || compare(b.first, a.first);
}

function compare(a: bigint, b: bigint): number {
  return Number(a > b) - Number(a < b);
}
