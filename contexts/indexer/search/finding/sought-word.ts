import type { Clause } from '../query.ts';
import { LONGEST_WORD, type Part, partsOf, spellingsOf } from '../text/parts.ts';
import { STOP_WORDS } from '../text/small-words.ts';
import { stemTokensOf, suits } from '../text/stems.ts';
import { pageLabel, surroundingToken, variantToken } from '../text/tokens.ts';
import { isUnspaced } from '../text/words.ts';
import { any, type Engine, type Match, type Scope } from './engine.ts';

/** A clause of a query, with the ways in which the pages in scope have it. */
export interface SoughtWord extends Clause {
  parts: Part[];
  /** Its terms joined, folded in each way. There are none if it must be found as it stands. */
  spellings: string[];
  /** The tokens of its stems that some page has. */
  stems: string[];
  /** Phrases: its terms if it has several, and it typed apart. */
  phrases: string[];
  /** Its neighbours in the query joined to it, where some page has them so. */
  joins: SoughtWord[];
  /** Longer words that begin with it count too. */
  isUnfinished?: boolean;
  /** It stands for the typo in `typed`. */
  isMended?: boolean;
  /** Roughly how many pages have it in their main content, in some form. */
  pages: number;
  isFoundAsTyped: boolean;
}

/** A word on more pages than this is simply common. */
export const COUNTED_PAGES = 2000;
const VERSION = /^v?\d+(?:\.\d+)+$/i;

/** Finds out how the pages in a scope have words. */
export class WordLookup {
  readonly #engine: Engine;
  readonly #scope: Scope;
  readonly #stemmers: string[];
  readonly #totals = new Map<string, number>();

  constructor(engine: Engine, scope: Scope, stemmers: string[]) {
    this.#engine = engine;
    this.#scope = scope;
    this.#stemmers = stemmers;
  }

  async count(matches: Match[], atMost = COUNTED_PAGES): Promise<number[]> {
    const counts = await this.#engine.count(matches, this.#scope, atMost);
    for (const [index, count] of counts.entries())
      if (count < atMost) this.#totals.set(JSON.stringify(matches[index]), count);
    return counts;
  }

  /** It asks the engine for no count that is known already. */
  async total(match: Match): Promise<number> {
    const key = JSON.stringify(match);
    const [total = 0] = this.#totals.has(key)
      ? [this.#totals.get(key)]
      : await this.#engine.count([match], this.#scope);
    this.#totals.set(key, total);
    return total;
  }

  wordsNear(word: string): Promise<string[]> {
    return this.#engine.wordsNear(word);
  }

  /** Only the first `typed` clauses may be two words written as one. */
  async lookUp(clauses: Clause[], typed = clauses.length): Promise<SoughtWord[]> {
    const words = clauses.map((clause) => possibleWays(clause, this.#stemmers));
    for (const word of words.slice(typed)) word.phrases = [];
    const asked = words.map((word) => [asTyped(word), ...word.stems, ...word.phrases]);
    const counts = await this.count(asked.flat());
    return words.map((word, index) => {
      const [asItIs = 0, ...others] = counts.splice(0, asked[index]?.length);
      const stems = word.stems.filter((_, place) => others[place]);
      const phrases = word.phrases.filter((_, place) => others[word.stems.length + place]);
      return { ...word, stems, phrases, pages: Math.max(0, ...others), isFoundAsTyped: asItIs > 0 };
    });
  }
}

/** All the ways in which a page might have a clause, before any is looked up. */
export function possibleWays(clause: Clause, stemmers: string[]): SoughtWord {
  const { typed, terms } = clause;
  const parts = partsOf(typed);
  const phrase = terms.join(' ');
  const word = { ...clause, parts, joins: [], pages: 0, isFoundAsTyped: false };
  const joined = terms.join('');
  const cannotJoin = /\d \d/.test(phrase) || terms.some(isUnspaced) || joined.length > LONGEST_WORD;
  if (clause.isExact) return { ...word, spellings: [], stems: [], phrases: [phrase] };
  const others = otherReadingsOf(clause);
  if (cannotJoin || others.length > 0) return { ...word, spellings: [], stems: [], phrases: [phrase, ...others] };

  const stems = stemmers.flatMap((stemmer) => (suits(stemmer, joined) ? stemTokensOf(parts, stemmer) : []));
  const phrases = parts.length > 1 ? [phrase, parts.map(({ term }) => term).join(' ')] : splitsOf(joined, 3);
  return {
    ...word,
    spellings: spellingsOf(parts),
    stems,
    phrases: [...new Set(phrases)].filter((each) => each.includes(' ')),
  };
}

/** A version with its `v` or without, and an address as the page that is there. */
function otherReadingsOf({ typed, terms }: Clause): string[] {
  const phrase = terms.join(' ');
  if (VERSION.test(typed)) return [phrase.startsWith('v') ? phrase.slice(1) : `v${phrase}`];
  const url = /^https?:\/\//i.test(typed) && URL.parse(typed.replace(/#.*/, ''));
  return url ? [pageLabel(url.href)] : [];
}

/** The word as two, each of at least so many letters. */
export function splitsOf(word: string, shortest: number): string[] {
  const letters = [...word];
  const pairs = letters.map((_, place) => [letters.slice(0, place).join(''), letters.slice(place).join('')]);
  const isWord = (half: string): boolean => half.length >= shortest && !STOP_WORDS.has(half);
  return pairs.filter((pair) => pair.every(isWord) && !/\d \d/.test(pair.join(' '))).map((pair) => pair.join(' '));
}

export function matchOf(word: SoughtWord, withSurroundings = false): Match {
  return any([
    ...word.stems,
    ...word.phrases,
    ...word.joins.flatMap(({ stems }) => stems),
    ...(word.isUnfinished ? completionsOf(word) : []),
    ...(withSurroundings ? [inSurroundings(word) + (word.isUnfinished && word.terms.length === 1 ? '*' : '')] : []),
  ]);
}

function completionsOf({ spellings }: SoughtWord): string[] {
  return spellings.flatMap((spelling) => [`${spelling}*`, `${variantToken(spelling)}*`]);
}

export function isFound({ pages, isFoundAsTyped, joins }: SoughtWord): boolean {
  return pages > 0 || isFoundAsTyped || joins.length > 0;
}

function asTyped(word: SoughtWord): Match {
  // Its phrase is counted anyway.
  if (word.spellings.length === 0) return inSurroundings(word);
  return any([word.terms.join(' '), inSurroundings(word), ...word.spellings, ...word.spellings.map(variantToken)]);
}

function inSurroundings({ terms }: SoughtWord): string {
  return terms.map(surroundingToken).join(' ');
}
