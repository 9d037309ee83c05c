import { shellWord } from '../../../common/shell-word.ts';
import { pageUrlsOn } from '../../../sites/basics/page-url.ts';
import type { Crawler } from '../../../sites/crawler/crawler.ts';
import type { Rank } from '../../../sites/crawler/schedule/reports.ts';
import type { IndexerCommands } from '../../commands/indexer-commands.ts';
import { type Factors, GREATEST_WEIGHT, type InterestSteering } from './interest-steering.ts';
import type { Regions } from './regions.ts';
import type { Topic } from './topics.ts';

export interface Explanation {
  url: string;
  rank: Rank;
  /** Whether there are any interests. */
  isSteered: boolean;
  /** The parts of its score. */
  parts: { name: string; value: number; factors?: Factors }[];
  /** The interests that the parts name. */
  topics: Omit<Topic, 'features'>[];
  /** The interest of strength 1. */
  heaviest?: Pick<Topic, 'words' | 'weight'>;
  /** What a relevance of 1 adds to a page's weight. */
  weightPerRelevance: number;
}

export type ExplainCommands = { explain(args: { url: string }): Promise<Explanation> };

interface ExplainParts {
  crawler: Pick<Crawler, 'rankOf'>;
  status: IndexerCommands['status'];
  steering: InterestSteering;
  regions: Regions;
}

export async function explain(
  address: string,
  { crawler, status, steering, regions }: ExplainParts,
): Promise<Explanation> {
  const [url = address] = pageUrlsOn(`${new URL(address).origin}/`, [address]);
  await regions.learning.catchUp();
  const rank = (await crawler.rankOf(url)) ?? (await crawler.rankOf(`${url}/`));
  if (!rank) {
    const [site] = await status({ url });
    const reason =
      site?.route === 'push' ? 'its site is not crawled, since it reports its own changes' : site?.page?.reason;
    throw new Error(
      `${url} has no rank: ${reason ?? 'the crawl has not found it'}. See: aglets status ${shellWord(url)}`,
    );
  }

  const factors = steering.factorsOf(rank.score);
  const topics = new Set([...factors.values()].flatMap(({ topic }) => topic ?? []));
  const [heaviest] = steering.topics.all.toSorted((a, b) => b.weight - a.weight);
  return {
    url,
    rank,
    isSteered: heaviest !== undefined,
    parts: Object.entries(rank.score.parts).map(([name, value]) => ({
      name,
      value,
      factors: factors.get(name)?.factors,
    })),
    topics: [...topics].map(({ features: _, ...topic }) => topic),
    heaviest: heaviest && { words: heaviest.words, weight: heaviest.weight },
    weightPerRelevance: GREATEST_WEIGHT - 1,
  };
}
