import { outlineOf, partsOf } from '../text/parts.ts';
import { stemmerFor, stemOf, stemsOf } from '../text/stems.ts';
import type { SoughtWord } from './sought-word.ts';

/** A place in an outline that has a word of the query. */
export interface Hit {
  /** The word's place in the query. */
  word: number;
  start: number;
  end: number;
  /** 1 for the very word by itself, and less for another form, a completion, or a part of a longer name. */
  quality: number;
}

const QUALITY = { form: 0.8, completion: 0.9, dotted: 0.85, part: 0.45 };
/** No language's endings are longer. */
const LONGEST_ENDING = 6;

/** Finds the words of one query in outlines. */
export class HitFinder {
  readonly #words: SoughtWord[];
  readonly #seekers = new Map<string, { seeker: Seeker; words: number[] }[]>();

  constructor(words: SoughtWord[]) {
    this.#words = words;
  }

  /** In the order of the outline. */
  inOutline(outline: string, language = ''): Hit[] {
    const hits: Hit[] = [];
    for (const { seeker, words } of this.#seekersFor(language))
      seeker.seek(outline, (start, end, quality) => {
        for (const word of words) hits.push({ word, start, end, quality });
      });
    return hits.sort((one, other) => one.start - other.start || one.word - other.word);
  }

  /** With the places in the text as it is written. */
  inText(text: string, language?: string): Hit[] {
    const [starts, ends] = [new Map<number, number>(), new Map<number, number>()];
    let outline = '';
    for (const part of partsOf(text)) {
      starts.set(outline.length + 1, part.start);
      outline += outlineOf(part);
      ends.set(outline.length, part.end);
    }
    return this.inOutline(`${outline}\n`, language).map((hit) => ({
      ...hit,
      start: starts.get(hit.start) ?? 0,
      end: ends.get(hit.end) ?? 0,
    }));
  }

  #seekersFor(language: string): { seeker: Seeker; words: number[] }[] {
    let seekers = this.#seekers.get(language);
    if (!seekers) {
      const all = this.#words;
      const placesOf = (sought: SoughtWord): number[] =>
        all.flatMap((word, place) => (word === sought || word.joins.includes(sought) ? place : []));
      const sought = new Set([...all, ...all.flatMap(({ joins }) => joins)]);
      seekers = Array.from(sought, (word) => ({ seeker: new Seeker(word, language), words: placesOf(word) }));
      this.#seekers.set(language, seekers);
    }
    return seekers;
  }
}

/** A regular expression finds what begins like the word, and each different find is then judged once. */
class Seeker {
  readonly #word: SoughtWord;
  readonly #stemmer: string;
  readonly #stems: string[];
  readonly #pattern: RegExp;
  readonly #qualities = new Map<string, number>();

  constructor(word: SoughtWord, language: string) {
    const { terms, spellings, parts, phrases } = word;
    this.#word = word;
    this.#stemmer = stemmerFor(terms.join(''), language);
    this.#stems = spellings.length > 0 ? stemsOf(parts, this.#stemmer) : [];
    if (spellings.length === 0) {
      const ways = [terms.join(' '), ...phrases].map((phrase) =>
        phrase
          .split(' ')
          .map((term) => patternOf(term, '[_AE]?'))
          .join('[AE]?[ _.]'),
      );
      this.#pattern = new RegExp(`[ _.]((?:${[...new Set(ways)].join('|')})[AE]?)(?![^ _.\\n])`, 'gu');
      return;
    }
    const between = phrases.length > 0 || parts.length > 1 ? '[AE]?[ _.]?' : '[AE]?[_.]?';
    // A stem may end in a letter that its words lack, as `happi` does.
    const roots = this.#stems.map((stem) =>
      stem.length > 3 && !spellings[0]?.startsWith(stem) ? stem.slice(0, -1) : stem,
    );
    const starts = [...new Set([...spellings, ...roots])].sort((one, other) => other.length - one.length);
    // Arabic joins its article and prepositions to the word.
    const prefix = this.#stemmer === 'ar' ? '[^ _.\\n]{0,3}?' : '';
    const choices = starts.map((start) => patternOf(start, between)).join('|');
    this.#pattern = new RegExp(`[ _.](${prefix}(?:${choices})[^ _.\\n]*)`, 'gu');
  }

  seek(outline: string, found: (start: number, end: number, quality: number) => void): void {
    const pattern = this.#pattern;
    pattern.lastIndex = 0;
    for (let match = pattern.exec(outline); match; match = pattern.exec(outline)) {
      const text = match[1] as string;
      const [start, end] = [match.index + 1, pattern.lastIndex];
      const quality = this.#qualities.get(text) ?? this.#qualityOf(text);
      this.#qualities.set(text, quality);
      if (quality === 0) pattern.lastIndex = start;
      else found(start, end, quality * standingOf(outline[start - 1], outline[end]));
    }
  }

  #qualityOf(found: string): number {
    const { spellings, isUnfinished } = this.#word;
    const ways = [found.replace(/[ _.AE]/g, ''), found.replace(/[ _.]/g, '').toLowerCase()];
    if (spellings.length === 0 || ways.some((way) => spellings.includes(way))) return 1;
    if (isUnfinished && ways.some((way) => spellings.some((spelling) => way.startsWith(spelling))))
      return QUALITY.completion;
    return ways.some((way) => this.#isForm(way)) ? QUALITY.form : 0;
  }

  #isForm(word: string): boolean {
    if (this.#stems.includes(stemOf(word, this.#stemmer))) return true;
    // An outline has lost the accents by which stemmers know some endings.
    if (this.#word.parts.every(({ term, written }) => term === written) || !this.#stemmer) return false;
    return this.#stems.some(
      (stem) => stem.length > 3 && word.startsWith(stem) && word.length - stem.length <= LONGEST_ENDING,
    );
  }
}

function patternOf(word: string, between: string): string {
  const letters = Array.from(word, (letter) => ({ e: '[eE]', a: '[aA]', '+': '\\+' })[letter] ?? letter);
  return letters.join(between);
}

/** By what stands on its two sides. */
function standingOf(before: string | undefined, after: string | undefined): number {
  if (before === '_' || after === '_') return QUALITY.part;
  return before === '.' || after === '.' ? QUALITY.dotted : 1;
}
