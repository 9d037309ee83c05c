import { LONGEST_WORD, outlineOf, partsOf, spellingsOf, stretchesOf } from '../text/parts.ts';
import { stemmerFor, stemTokensOf } from '../text/stems.ts';
import { type Counted, NumberLists, Tally, Texts } from './packed.ts';
import { NO_WORD, PieceTable } from './pieces.ts';

/** What a word can be found by, beside its terms. */
interface Forms<List> {
  /** Each way to type it or a part of it. */
  spellings: List;
  /** The spellings that are not among its terms. */
  variants: List;
  /** The spellings that a typo may be mended to. */
  mendable: List;
  /** As tokens. */
  stems: List;
  stemmers: List;
}
type FormKind = keyof Forms<unknown>;

const SHORTEST_MENDABLE = 3;
/** Words in all languages together, at some 400 bytes each. Then all are forgotten. */
const MOST_KNOWN = 100_000;
const FORMS_A_WORD = 3;
/** A page of nothing but new compounds has dozens of forms for each, and would take all memory. The rest get none. */
const MOST_FORMS = 1_000_000;
/** Reading one takes some 200 bytes for each of its characters. */
const LONGEST_PIECE = 1_000_000;
const lexicons = new Map<string, Lexicon>();
let knownCount = 0;

/** Keep it for one page only, so that it can be forgotten. */
export function lexiconOf(language = ''): Lexicon {
  const lexicon = lexicons.get(language) ?? new Lexicon(language);
  lexicons.set(language, lexicon);
  return lexicon;
}

function noteKnown(words: number): void {
  knownCount += words;
  if (knownCount <= MOST_KNOWN) return;
  lexicons.clear();
  knownCount = 0;
}

/**
 * All that search makes of the words of one language. Most of any text is a few thousand words, so each is worked out
 * once, and is a number from then on. A word here is one of the pieces of pieces.ts.
 */
export class Lexicon {
  /** By form. Each is after a space. */
  readonly forms = new Texts();
  /** By word. Each term is after a space. */
  readonly terms = new Texts();
  readonly outlines = new Texts();
  readonly #formsByWord: Forms<NumberLists> = {
    spellings: new NumberLists(),
    variants: new NumberLists(),
    mendable: new NumberLists(),
    stems: new NumberLists(),
    stemmers: new NumberLists(),
  };
  readonly #formNumbers = new Map<string, number>();
  readonly #pieces = new PieceTable((piece) => this.#learn(piece));
  readonly #tally = new Tally();
  readonly #language: string;
  readonly #mostForms: number;

  constructor(language: string, mostForms = MOST_FORMS) {
    this.#language = language;
    this.#mostForms = mostForms;
    // An empty one takes about as much room as so many words.
    noteKnown(20);
  }

  /** The words of a text, and where each starts. */
  read(text: string): { words: number[]; starts: number[] } {
    return this.#pieces.read(text);
  }

  count(words: number[]): Counted {
    for (const word of words) this.#tally.add(word, 1);
    return this.#tally.take();
  }

  /** Each once, with how many of the words have it. */
  countForms(words: Counted, kind: FormKind): Counted {
    const lists = this.#formsByWord[kind];
    for (let index = 0; index < words.items.length; index++)
      lists.addTo(this.#tally, words.items[index] as number, words.counts[index] as number);
    return this.#tally.take();
  }

  /** Each once, after a space. */
  formsOf(words: Counted, kind: FormKind): string {
    return this.forms.join(this.countForms(words, kind).items);
  }

  wordsIn(text: string): Counted {
    return this.count(this.read(text).words);
  }

  termsIn(text: string): string {
    return this.terms.join(this.read(text).words);
  }

  #learn(piece: string): number {
    noteKnown(Math.ceil(piece.length / LONGEST_WORD));
    const parts = partsOf(piece.slice(0, LONGEST_PIECE));
    if (parts.length === 0) return NO_WORD;
    let terms = '';
    let outline = '';
    for (const part of parts) {
      terms += part.tie === 'hump' ? part.term : ` ${part.term}`;
      outline += outlineOf(part);
    }
    const own = new Set(terms.split(' '));
    const spellings = new Set<number>();
    const variants = new Set<number>();
    const mendable = new Set<number>();
    const stems = new Set<number>();
    const stemmers = new Set<number>();
    const formCount = this.#formNumbers.size;
    for (const stretch of stretchesOf(parts)) {
      if (this.#formNumbers.size >= this.#mostForms) break;
      const ways = spellingsOf(stretch);
      const first = ways[0] as string;
      if (first.length > LONGEST_WORD || spellings.has(this.#numberOf(ways.at(-1) as string))) continue;
      for (const way of ways) {
        const form = this.#numberOf(way);
        spellings.add(form);
        if (!own.has(way)) variants.add(form);
        if (way.length >= SHORTEST_MENDABLE && /\D/.test(way)) mendable.add(form);
      }
      const stemmer = stemmerFor(first, this.#language);
      stemmers.add(this.#numberOf(stemmer));
      for (const stem of stemTokensOf(stretch, stemmer)) stems.add(this.#numberOf(stem));
    }
    noteKnown(Math.max(0, (this.#formNumbers.size - formCount) / FORMS_A_WORD - 1));
    const lists = this.#formsByWord;
    lists.spellings.push(spellings);
    lists.variants.push(variants);
    lists.mendable.push(mendable);
    lists.stems.push(stems);
    lists.stemmers.push(stemmers);
    this.outlines.push(outline);
    return this.terms.push(terms);
  }

  #numberOf(form: string): number {
    let number = this.#formNumbers.get(form);
    if (number === undefined) {
      number = this.forms.push(` ${form}`);
      this.#formNumbers.set(form, number);
    }
    return number;
  }
}

/** The terms or forms of a text that has each after a space. */
export const listed = (spaced: string): string[] => spaced.split(' ').slice(1);
