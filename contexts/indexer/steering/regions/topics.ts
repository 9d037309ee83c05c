import { createHash } from 'node:crypto';
import { featuresWanted } from './features.ts';
import { heaviestFirst, sum, type WeightedInterest } from './interest-board.ts';

/** An interest, as one for all the audiences that have it. */
export interface Topic {
  words: string;
  features: string[];
  /** Of its holders together. */
  weight: number;
  /** Its weight over that of the heaviest topic. */
  strength: number;
  holders: WeightedInterest[];
}

/** Today's interests, arranged so that matching a text costs the same however many there are. */
export class Topics {
  /** Strongest first. */
  readonly all: Topic[];
  /** Undefined if there are none. */
  readonly edition: string | undefined;
  readonly #byFeature = new Map<string, Topic[]>();

  constructor(interests: WeightedInterest[]) {
    const groups = new Map<string, Omit<Topic, 'weight' | 'strength'>>();
    for (const interest of interests) {
      const features = featuresWanted(interest.keywords);
      const group = groups.get(features.join(' ')) ?? { words: interest.words, features, holders: [] };
      group.holders.push(interest);
      if (features.length > 0) groups.set(features.join(' '), group);
    }
    const weighed = [...groups.values()]
      .map((group) => ({ group, weight: sum(group.holders.map(({ weight }) => weight)) }))
      .sort(heaviestFirst);
    const heaviest = weighed[0]?.weight ?? 1;
    // Rounded, so that a slight drift makes no new edition.
    this.all = weighed
      .map(({ group, weight }) => ({ ...group, weight, strength: Number((weight / heaviest).toPrecision(2)) }))
      .sort(strongestFirst);

    for (const topic of this.all) {
      for (const feature of topic.features) {
        if (!this.#byFeature.get(feature)?.push(topic)) this.#byFeature.set(feature, [topic]);
      }
    }
    const gist = JSON.stringify(this.all.map(({ words, features, strength }) => [words, features, strength]));
    this.edition = this.all.length > 0 ? createHash('sha256').update(gist).digest('hex').slice(0, 16) : undefined;
  }

  /** How well each topic that is touched at all is matched, from 0 to 1, by features that weigh from 0 to 1. */
  match(weights: ReadonlyMap<string, number>): Map<Topic, number> {
    const matches = new Map<Topic, number>();
    for (const feature of weights.keys()) {
      for (const topic of this.#byFeature.get(feature) ?? []) {
        if (matches.has(topic)) continue;
        const found = topic.features.flatMap((wanted) => weights.get(wanted) ?? []);
        const coverage = found.length / topic.features.length;
        // One word of two says much less than half.
        matches.set(topic, (sum(found) / found.length) * coverage ** 3);
      }
    }
    return matches;
  }
}

function strongestFirst(a: Topic, b: Topic): number {
  return b.strength - a.strength || (a.features.join(' ') < b.features.join(' ') ? -1 : 1);
}
