import { setImmediate as giveWay } from 'node:timers/promises';
import { normalizeRange, parseAddress } from '../../../../atp/addresses/address-range.ts';
import { batchesOf } from '../../../common/batches.ts';
import { shellWord } from '../../../common/shell-word.ts';
import { badLines } from '../saved-table.ts';
import { RangeTakenError } from './address-map.ts';
import { type Interest, type InterestBoard, interestKey, type WeightedInterest } from './interest-board.ts';
import { extended, nameKey, parseInterestWords, parseRegionName, parseWeight, type Region } from './region.ts';
import { REGION_SOURCE, type Regions } from './regions.ts';

export interface RegionReport extends Region {
  source: string;
  /** Faded, and with each caller's limited. */
  searches: number;
  /** The keywords most searched for, each weighing its count. */
  learnt: Interest[];
  /** What steers the crawl, heaviest first. */
  steering: WeightedInterest[];
}

/** What to take away from a region. With `learnt`, its searches are forgotten. */
type Trimming = { name: string; ranges: string[]; interests: string[]; learnt: boolean };

export class RegionExistsError extends Error {
  override readonly name = 'RegionExistsError';
}

const LEARNT_SHOWN = 50;

export function regionCommands(regions: Regions, board: InterestBoard) {
  const named = (name: string): Region => {
    const region = regions.named(name);
    if (!region) throw new Error(`There is no region "${name}". See them with: aglets region list`);
    return region;
  };

  function reportOn(region: Region): RegionReport {
    const tally = regions.learning.tallyOf(nameKey(region.name));
    const learnt = tally?.interests().slice(0, LEARNT_SHOWN) ?? [];
    const steering = board.weightedOf(REGION_SOURCE, region.name);
    return { ...region, source: REGION_SOURCE, searches: tally?.searches ?? 0, learnt, steering };
  }

  function otherAudiences(): RegionReport[] {
    const others = board.audiences().filter(({ source }) => source !== REGION_SOURCE);
    return others.map(({ name, source, activity }) => ({
      name,
      ranges: [],
      interests: [],
      source,
      searches: activity,
      learnt: [],
      steering: board.weightedOf(source, name),
    }));
  }

  return {
    /** `withOthers` adds the audiences that steer the crawl and are no regions. */
    regions: async ({ withOthers }: { withOthers?: boolean }): Promise<RegionReport[]> => [
      ...regions.all().map(reportOn),
      ...(withOthers ? otherAudiences() : []),
    ],

    /** `name` may be an address in the region. */
    async region({ name }: { name: string }): Promise<RegionReport> {
      const other = regions.named(name) ? undefined : otherAudiences().find((audience) => audience.name === name);
      if (other) return other;
      const address = parseAddress(name.trim());
      const region = address === undefined ? named(name) : regions.at(address);
      if (!region) throw new Error(`${name} is in no region. Add it with: aglets region add NAME ${shellWord(name)}`);
      await regions.learning.catchUp();
      return reportOn(region);
    },

    /** It adds to a region of that name, unless it `mustBeNew`. */
    async addRegion({
      mustBeNew,
      ...given
    }: Region & { mustBeNew?: boolean }): Promise<RegionReport & { isNew: boolean }> {
      const { region, isNew } = await regions.change(async (table) => {
        const more = await checked(given);
        const former = table.get(nameKey(more.name));
        if (former && mustBeNew) throw new RegionExistsError(`There is a region "${former.name}" already.`);
        const region = former ? extended(former, more) : more;
        table.set(nameKey(more.name), region);
        return { region, isNew: !former };
      });
      return { ...reportOn(region), isNew };
    },

    removeRegion: ({ name }: { name: string }): Promise<Region> =>
      regions.change((table) => {
        const region = named(name);
        table.delete(nameKey(name));
        return region;
      }),

    async trimRegion({ name, ranges, interests, learnt }: Trimming): Promise<RegionReport> {
      const region = await regions.change(async (table) => {
        const region = without(named(name), await normalized(ranges), interests);
        table.set(nameKey(name), region);
        return region;
      });
      if (learnt) await regions.forgetSearches((key) => key === nameKey(name));
      return reportOn(region);
    },

    /** Each replaces the region of its name. With `isWhole`, the others are removed. */
    async importRegions(args: { regions: Region[]; lines: Record<string, number>; isWhole: boolean }) {
      const { regions: given, lines, isWhole } = args;
      const importing = regions.change(async (table) => {
        const imported = new Map<string, Region>();
        for (const region of given) imported.set(nameKey(region.name), await checked(region));
        const report: Record<'added' | 'replaced' | 'removed', string[]> = { added: [], replaced: [], removed: [] };
        for (const [key, { name }] of table) {
          if (isWhole && !imported.has(key) && table.delete(key)) report.removed.push(name);
        }
        for (const [key, region] of imported) {
          (table.has(key) ? report.replaced : report.added).push(region.name);
          table.set(key, region);
        }
        return report;
      });
      return importing.catch((error) => {
        const line = error instanceof RangeTakenError && lines[error.range];
        throw line ? badLines([{ line, problem: error.message }]) : error;
      });
    },
  };
}

async function checked({ name, ranges, interests }: Region): Promise<Region> {
  if (ranges.length + interests.length === 0) throw new Error(`Give "${name}" an address range or an interest.`);
  return extended(
    { name: parseRegionName(name), ranges: [], interests: [] },
    {
      ranges: await normalized(ranges),
      interests: interests.map(({ words, weight }) => ({
        words: parseInterestWords(words),
        weight: parseWeight(String(weight)),
      })),
    },
  );
}

/** There may be those of a whole country, so it lets the indexer's other work go on. */
async function normalized(ranges: string[]): Promise<string[]> {
  const spelt: string[] = [];
  for (const batch of batchesOf(ranges)) {
    spelt.push(...batch.map(normalizeRange));
    await giveWay();
  }
  return spelt;
}

function without(region: Region, ranges: string[], interests: string[]): Region {
  const held = region.interests.map(({ words }) => interestKey(words));
  const [heldRanges, droppedRanges] = [new Set(region.ranges), new Set(ranges)];
  const missing =
    ranges.find((range) => !heldRanges.has(range)) ?? interests.find((words) => !held.includes(interestKey(words)));
  const name = shellWord(region.name);
  if (missing) throw new Error(`"${missing}" is not set for "${region.name}". See what is: aglets region show ${name}`);
  const dropped = interests.map(interestKey);
  const rest = {
    name: region.name,
    ranges: region.ranges.filter((range) => !droppedRanges.has(range)),
    interests: region.interests.filter(({ words }) => !dropped.includes(interestKey(words))),
  };
  if (rest.ranges.length + rest.interests.length > 0) return rest;
  throw new Error(`Nothing would be left of "${region.name}". To remove it, run: aglets region remove ${name}`);
}
