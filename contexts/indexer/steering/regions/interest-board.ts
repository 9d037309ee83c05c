import { isDeepStrictEqual } from 'node:util';
import { keywordsOfInterest } from './keywords.ts';

export interface Interest {
  /** As typed. A page matches best if it has them all. */
  words: string;
  /** Above 0, and relative to the other interests of its audience. */
  weight: number;
}

/** People whom the crawl serves: a region, or those whom a regional agent speaks for. */
export interface Audience {
  name: string;
  /** Its recent searches, faded. */
  activity: number;
  interests: Interest[];
}

export interface WeightedInterest {
  source: string;
  audience: string;
  words: string;
  keywords: string[];
  /** The audience's part of all audiences: more if it is busy. */
  audienceShare: number;
  /** The interest's part of its audience's interests. */
  interestShare: number;
  /** 1 if no other audience has the interest, and less the more of them care as much. */
  distinctness: number;
  /** The product of the three. All weights together are at most 1. */
  weight: number;
}

export const INTERESTS_PER_AUDIENCE = 50;
/** What an interest of every audience is worth in all, next to one that a single audience has as strongly. */
const WORTH_IF_SHARED = 0.5;

/** Where every source of interests says what the crawl should care about, and where they are weighed against each other. */
export class InterestBoard {
  readonly #audiences = new Map<string, Audience[]>();
  readonly #listeners = new Set<() => void>();
  #weighted: WeightedInterest[] | undefined;

  /** Replaces all that this source has said. */
  publish(source: string, audiences: Audience[]): void {
    if (isDeepStrictEqual(this.#audiences.get(source) ?? [], audiences)) return;
    if (audiences.length > 0) this.#audiences.set(source, structuredClone(audiences));
    else this.#audiences.delete(source);
    this.#weighted = undefined;
    for (const listener of this.#listeners) listener();
  }

  audiences(): (Audience & { source: string })[] {
    return [...this.#audiences].flatMap(([source, audiences]) =>
      audiences.map((audience) => ({ ...audience, source })),
    );
  }

  /** Heaviest first. It is the same array until something changes. */
  weighted(): WeightedInterest[] {
    this.#weighted ??= weigh(this.#audiences);
    return this.#weighted;
  }

  weightedOf(source: string, audience: string): WeightedInterest[] {
    return this.weighted().filter((interest) => interest.audience === audience && interest.source === source);
  }

  onChange(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

/** Interests with the same key are the same, however they are spelt. It is empty for one without a word. */
export function interestKey(words: string): string {
  return keywordsOfInterest(words).sort().join(' ');
}

function weigh(sources: Map<string, Audience[]>): WeightedInterest[] {
  const audiences = [...sources]
    .flatMap(([source, all]) =>
      all.map(({ name, activity, interests }) => ({
        source,
        name,
        voice: voiceOf(activity),
        shares: sharesOf(interests),
      })),
    )
    .filter(({ shares }) => shares.size > 0);
  const voices = sum(audiences.map(({ voice }) => voice));
  const holders = new Map<string, { count: number; shares: number }>();
  for (const [key, { weight }] of audiences.flatMap(({ shares }) => [...shares])) {
    const { count = 0, shares = 0 } = holders.get(key) ?? {};
    holders.set(key, { count: count + 1, shares: shares + weight });
  }
  const fullDiscount = 1 - WORTH_IF_SHARED / audiences.length;

  return audiences
    .flatMap(({ source, name, voice, shares }) =>
      [...shares].map(([key, { words, weight: interestShare }]): WeightedInterest => {
        const { count = 1, shares = interestShare } = holders.get(key) ?? {};
        // Other audiences count only as far as they care as much.
        const sharers = Math.min(count, shares / interestShare) - 1;
        const distinctness = 1 - (fullDiscount * sharers) / Math.max(1, audiences.length - 1);
        const audienceShare = voice / voices;
        const weight = audienceShare * interestShare * distinctness;
        const keywords = key.split(' ');
        return { source, audience: name, words, keywords, audienceShare, interestShare, distinctness, weight };
      }),
    )
    .sort(heaviestFirst);
}

/** It grows slowly, so that a busy audience does not silence a small one. */
function voiceOf(activity: number): number {
  return 1 + (isPositive(activity) ? Math.log10(1 + activity) : 0);
}

/** By key, with weights that add up to 1. */
function sharesOf(interests: Interest[]): Map<string, Interest> {
  const merged = new Map<string, Interest>();
  for (const { words, weight } of interests) {
    const key = interestKey(words);
    if (key === '' || !isPositive(weight)) continue;
    const same = merged.get(key);
    merged.set(key, { words: same?.words ?? words, weight: weight + (same?.weight ?? 0) });
  }
  const kept = [...merged].sort(([, a], [, b]) => heaviestFirst(a, b)).slice(0, INTERESTS_PER_AUDIENCE);
  const total = sum(kept.map(([, { weight }]) => weight));
  return new Map(kept.map(([key, { words, weight }]) => [key, { words, weight: weight / total }]));
}

export function heaviestFirst(a: { weight: number }, b: { weight: number }): number {
  return b.weight - a.weight;
}

export function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function isPositive(number: number): boolean {
  return Number.isFinite(number) && number > 0;
}
