import { setImmediate as giveWay } from 'node:timers/promises';
import PQueue from 'p-queue';
import { parseAddress } from '../../../../atp/addresses/address-range.ts';
import { batchesOf } from '../../../common/batches.ts';
import type { Notes } from '../../../runtime/store/tables/notes.ts';
import type { SearchQuery } from '../../search/search-index.ts';
import { AddressMap } from './address-map.ts';
import { type Audience, INTERESTS_PER_AUDIENCE, type Interest, type InterestBoard, sum } from './interest-board.ts';
import { learnableKeywords } from './keyword-counts.ts';
import { Learning, type LearningParts } from './learning.ts';
import { MAX_REGIONS, nameKey, type Region } from './region.ts';

interface RegionsParts extends LearningParts {
  /** All regions are one note, so that a change to several is stored whole or not at all. */
  table: Pick<Notes<Region[]>, 'get' | 'set'>;
  board: InterestBoard;
}

/** By `nameKey`. */
type RegionTable = Map<string, Region>;

export const REGION_SOURCE = 'region';
const TABLE = 'all';
/** Searches never outweigh the operator, and have half as much say as they can have once there are this many. */
const MOST_LEARNT_SHARE = 0.5;
const SEARCHES_FOR_HALF_SAY = 20;

/** The regions, with the interests that the operator has set and those learnt from their searches. */
export class Regions {
  readonly learning: Learning;
  readonly #parts: RegionsParts;
  readonly #changes = new PQueue({ concurrency: 1 });
  #table: RegionTable;
  #addresses = new AddressMap();

  constructor(parts: RegionsParts) {
    this.#parts = parts;
    this.#table = new Map((parts.table.get(TABLE) ?? []).map((region) => [nameKey(region.name), region]));
    for (const { name, ranges } of this.#table.values()) this.#addresses.add(name, ranges);
    this.learning = new Learning(parts, () => this.#publish());
    this.#publish();
  }

  all(): Region[] {
    return inOrder(this.#table);
  }

  named(name: string): Region | undefined {
    return this.#table.get(nameKey(name));
  }

  at(address: bigint): Region | undefined {
    const name = this.#addresses.regionOf(address);
    return name === undefined ? undefined : this.named(name);
  }

  hear({ query, address: text }: { query: SearchQuery; address: string }): void {
    // A later page of results is the same search.
    if (this.#table.size === 0 || query.offset) return;
    const address = parseAddress(text);
    if (address === undefined) return;
    const region = this.at(address);
    if (region) this.learning.count(nameKey(region.name), address, learnableKeywords(query.text));
  }

  /** `edit` works on a copy, which takes effect once it is stored. */
  change<Result>(edit: (table: RegionTable) => Result | Promise<Result>): Promise<Result> {
    return this.#changes.add(async () => {
      const table = new Map(this.#table);
      const result = await edit(table);
      if (table.size > MAX_REGIONS)
        throw new Error(`That would make ${table.size} regions. Join some, to have at most ${MAX_REGIONS}.`);
      const addresses = new AddressMap();
      for (const { name, ranges } of table.values()) {
        for (const batch of batchesOf(ranges)) {
          addresses.add(name, batch, this.#addresses);
          await giveWay();
        }
      }
      await this.#parts.table.set(TABLE, inOrder(table));
      const former = this.#table;
      this.#table = table;
      this.#addresses = addresses;
      // A crash may have left counts under the name of a region that is new now.
      await this.forgetSearches((key) => !table.has(key) || !former.has(key));
      return result;
    });
  }

  async forgetSearches(isChosen: (key: string) => boolean): Promise<void> {
    const forgetting = this.learning.forget(isChosen);
    this.#publish();
    await forgetting;
  }

  #publish(): void {
    const audiences = this.all().map((region) => this.#audienceOf(region));
    this.#parts.board.publish(REGION_SOURCE, audiences);
  }

  #audienceOf({ name, interests }: Region): Audience {
    const tally = this.learning.tallyOf(nameKey(name));
    const activity = tally?.searches ?? 0;
    const learnt = tally?.interests().slice(0, INTERESTS_PER_AUDIENCE - interests.length) ?? [];
    const learntShare = (MOST_LEARNT_SHARE * activity) / (activity + SEARCHES_FOR_HALF_SAY);
    return { name, activity, interests: [...scaled(interests, 1 - learntShare), ...scaled(learnt, learntShare)] };
  }
}

function scaled(interests: Interest[], total: number): Interest[] {
  const factor = total / sum(interests.map(({ weight }) => weight));
  return interests.map(({ words, weight }) => ({ words, weight: weight * factor }));
}

function inOrder(table: RegionTable): Region[] {
  return [...table].sort(([a], [b]) => (a < b ? -1 : 1)).map(([, region]) => region);
}
