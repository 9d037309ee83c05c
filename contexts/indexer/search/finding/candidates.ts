import { isAmong, STOP_WORDS } from '../text/small-words.ts';
import { headToken, titleToken, wholeTitleToken } from '../text/tokens.ts';
import { all, any, type Engine, type Listed, type Listing, type Match, type Scope } from './engine.ts';
import type { Selection } from './selection.ts';
import { COUNTED_PAGES, type SoughtWord } from './sought-word.ts';

/** A page, with the other URLs that have its content. */
export interface Candidate {
  url: string;
  copies: string[];
  /** It has the question that was asked, word for word. */
  hasQuestion?: boolean;
}

export interface Candidates {
  total: number;
  /** Those that are worth reading, to be ranked. */
  leaders: Candidate[];
  /** At least up to the last that is wanted, in the engine's order. */
  rest: Candidate[];
}

/** If no more match, all are read. */
const ALL_READ = 60;
const BEST_READ = 25;
/** To score more matches than this takes an engine over 10 ms. Then titles and headings decide, if enough have the words. */
export const MANY_MATCHES = 10_000;
const ENOUGH_LEADERS = 10;
/** OpenSearch lists no more. */
export const MOST_LISTED = 10_200;
/** How many more are listed than are wanted, so that copies stand beside each other. */
const SPARE = 100;
/** If no more match, the copies among them are all counted. */
const LISTED_FOR_COPIES = 2000;

interface Request {
  /** How many pages match, copies included. */
  matches: number;
  /** How many results are needed, from the first on. */
  wanted: number;
  isByDate: boolean;
}

export async function candidatesFor(
  selection: Selection,
  request: Request,
  engine: Engine,
  scope: Scope,
): Promise<Candidates> {
  const { matches, wanted, isByDate } = request;
  if (matches === 0) return { total: 0, leaders: [], rest: [] };
  const list = async (named: Listed[], order: Listing['order']): Promise<Listed[]> =>
    listEnough(named, request, async (limit) =>
      (await engine.list([{ match: selection.match, order, limit }], scope)).flat(),
    );
  if (isByDate || selection.words.length === 0)
    return candidatesAmong({ leading: [], others: await list([], isByDate ? 'date' : 'any'), asking: [] }, matches);

  const { named, asking } = await promisingPages(selection, matches, engine, scope);
  const namedCount = groupCopies(named).size;
  if (matches > MANY_MATCHES && namedCount >= ENOUGH_LEADERS) {
    const others = namedCount >= wanted ? [] : await list(named, 'any');
    return candidatesAmong({ leading: named, others, asking }, matches);
  }
  const scored = await list(named, 'score');
  const read = matches <= ALL_READ ? ALL_READ : BEST_READ;
  return candidatesAmong(
    { leading: [...named, ...scored.slice(0, read)], others: scored.slice(read), asking },
    matches,
  );
}

/**
 * The engine's own score knows nothing of structure, and slights long pages. So each sign of a good page names a few.
 * Those that are `asking` have the query's question, and are among the `named`.
 */
async function promisingPages(
  selection: Selection,
  matches: number,
  engine: Engine,
  scope: Scope,
): Promise<{ named: Listed[]; asking: Listed[] }> {
  const { match, question } = selection;
  const listings = matches > ALL_READ ? listingsFor(selection, matches) : [];
  if (question) listings.push({ match: all([question, match]), order: 'any', limit: 10 });
  const lists = listings.length > 0 ? await engine.list(listings, scope) : [];
  return { named: lists.flat(), asking: (question && lists.at(-1)) || [] };
}

/** Copies count as one result, so it lists more until there are as many results as are wanted. */
async function listEnough(
  named: Listed[],
  { matches, wanted }: Request,
  list: (limit: number) => Promise<Listed[]>,
): Promise<Listed[]> {
  for (let limit = wanted + SPARE; ; limit = Math.min(Math.max(4 * limit, LISTED_FOR_COPIES), MOST_LISTED)) {
    const listed = await list(limit);
    const groups = groupCopies([...named, ...listed]);
    const needsMore = groups.size < wanted || (matches <= LISTED_FOR_COPIES && countCopies(groups) > 0);
    const hasMore = listed.length === limit && limit < Math.min(matches, MOST_LISTED);
    if (!needsMore || !hasMore) return listed;
  }
}

function candidatesAmong(pages: Record<'leading' | 'others' | 'asking', Listed[]>, matches: number): Candidates {
  const hashesOf = (some: Listed[]): Set<string> => new Set(some.map(({ hash }) => hash));
  const [leading, asking] = [hashesOf(pages.leading), hashesOf(pages.asking)];
  const groups = groupCopies([...pages.leading, ...pages.others]);
  const leaders: Candidate[] = [];
  const rest: Candidate[] = [];
  for (const [hash, candidate] of groups)
    (leading.has(hash) ? leaders : rest).push({ ...candidate, hasQuestion: asking.has(hash) });
  // Those that were not listed are taken to have the same share of copies.
  const total = Math.round((matches * groups.size) / (groups.size + countCopies(groups) || 1));
  return { total: Math.max(total, groups.size), leaders, rest };
}

function listingsFor({ match, words, isPartial }: Selection, matches: number): Listing[] {
  const telling = words.filter((word) => word.isExact || !isAmong(STOP_WORDS, word));
  // Marked tokens imply the words, unless those must stand as typed or some are left out.
  const isImplied =
    !isPartial && telling.length === words.length && words.every((word) => word.stems.length > 0 || word.isUnfinished);
  // To score, an engine counts the pages of each word, and so a common word makes even a short list slow.
  const order = words.some(({ pages }) => pages >= COUNTED_PAGES) ? 'any' : 'score';
  const among = (narrower: Match, limit: number): Listing => ({ match: all([narrower, match]), order, limit });
  const marked = (mark: (token: string) => string, limit: number): Listing => {
    const narrower = all((telling.length > 0 ? telling : words).map((word) => markedMatchOf(word, mark)));
    return isImplied
      ? { match: narrower, order: matches > MANY_MATCHES ? 'any' : 'score', limit }
      : among(narrower, limit);
  };
  const listings = [marked(titleToken, 12), marked(headToken, 20)];
  if (words.at(-1)?.isUnfinished) return listings;

  const terms = words.flatMap((word) => word.terms);
  listings.unshift({ ...among(wholeTitleToken(terms.join('')), 10), order: 'any' });
  if (matches > MANY_MATCHES || match === terms.join(' ')) return listings;
  return [...listings, among(terms.join(' '), 12), ...(words.length > 2 ? [among({ near: terms }, 12)] : [])];
}

function markedMatchOf({ stems, terms, spellings, isUnfinished }: SoughtWord, mark: (token: string) => string): Match {
  const tokens = [...stems, ...(isUnfinished ? spellings.map((spelling) => `${spelling}*`) : [])];
  return tokens.length > 0 ? any(tokens.map(mark)) : all(terms.map(mark));
}

/** The shortest URL stands for its copies. */
function groupCopies(pages: Listed[]): Map<string, Candidate> {
  const urls = new Map<string, Set<string>>();
  for (const { url, hash } of pages) urls.set(hash, (urls.get(hash) ?? new Set<string>()).add(url));
  const candidateOf = (same: Set<string>): Candidate => {
    const [url = '', ...copies] = [...same].sort((one, other) => one.length - other.length || (one < other ? -1 : 1));
    return { url, copies };
  };
  return new Map(Array.from(urls, ([hash, same]) => [hash, candidateOf(same)]));
}

function countCopies(groups: Map<string, Candidate>): number {
  return [...groups.values()].reduce((sum, { copies }) => sum + copies.length, 0);
}
