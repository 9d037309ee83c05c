import { unescape as percentDecoded } from 'node:querystring';
import type { Keywords, Lead, ReadPage, Score, Steering } from '../../../sites/crawler/schedule/steering.ts';
import { featuresOf, keywordsOfPage } from './features.ts';
import { type InterestBoard, sum, type WeightedInterest } from './interest-board.ts';
import { type Topic, Topics } from './topics.ts';

/** The most that matches in each place give. For an unread page, the last two and its source's add up to 1. */
const ROOM = { 'in the page': 1, 'in the text of a link': 0.45, 'in the URL': 0.2 };
const SOURCE_ROOM = 0.35;
const RELEVANT_SOURCE = 'the most relevant page that links to it';
/** A page of relevance 1 counts as this many pages of none when revisits are shared out. */
export const GREATEST_WEIGHT = 25;
const LABEL_READ = 300;

type Place = keyof typeof ROOM;

/** A part of a score is their product. */
export interface Factors {
  strength: number;
  match: number;
  /** What the parts before it have left. */
  room: number;
}

/** Steers the crawl towards the interests on a board. */
export class InterestSteering implements Steering {
  readonly #board: InterestBoard;
  #current: { interests: WeightedInterest[]; topics: Topics } | undefined;

  constructor(board: InterestBoard) {
    this.#board = board;
  }

  get topics(): Topics {
    const interests = this.#board.weighted();
    if (this.#current?.interests !== interests) this.#current = { interests, topics: new Topics(interests) };
    return this.#current.topics;
  }

  edition(): string | undefined {
    return this.topics.edition;
  }

  onChange(listener: () => void): () => void {
    let edition = this.edition();
    return this.#board.onChange(() => {
      if (edition === this.edition()) return;
      edition = this.edition();
      listener();
    });
  }

  keywordsOf(page: ReadPage): Keywords {
    return keywordsOfPage(page);
  }

  relevanceOf(keywords: Keywords): Score {
    return scoreOf(partsOf(this.topics.match(new Map(keywords)), 'in the page'));
  }

  promiseOf({ url, links }: Lead): Score {
    const address = percentDecoded(url.replace(/^[^/]*\/\/[^/]*/, '').slice(0, LABEL_READ));
    const source = Math.max(0, ...links.map(({ sourceRelevance }) => sourceRelevance));
    return scoreOf([
      ...partsOf(this.#bestMatches(links.map(({ anchor }) => anchor)), 'in the text of a link'),
      ...partsOf(this.#bestMatches([address]), 'in the URL'),
      [RELEVANT_SOURCE, source * SOURCE_ROOM],
    ]);
  }

  weightOf(relevance: number): number {
    return 1 + (GREATEST_WEIGHT - 1) * relevance;
  }

  /** Works out again, by their names, how the parts of one of today's scores came about. */
  factorsOf({ parts }: Score): Map<string, { topic?: Topic; factors: Factors }> {
    const found = new Map<string, { topic?: Topic; factors: Factors }>();
    for (const place of Object.keys(ROOM) as Place[]) {
      const topics = new Map(this.topics.all.map((topic) => [nameOf(topic, place), topic]));
      let room = ROOM[place];
      for (const [name, part] of Object.entries(parts)) {
        const topic = topics.get(name);
        if (!topic) continue;
        found.set(name, { topic, factors: { strength: topic.strength, match: part / room / topic.strength, room } });
        room -= part;
      }
    }
    const source = parts[RELEVANT_SOURCE];
    if (source)
      found.set(RELEVANT_SOURCE, { factors: { strength: 1, match: source / SOURCE_ROOM, room: SOURCE_ROOM } });
    return found;
  }

  #bestMatches(labels: string[]): Map<Topic, number> {
    const best = new Map<Topic, number>();
    for (const label of new Set(labels)) {
      const weights = new Map(featuresOf(label.slice(0, LABEL_READ)).map((feature) => [feature, 1]));
      for (const [topic, match] of this.topics.match(weights)) best.set(topic, Math.max(match, best.get(topic) ?? 0));
    }
    return best;
  }
}

function nameOf({ words }: Topic, place: Place): string {
  return `"${words}" ${place}`;
}

/** Each topic, the best first, takes its share of what those before it have left. So the parts never pass the place's room. */
function partsOf(matches: Map<Topic, number>, place: Place): [string, number][] {
  let left: number = ROOM[place];
  return Array.from(matches, ([topic, match]) => ({ topic, share: topic.strength * match }))
    .sort((a, b) => b.share - a.share)
    .map(({ topic, share }) => {
      const part = left * share;
      left -= part;
      return [nameOf(topic, place), part];
    });
}

function scoreOf(parts: [string, number][]): Score {
  const counted = parts.filter(([, part]) => part > 0);
  return { value: Math.min(1, sum(counted.map(([, part]) => part))), parts: Object.fromEntries(counted) };
}
