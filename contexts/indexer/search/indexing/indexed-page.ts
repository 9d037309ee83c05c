import { withoutIndexName } from '../../../sites/basics/page-url.ts';
import { surroundingsOf } from '../../../sites/structure/main-content.ts';
import type { PageText } from '../../repository/repository.ts';
import { dateKeyOf, keysOf, timeOf } from '../field-filters.ts';
import { LONGEST_WORD } from '../text/parts.ts';
import {
  folderLabel,
  GAP,
  hashOf,
  headToken,
  kindLabel,
  languageLabel,
  linkTargetOf,
  linkToken,
  pageLabel,
  surroundingToken,
  titleToken,
  unquotableToken,
  variantToken,
  wholeTitleToken,
} from '../text/tokens.ts';
import { type Lexicon, lexiconOf, listed } from './lexicon.ts';
import type { Counted } from './packed.ts';
import { type Line, linesOf, Role, type SectionStart } from './page-lines.ts';
import { hasClosedWords, type Quotable, quotableOf, quotablePlaces } from './quotable.ts';

/** What ranking reads of a page. */
export interface Outlined {
  /**
   * For each line: a line feed, its role, `+` if it goes on from the one before, its place in the quotable text in base
   * 36, and its words.
   */
  outline: string;
  language?: string;
}

/** What a result is made from. The places of its sections are those in the quotable text. */
export interface Shown extends Quotable {
  title: string;
  date?: string;
  sections: SectionStart[];
}

/** All that an engine keeps of a page. */
export interface IndexedPage extends Outlined {
  /** With spaces between them. See text/tokens.ts. */
  tokens: string;
  /** Those that a typo may be mended to, each after a space. */
  words: string;
  /** The stemmers that its tokens have. */
  stemmers: string[];
  /** For filters. */
  keys: string[];
  /** The same for copies. */
  hash: string;
  time?: number;
  shown: Shown;
}

const HEAD_ROLES: Role[] = [Role.title, Role.heading, Role.term, Role.name];
/** Words further apart than this have little to do with each other, and a snippet is found in its line. */
const LONGEST_LINE = 800;

export function indexedPage(url: string, page: PageText, links: string[] = []): IndexedPage {
  const lexicon = lexiconOf(page.language);
  const { lines, sections, links: linkWords } = linesOf(page, links, url);
  const inQuotable = quotablePlaces(page);
  const { terms, outline, words } = readLines(lines, lexicon, inQuotable);
  const quotable = quotableOf(page);
  const { mendable, unquotable } = vocabularyOf(words, page, quotable, lexicon);
  const surroundings = surroundingsOf(page).map((range) => page.text.slice(...range));
  const tokens = [
    terms,
    marked(lexicon.termsIn(surroundings.join(' ')), surroundingToken),
    marked(lexicon.formsOf(words, 'variants'), variantToken),
    stemTokensOf(words, lexicon),
    marked(unquotable, unquotableToken),
    headTokensOf(lines, lexicon),
    ...Array.from(linkWords, ([url, texts]) =>
      marked(lexicon.formsOf(lexicon.wordsIn([...texts].join(' ')), 'stems'), (stem) => linkToken(targetOf(url), stem)),
    ),
    ...labelsOf(url, page),
  ];

  const { title, description, language, fields, modified, published } = page;
  const date = modified ?? published;
  const time = timeOf(date ?? '');
  return {
    tokens: tokens.join(' '),
    outline,
    language,
    words: mendable,
    stemmers: listed(lexicon.formsOf(words, 'stemmers')),
    keys: [...keysOf(fields), ...(time === undefined ? [] : [dateKeyOf(time)])],
    hash: hashOf(JSON.stringify([title, description, fields, quotable.text.length]) + quotable.text + terms),
    time,
    shown: {
      ...quotable,
      title,
      date,
      sections: sections.map(({ start, fragment, title }) => ({
        start: inQuotable(start),
        fragment,
        title: typeof title === 'object' ? [inQuotable(title[0]), inQuotable(title[1])] : title,
      })),
    },
  };
}

/** The same for each way in which a link may spell the page's URL. */
export function targetOf(url: string): string {
  return linkTargetOf(withoutIndexName(url));
}

function readLines(
  lines: Line[],
  lexicon: Lexicon,
  inQuotable: (place: number) => number,
): { terms: string; outline: string; words: Counted } {
  let [terms, outline] = ['', ''];
  const all: number[] = [];
  for (const { role, text, start, isRepeat } of lines) {
    const { words, starts } = lexicon.read(text);
    for (let first = 0, end = 1; first < words.length; first = end++) {
      const position = starts[first] as number;
      while (end < words.length && (starts[end] as number) - position <= LONGEST_LINE) end++;
      outline += `\n${role}${first > 0 ? '+' : ''}${inQuotable(start + position).toString(36)}`;
      outline += lexicon.outlines.join(words.slice(first, end));
    }
    if (isRepeat) continue;
    for (const word of words) all.push(word);
    terms += lexicon.terms.join(words) + (role === Role.description ? ` ${GAP}` : '');
  }
  return { terms, outline: `${outline}\n`, words: lexicon.count(all) };
}

/** Marks each of the tokens, which are after spaces. Every mark is a prefix. */
function marked(tokens: string, mark: (token: string) => string): string {
  return tokens.replaceAll(' ', ` ${mark('')}`);
}

/** A stem comes more often the more the page has it, so that the engine's own score means something. */
function stemTokensOf(words: Counted, lexicon: Lexicon): string {
  const { items, counts } = lexicon.countForms(words, 'stems');
  const stems: number[] = [];
  for (let index = 0; index < items.length; index++)
    for (let times = 0; times * times < (counts[index] as number); times++) stems.push(items[index] as number);
  return lexicon.forms.join(stems);
}

/** No typo is mended to a word that the page has only where it may not be quoted. */
function vocabularyOf(
  words: Counted,
  page: PageText,
  { description, text }: Quotable,
  lexicon: Lexicon,
): { mendable: string; unquotable: string } {
  if (!hasClosedWords(page)) return { mendable: lexicon.formsOf(words, 'mendable'), unquotable: '' };
  const { items } = lexicon.countForms(words, 'mendable');
  const quoted = new Set(lexicon.countForms(lexicon.wordsIn(`${page.title} ${description} ${text}`), 'mendable').items);
  return {
    mendable: lexicon.forms.join(items.filter((form) => quoted.has(form))),
    unquotable: lexicon.forms.join(items.filter((form) => !quoted.has(form))),
  };
}

function headTokensOf(lines: Line[], lexicon: Lexicon): string {
  const having = (roles: Role[]): string[] => lines.filter(({ role }) => roles.includes(role)).map(({ text }) => text);
  const formsIn = (texts: string[]): string => {
    const words = lexicon.wordsIn(texts.join(' '));
    return lexicon.formsOf(words, 'spellings') + lexicon.formsOf(words, 'stems');
  };
  const titles = having([Role.title]);
  const wholeTitles = new Set(titles.map((text) => lexicon.termsIn(text).replaceAll(' ', '')));
  return [
    marked(formsIn(having(HEAD_ROLES)), headToken),
    marked(formsIn(titles), titleToken),
    ...[...wholeTitles].filter((whole) => whole.length <= 2 * LONGEST_WORD).map(wholeTitleToken),
  ].join(' ');
}

function labelsOf(url: string, { language = '', kind }: PageText): string[] {
  const pathStart = url.indexOf('/', url.indexOf('//') + 2);
  const folders = Array.from(url.slice(pathStart).matchAll(/\//g), ({ index }) =>
    url.slice(pathStart, pathStart + index + 1),
  );
  const places = [...folders, ...folders.map((folder) => url.slice(0, pathStart) + folder)];
  const tags = Array.from(language.matchAll(/[^-]+/g), ({ 0: subtag, index }) =>
    language.slice(0, index + subtag.length),
  );
  return [pageLabel(url), ...places.map(folderLabel), ...tags.map(languageLabel), kindLabel(kind ?? 'html')];
}
