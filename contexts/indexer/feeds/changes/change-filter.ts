import { counted } from '../../../common/figures.ts';
import { QueryError } from '../../query-error.ts';
import type { ChangeKind, FeedEntry, Wording } from '../../repository/history.ts';
import { type FieldFilter, keysOf, parseFilters } from '../../search/field-filters.ts';
import { possibleWays, type SoughtWord } from '../../search/finding/sought-word.ts';
import { joinedPairsIn } from '../../search/finding/understanding.ts';
import { lexiconOf, listed } from '../../search/indexing/lexicon.ts';
import { type Clause, type Phrase, parseQuery } from '../../search/query.ts';
import { stemmerFor } from '../../search/text/stems.ts';
import { termsOf } from '../../search/text/words.ts';
import type { DiffPiece } from '../word-diff.ts';
import type { Comparison } from './comparison.ts';
import { remembered } from './shelf.ts';

/** Which changes an alert, a webhook or a reader of the feed wants, as typed. A change must meet all that is given. */
export interface ChangeFilter {
  /** A watched site, or a folder or a page of one. */
  site?: string;
  /** Any of these kinds. */
  change?: string[];
  /** Whether changes to a page's surroundings count. Default: unless something below is given. */
  minor?: boolean;
  /** The page has one of `appears` more often than before, or one of `vanishes` less often. */
  appears?: string[];
  vanishes?: string[];
  /** Together these are a search, which finds the page now and did not before. */
  search?: string;
  where?: string[];
  minWords?: number;
}

export const CHANGE_KINDS: readonly ChangeKind[] = ['added', 'modified', 'removed'];
export const MAX_PHRASES = 32;
export const MAX_PHRASE_LENGTH = 200;

const NO_QUERY = { clauses: [], excluded: [] };

type Condition = (comparison: Comparison) => boolean;

// Many filters are put to one comparison.
const [counterOf, stemsOf, wordsChangedIn] = [remembered(counterFor), remembered(stemsIn), remembered(sizeOf)];

/** A filter, ready to be put to changes. */
export class ChangeTest {
  readonly filter: ChangeFilter;
  readonly #conditions: Condition[] = [];
  readonly #sought = new Set<string>();

  /** Throws a `QueryError` that says what is wrong with the filter. */
  constructor(filter: ChangeFilter) {
    this.filter = filter;
    const { change = [], search, where = [], minWords } = filter;
    if (change.some((kind) => !CHANGE_KINDS.includes(kind as ChangeKind)))
      throw new QueryError(`A kind of change is one of: ${CHANGE_KINDS.join(', ')}.`);
    const [appears, vanishes] = [phrasesOf(filter.appears), phrasesOf(filter.vanishes)];
    const { clauses, excluded } = search === undefined ? NO_QUERY : parseQuery({ text: search, limit: 1 });
    const fields = parseFilters(where);
    for (const term of [...appears, ...vanishes, ...clauses.map(({ terms }) => terms)].flat()) this.#sought.add(term);

    if (fields.length + clauses.length > 0) {
      this.#conditions.push(({ before, after }) => {
        const isFound = (page: Wording): boolean => hasFields(page, fields) && hasWords(page, clauses, excluded);
        return isFound(after) && !isFound(before);
      });
    }
    if (appears.length + vanishes.length > 0) {
      this.#conditions.push(({ before, after }) => {
        const [countBefore, countAfter] = [counterOf(before), counterOf(after)];
        const gain = (phrase: Phrase): number => countAfter(phrase) - countBefore(phrase);
        return appears.some((phrase) => gain(phrase) > 0) || vanishes.some((phrase) => gain(phrase) < 0);
      });
    }
    if (minWords !== undefined) this.#conditions.push((comparison) => wordsChangedIn(comparison) >= minWords);
  }

  /** Whether `passes` must be asked too. */
  get readsWords(): boolean {
    return this.#conditions.length > 0;
  }

  /** All but the site, which the feed's reader sees to. */
  admits({ change, minor }: Pick<FeedEntry, 'change' | 'minor'>): boolean {
    const { change: kinds = [], minor: takesMinor = !this.readsWords } = this.filter;
    return (takesMinor || !minor) && (kinds.length === 0 || kinds.includes(change));
  }

  /** A removed page has no comparison. Its going is a large change, and nothing more is known of it. */
  passes(change: ChangeKind, comparison: Comparison | undefined): boolean {
    if (comparison) return this.#conditions.every((condition) => condition(comparison));
    const isBySizeAlone = this.filter.minWords !== undefined && this.#conditions.length === 1;
    return !this.readsWords || (change === 'removed' && isBySizeAlone);
  }

  /** Whether the text has a word that the filter looks for. */
  seeks(text: string): boolean {
    return this.#sought.size > 0 && termsOf(text).some((term) => this.#sought.has(term));
  }
}

/** For a listing. */
export function describeConditions(filter: ChangeFilter): string[] {
  const { change = [], minor, appears = [], vanishes = [], search, where = [], minWords } = filter;
  const words = [...appears.map((text) => `“${text}” appears`), ...vanishes.map((text) => `“${text}” vanishes`)];
  return [
    change.join(' or '),
    words.join(' or '),
    search === undefined ? '' : `a new result for ${search}`,
    where.length === 0 ? '' : `${where.join(' and ')} becomes true`,
    minWords === undefined ? '' : `at least ${counted(minWords, 'word')}`,
    minor === undefined ? '' : `${minor ? 'with' : 'without'} minor changes`,
  ].filter(Boolean);
}

function phrasesOf(texts: string[] = []): Phrase[] {
  if (texts.length > MAX_PHRASES)
    throw new QueryError(`There are ${texts.length} phrases. Give at most ${MAX_PHRASES}.`);
  return texts.map((text) => {
    if (text.length > MAX_PHRASE_LENGTH)
      throw new QueryError(`A phrase has ${text.length} characters. Use at most ${MAX_PHRASE_LENGTH}.`);
    const terms = termsOf(text);
    if (terms.length > 0) return terms;
    throw new QueryError(`${JSON.stringify(text)} has no letters or digits. Give a word or a phrase.`);
  });
}

/** Counts phrases by search's own idea of a word, so case, accents and punctuation make no difference. */
function counterFor({ title, description, text, language }: Wording): (phrase: Phrase) => number {
  const lexicon = lexiconOf(language);
  const all = [title, description, text].map((part) => `${lexicon.termsIn(part)} `).join('\n');
  return (phrase) => {
    const sought = ` ${phrase.join(' ')} `;
    let count = 0;
    // Matches that follow each other share a space.
    for (let at = all.indexOf(sought); at >= 0; at = all.indexOf(sought, at + sought.length - 1)) count++;
    return count;
  };
}

/** The index has only the present, so both sides are searched here. Words match as in search, and no typo is mended. */
function hasWords(page: Wording, clauses: Clause[], excluded: Clause[]): boolean {
  if (clauses.length === 0) return true;
  const count = counterOf(page);
  const waysOf = (clause: Clause): SoughtWord =>
    possibleWays(clause, [stemmerFor(clause.terms.join(''), page.language)]);
  // Stemming takes long, so it waits until a word is not found as it is typed.
  const hasForm = ({ stems }: SoughtWord): boolean => stems.some((stem) => stemsOf(page).has(stem));
  const pairs = joinedPairsIn(clauses);
  const has = (clause: Clause, index: number): boolean => {
    if (count(clause.terms) > 0) return true;
    const word = waysOf(clause);
    const joins = pairs.filter(({ place }) => index === place || index === place + 1);
    return (
      word.phrases.some((phrase) => count(phrase.split(' ')) > 0) ||
      [word, ...joins.map((pair) => waysOf(pair.clause))].some(hasForm)
    );
  };
  return clauses.every(has) && excluded.every(({ terms }) => count(terms) === 0);
}

function stemsIn({ title, description, text, language }: Wording): Set<string> {
  const lexicon = lexiconOf(language);
  return new Set(listed(lexicon.formsOf(lexicon.wordsIn(`${title} ${description} ${text}`), 'stems')));
}

function hasFields({ fields }: Wording, filters: FieldFilter[]): boolean {
  const keys = keysOf(fields);
  return filters.every(
    ({ ranges, isNegated = false }) =>
      isNegated !== ranges.some(([from, until]) => keys.some((key) => key >= from && key < until)),
  );
}

/** The words that were added or those that were removed, whichever are more. */
function sizeOf({ diff }: Comparison): number {
  const pieces = [...diff.title, ...diff.description, ...diff.text];
  const count = (wanted: DiffPiece['kind']): number =>
    pieces.reduce((sum, { kind, text }) => sum + (kind === wanted ? termsOf(text).length : 0), 0);
  return Math.max(count('added'), count('removed'));
}
