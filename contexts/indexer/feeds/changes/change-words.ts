import { describeFields } from '../../../common/field-words.ts';
import { type Block, blocksOf, type TextBlock, textBlocksIn } from '../../../sites/structure/blocks.ts';
import type { ChangeKind, FeedEntry, History, Wording } from '../../repository/history.ts';
import { type AbridgedDiff, abridgeDiff, beginningOf, type Passage } from '../passages.ts';
import type { DiffPiece } from '../word-diff.ts';
import { type ChangeFilter, ChangeTest } from './change-filter.ts';
import type { Comparison } from './comparison.ts';
import { comparisonFor } from './selection.ts';
import { remembered } from './shelf.ts';

/** What a change did, for somebody who has not got the page. All of it is the page's own text, so escape it. */
export interface ChangeWords {
  title?: string;
  /** Where the first change that is shown lies, if a link can lead there. */
  section?: { url: string; title: string };
  /** How an added page begins. */
  excerpt?: string;
  /** Of a modified page. */
  diff?: AbridgedDiff;
}

const TITLE_LENGTH = 200;
const EXCERPT_LENGTH = 300;
/** On either side of a change. Most sentences are shorter. */
const CONTEXT = 200;
export const DIFF_LENGTH = 2000;

/** A block of text, without its spans. */
type Place = Omit<TextBlock, 'spans'>;

/** What is the same whichever filter the words are for. */
const layoutOf = remembered(({ page, diff }: Comparison): { text: DiffPiece[]; places: Place[] } => {
  if (!page) return { text: diff.text, places: [] };
  const blocks = blocksOf(page);
  const places = textBlocksIn(blocks).map(({ spans, ...place }) => place);
  return { text: withLineFeeds(diff.text, page, blocks), places };
});

/** Nothing if the page has left the index since, or the change is past the retention. */
export async function wordsOfEntry(
  history: History,
  entry: FeedEntry,
  filter: ChangeFilter,
  { obeysSnippetRules = false } = {},
): Promise<ChangeWords> {
  const comparison = await comparisonFor(history, entry, filter);
  if (!comparison) return {};
  const words = wordsOf(entry, comparison, new ChangeTest(filter), DIFF_LENGTH);
  return obeysSnippetRules && !comparison.isQuotable ? { title: words.title, section: words.section } : words;
}

export function wordsOf(
  { url, change }: { url: string; change: ChangeKind },
  comparison: Comparison,
  test: ChangeTest,
  limit: number,
): ChangeWords {
  const { after, page } = comparison;
  const title = beginningOf(after.title, TITLE_LENGTH);
  if (change === 'added') {
    const opening = [describeFields(after.fields), after.text].filter(Boolean).join(' · ');
    return { title, excerpt: beginningOf(opening, EXCERPT_LENGTH) };
  }
  const { text, places } = layoutOf(comparison);
  const first = text.findIndex(isChange);
  const sought = text.findIndex((piece) => isChange(piece) && test.seeks(piece.text));
  const abridged = (from: number): AbridgedDiff =>
    abridgeDiff({ ...comparison.diff, text: text.slice(from) }, { context: CONTEXT, limit, bySentence: true });
  // Among more changes than fit, those that the filter looks for must not be the ones that are left out.
  const lead = text.findLastIndex((piece, index) => index < sought && !isChange(piece));
  const whole = abridged(0);
  const diff = whole.isCut && lead > first ? { ...abridged(lead), isCut: true } : whole;
  const section = page && first >= 0 ? sectionAt(url, page, places, text, Math.max(first, sought)) : undefined;
  return { title, section, diff };
}

/** The excerpt or the diff, to be read from top to bottom. Links are left out where words have changed. */
export function passagesIn({ excerpt, diff }: ChangeWords): Passage[] {
  if (excerpt) return [[{ kind: 'same', text: excerpt }]];
  const parts = diff?.parts.filter(({ name }, index) => name !== 'Links' || index === 0) ?? [];
  return parts.flatMap(({ name, passages }) =>
    passages.map((passage): Passage => {
      const label = { Title: 'Title: ', Description: 'Description: ', Links: 'Link: ', Fields: '', Text: '' }[name];
      return label ? [{ kind: 'same', text: label }, ...passage] : passage;
    }),
  );
}

function isChange({ kind }: DiffPiece): boolean {
  return kind !== 'same';
}

/** Places are counted without white space, in which the main text and the page's blocks differ. */
function sizeOf(text: string): number {
  return text.replace(/\s+/g, '').length;
}

/** With a line feed for the space after each block that has stayed. A table's row is one line, or a cell would stand alone. */
function withLineFeeds(pieces: DiffPiece[], page: Wording, blocks: Block[]): DiffPiece[] {
  const linesIn = (some: Block[]): TextBlock[][] =>
    some.flatMap((block) =>
      'blocks' in block && block.type !== 'row' ? linesIn(block.blocks) : [textBlocksIn([block])],
    );
  const ends = new Set<number>();
  let place = 0;
  for (const line of linesIn(blocks)) {
    for (const { start, end } of line) place += sizeOf(page.text.slice(start, end));
    ends.add(place);
  }
  place = 0;
  return pieces.map(({ kind, text }) => {
    if (kind === 'added') place += sizeOf(text);
    if (kind !== 'same') return { kind, text };
    const lined = text.replace(/(\S+)|\s+/g, (run, word = '') => {
      place += word.length;
      return !word && ends.has(place) ? '\n' : run;
    });
    return { kind, text: lined };
  });
}

function sectionAt(
  url: string,
  page: Wording,
  blocks: Place[],
  pieces: DiffPiece[],
  index: number,
): ChangeWords['section'] {
  let place = pieces.slice(0, index).reduce((sum, { kind, text }) => sum + (kind === 'removed' ? 0 : sizeOf(text)), 0);
  // Words that have gone with nothing in their stead belong to what came before them.
  if (pieces[index]?.kind === 'removed' && pieces[index + 1]?.kind !== 'added') place--;
  const headings: Place[] = [];
  for (const block of blocks) {
    if (block.type === 'heading') {
      while ((headings.at(-1)?.level ?? 0) >= (block.level ?? 1)) headings.pop();
      headings.push(block);
    }
    place -= sizeOf(page.text.slice(block.start, block.end));
    if (place >= 0) continue;
    if (block.page) return { url: `${url}#page=${block.page}`, title: `Page ${block.page}` };
    break;
  }
  const heading = headings.findLast(({ anchor }) => anchor);
  if (!heading?.anchor) return undefined;
  const link = new URL(url);
  link.hash = heading.anchor;
  return { url: link.href, title: beginningOf(page.text.slice(heading.start, heading.end), TITLE_LENGTH) };
}
