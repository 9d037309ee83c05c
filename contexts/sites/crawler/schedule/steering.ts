/** What a page is about, whatever anyone's interests are: a few dozen terms and their weights. It is stored as JSON. */
export type Keywords = [term: string, weight: number][];

export interface ReadPage {
  url: string;
  title: string;
  description: string;
  text: string;
}

/** All that is known of a URL before it is fetched. */
export interface Lead {
  url: string;
  /** The first few pages that link to it, and the most relevant of the later ones. Empty if only a sitemap lists it. */
  links: { anchor: string; sourceRelevance: number }[];
}

export interface Score {
  /** From 0 to 1. */
  value: number;
  /** What it is made of, by names that an operator can read. */
  parts: Record<string, number>;
}

/** Says what matters. Its methods run on the server's thread, once for each page or link, so they must be quick. */
export interface Steering {
  /** Names today's interests, the same after a restart. Undefined while there are none: the crawl is breadth-first. */
  edition(): string | undefined;
  /** Calls `listener` when the edition has changed, upon which every URL is scored again. Returns how to stop. */
  onChange(listener: () => void): () => void;
  /** Asked even while there are no interests, so that later ones need no page fetched again. */
  keywordsOf(page: ReadPage): Keywords;
  /** How well a page that has been read matches the interests. */
  relevanceOf(keywords: Keywords): Score;
  /** How relevant a page that has not been read is likely to be. */
  promiseOf(lead: Lead): Score;
  /** How much it matters that a page is fresh: 1 for a page of no interest, and more for the others. */
  weightOf(relevance: number): number;
}

const NOTHING: Score = { value: 0, parts: {} };

export const NO_STEERING: Steering = {
  edition: () => undefined,
  onChange: () => () => {},
  keywordsOf: () => [],
  relevanceOf: () => NOTHING,
  promiseOf: () => NOTHING,
  weightOf: () => 1,
};
