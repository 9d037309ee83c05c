import type { PageContent } from '../../../lib/services/site.ts';
import { BLOCK_DEPTH_LIMIT, type Mark, marksOf, Sign, type StructuredText, targetOf } from './marks.ts';

/** A stretch of a block that is alike throughout. All its strings are the page's own, so escape them. */
export interface Span {
  /** With the white space of code, and a line feed for each line break. For an image, its `alt`. */
  text: string;
  /** With its fragment. */
  link?: string;
  isImage?: true;
  isCode?: true;
  isEmphasis?: true;
  isStrong?: true;
  /** A term that the sentence defines. */
  isDefinition?: true;
}

export interface TextBlock {
  type: 'paragraph' | 'heading' | 'term' | 'code';
  /** Where it lies in the page's text. */
  start: number;
  end: number;
  spans: Span[];
  /** Of a heading, from 1 to 6. */
  level?: number;
  /** The id that leads to a heading or a term, without `#` and not escaped. */
  anchor?: string;
  /** Of code. */
  language?: string;
  /** Of a document. */
  page?: number;
}

/** A list has items, a table has a caption and rows of cells, and `definitions` has terms and their definitions. */
export interface Container {
  type: 'list' | 'item' | 'definitions' | 'definition' | 'quote' | 'table' | 'caption' | 'row' | 'cell';
  blocks: Block[];
  /** The first number of a numbered list. */
  first?: number;
  /** Of a cell: whether it is a `th`, and how many columns and rows it spans. */
  isHeader?: boolean;
  columns?: number;
  rows?: number;
}

export type Block = TextBlock | Container;

const CONTAINERS = new Map<string, Container['type']>([
  ['ul', 'list'],
  ['li', 'item'],
  ['dl', 'definitions'],
  ['dd', 'definition'],
  ['blockquote', 'quote'],
  ['table', 'table'],
  ['caption', 'caption'],
  ['tr', 'row'],
]);
/** A style is a sum of these. */
const [CODE, EMPHASIS, STRONG, DEFINITION, IMAGE] = [1, 2, 4, 8, 16];
const STYLES = new Map<string, number>([
  [Sign.code, CODE],
  [Sign.emphasis, EMPHASIS],
  [Sign.strong, STRONG],
  [Sign.definition, DEFINITION],
]);
/** HTML's own, for columns. */
const CELL_SPAN_LIMIT = 1000;

/** The main content as a tree. Content without structure is one paragraph. */
export function blocksOf(content: StructuredText & Pick<PageContent, 'links'>): Block[] {
  const builder = new BlockBuilder(content.text, content.links);
  for (const mark of marksOf(content)) builder.take(mark);
  return builder.finish();
}

/** The blocks that hold text, in reading order, from whatever depth. */
export function textBlocksIn(blocks: Block[]): TextBlock[] {
  const found: TextBlock[] = [];
  const visit = (block: Block): unknown => ('blocks' in block ? block.blocks.forEach(visit) : found.push(block));
  blocks.forEach(visit);
  return found;
}

class BlockBuilder {
  readonly #text: string;
  readonly #links: string[];
  readonly #blocks: Block[] = [];
  readonly #open: Container[] = [];
  #style = 0;
  #link?: string;
  /** That of the block's last span. */
  #lastStyle = 0;
  /** It joins the tree with its first span. */
  #block = textBlockNamed('p');
  #position = 0;
  /** The white space that is owed before the next span. */
  #gap = '';
  #page?: number;
  #isMain = true;

  constructor(text: string, links: string[]) {
    this.#text = text;
    this.#links = links;
  }

  take(mark: Mark): void {
    const { at, sign, value } = mark;
    this.#readTo(at);
    const style = STYLES.get(sign);
    if (style) this.#style ^= style;
    else if (sign === Sign.block) this.#start(value);
    else if (sign === Sign.link) this.#link = targetOf(mark, this.#links).join('');
    else if (sign === Sign.linkEnd) this.#link = undefined;
    else if (sign === Sign.white) this.#gap = value;
    else if (sign === Sign.anchor) this.#block.anchor = value;
    else if (sign === Sign.page) this.#page = wholeNumber(value, 1);
    else if (sign === Sign.image && this.#isMain) this.#addImage(value, at);
    else if (sign === Sign.surroundings) this.#isMain = !this.#isMain;
  }

  finish(): Block[] {
    this.#readTo(this.#text.length);
    return this.#blocks;
  }

  #readTo(end: number): void {
    const start = this.#position;
    if (end === start) return;
    this.#position = end;
    const text = this.#text.slice(start, end);
    const words = this.#isMain ? text.trim() : '';
    const offset = words ? text.length - text.trimStart().length : text.length;
    if (offset > 0 && this.#block.spans.length > 0) this.#gap ||= ' ';
    if (!words) return;
    this.#add(words, this.#style, start + offset, start + offset + words.length);
    if (offset + words.length < text.length) this.#gap = ' ';
  }

  #addImage(alt: string, at: number): void {
    this.#add(alt, this.#style | IMAGE, at, at);
    // The text has one space for both sides of an image.
    if (at === 0 || this.#text[at - 1] === ' ') this.#gap = ' ';
  }

  #add(text: string, style: number, start: number, end: number): void {
    const block = this.#block;
    if (block.spans.length === 0) {
      block.start = start;
      if (this.#page !== undefined) block.page = this.#page;
      this.#lastStyle = 0;
      (this.#open.at(-1)?.blocks ?? this.#blocks).push(block);
    }
    block.end = end;
    // White space has only what both its neighbours have, so that no link or emphasis starts or ends with it.
    const sharedLink = (block.spans.at(-1)?.link === this.#link && this.#link) || undefined;
    if (this.#gap) this.#append(this.#gap, style & this.#lastStyle & ~IMAGE, sharedLink);
    this.#gap = '';
    this.#append(text, style, this.#link);
  }

  #append(text: string, style: number, link: string | undefined): void {
    const { spans } = this.#block;
    const last = spans.at(-1);
    if (last && style === this.#lastStyle && !(style & IMAGE) && last.link === link) last.text += text;
    else spans.push(spanOf(text, style, link));
    this.#lastStyle = style;
  }

  #start(path: string): void {
    const [kept = '', ...names] = path.split(' ', BLOCK_DEPTH_LIMIT + 2);
    this.#open.splice(wholeNumber(kept, 0));
    for (const name of names) {
      const container = containerNamed(name);
      if (!container || this.#open.length >= BLOCK_DEPTH_LIMIT) continue;
      (this.#open.at(-1)?.blocks ?? this.#blocks).push(container);
      this.#open.push(container);
    }
    this.#block = textBlockNamed(names.at(-1) ?? 'p');
    this.#gap = '';
  }
}

function spanOf(text: string, style: number, link: string | undefined): Span {
  const span: Span = { text };
  if (link !== undefined) span.link = link;
  if (style & CODE) span.isCode = true;
  if (style & EMPHASIS) span.isEmphasis = true;
  if (style & STRONG) span.isStrong = true;
  if (style & DEFINITION) span.isDefinition = true;
  if (style & IMAGE) span.isImage = true;
  return span;
}

function containerNamed(nameAndValues: string): Container | undefined {
  const [name = '', ...values] = nameAndValues.split(':', 3);
  if (name === 'ol') return { type: 'list', first: wholeNumber(values[0], 1), blocks: [] };
  if (name === 'td' || name === 'th') {
    const [columns, rows] = [0, 1].map((index) => Math.min(wholeNumber(values[index], 1) || 1, CELL_SPAN_LIMIT));
    return { type: 'cell', isHeader: name === 'th', columns, rows, blocks: [] };
  }
  const type = CONTAINERS.get(name);
  return type && { type, blocks: [] };
}

function textBlockNamed(name: string): TextBlock {
  const block: TextBlock = { type: name === 'dt' ? 'term' : 'paragraph', start: 0, end: 0, spans: [] };
  if (/^h[1-6]$/.test(name)) return Object.assign(block, { type: 'heading', level: Number(name[1]) });
  const code = /^pre(?::([\w+#.-]+))?$/.exec(name);
  return code ? Object.assign(block, { type: 'code' }, code[1] && { language: code[1] }) : block;
}

function wholeNumber(digits: string | undefined, otherwise: number): number {
  return /^\d{1,9}$/.test(digits ?? '') ? Number(digits) : otherwise;
}
