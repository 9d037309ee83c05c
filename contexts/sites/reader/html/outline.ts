import { BLOCK_DEPTH_LIMIT, MARK_LIMIT, type Mark, Sign, splitFragment } from '../../structure/marks.ts';
import { foldSpace, MarkedText } from './marked-text.ts';
import { isAnchor } from './markup.ts';
import { isTextBlock, type Markup, type Token } from './tokens.ts';

export interface Readers {
  /** The link that an `href` stands for, if any. */
  resolve(href: string): string | undefined;
  clean(text: MarkedText): MarkedText;
}

/** A longer run of code, such as a log, would take too many marks, and is kept without its lines. */
const CODE_LENGTH_LIMIT = 2_000_000;
const ALT_LENGTH_LIMIT = 1000;
/** In code: all white space but single spaces between words. */
const CODE_SPACE = /([^\S\ufeff]{2,}|[^\S \ufeff]|^ | $)/;

/** Turns tokens into a page's text and its marks. Of the surroundings it marks only the bounds and the links. */
export class Outline {
  readonly text: string;
  /** Their links are written in full. */
  readonly marks: Mark[] = [];
  /** The text under `data-nosnippet`. */
  readonly hidden: [start: number, end: number][];
  readonly #readers: Readers;
  #raw = '';
  #endsInSpace = true;
  readonly #noSnippetBounds: number[] = [];
  readonly #open: Markup[] = [];
  /** How many of the open blocks the marks have told of. */
  #told = 0;
  /** Where in `#open` the heading, term or code is. Blocks within that are only text. */
  #textBlock = -1;
  #isInCode = false;
  #isBlockDue = false;
  #white = '';
  #isAround = false;
  /** Marks that wait for something to apply to. */
  #due: Omit<Mark, 'at'>[] = [];
  /** The signs of the styles that marks have turned on. */
  #styles = '';
  #isInLink = false;
  /** That of the link's mark that is due, without its fragment. */
  #link = '';
  /** The links that have a mark, in the main content and in the surroundings. */
  readonly #marked = [new Set<string>(), new Set<string>()] as const;

  constructor(tokens: Token[], around: Uint8Array, readers: Readers) {
    this.#readers = readers;
    tokens.forEach((token, index) => {
      if (typeof token === 'string') this.#takeText(token, around[index] === 1);
      else this.#take(token, around[index] === 1);
    });
    const places = this.marks.map(({ at }) => at);
    const body = readers.clean(new MarkedText(this.#raw, this.#noSnippetBounds, places).asFolded());
    this.marks.forEach((mark, index) => {
      mark.at = places[index] as number;
    });
    this.text = body.text;
    this.hidden = body.stretches();
  }

  /** Text is tidied piece by piece, since moving the marks afterwards is slow. */
  #takeText(text: string, isAround: boolean): void {
    const keepsWhite =
      this.#isInCode && !isAround && text.length < CODE_LENGTH_LIMIT && this.marks.length < MARK_LIMIT / 2;
    if (keepsWhite) this.#takeCode(text);
    else this.#takeWords(foldSpace(text), isAround);
  }

  #takeCode(text: string): void {
    const pieces = CODE_SPACE.test(text) ? text.split(CODE_SPACE) : [text];
    for (let index = 0; index < pieces.length; index += 2) {
      this.#takeWords(foldSpace(pieces[index] as string), false);
      const white = pieces[index + 1];
      if (!white) return;
      this.#white += white === ' ' ? white : white.replace(/[^\n\t]/g, ' ');
      this.#space();
    }
  }

  /** Marks stand next to the words, wherever the markup has its spaces. */
  #takeWords(text: string, isAround: boolean): void {
    if (!text) return;
    const isSpaced = text[0] === ' ';
    if (isSpaced) this.#space();
    const words = isSpaced ? text.slice(1) : text;
    if (!words) return;
    this.#beforeWords(isAround);
    this.#raw += words;
    this.#endsInSpace = text[text.length - 1] === ' ';
  }

  #space(): void {
    if (!this.#endsInSpace) this.#raw += ' ';
    this.#endsInSpace = true;
  }

  #take(token: Markup, isAround: boolean): void {
    const { kind, value } = token;
    if (kind === 'open') this.#openBlock(token);
    else if (kind === 'close') this.#closeBlock(isAround);
    else if (kind === 'break') this.#break();
    else if (kind === 'link') this.#startLink(value, isAround);
    else if (kind === 'linkEnd') this.#endLink(isAround);
    else if (kind === 'noSnippet') this.#noSnippetBounds.push(this.#raw.length);
    else if (kind === 'page') this.#mark(Sign.page, value.replace(/\D/g, ''));
    else if (kind === 'newline') {
      this.#space();
      if (!isAround) this.#white = this.#isInCode ? `${this.#white}\n` : '\n';
    } else if (isAround) return;
    else if (kind === 'image') this.#takeImage(value);
    else if (!this.#isInCode && !this.#cancel(value)) this.#turn(value);
  }

  #turn(sign: string): void {
    if (this.#styles.includes(sign)) {
      this.#styles = this.#styles.replace(sign, '');
      this.#mark(sign);
    } else this.#due.push({ sign, value: '' });
  }

  /** Takes back a mark that has found nothing to apply to, and says whether there was one. */
  #cancel(sign: string): boolean {
    const index = this.#due.findIndex((mark) => mark.sign === sign);
    if (index >= 0) this.#due.splice(index, 1);
    return index >= 0;
  }

  #takeImage(alt: string): void {
    const words = this.#readers
      .clean(new MarkedText(alt))
      .text.slice(0, ALT_LENGTH_LIMIT)
      .replace(/\p{Cs}$/u, '');
    // An `alt` would be a way round `data-nosnippet`.
    if (!words || this.#noSnippetBounds.length % 2 === 1) return;
    this.#beforeWords(false);
    this.#mark(Sign.image, words);
  }

  #startLink(href: string, isAround: boolean): void {
    this.#endLink(isAround);
    const link = this.#readers.resolve(href);
    if (!link) return;
    const fragment = isAround || href.includes('<?') ? '' : splitFragment(href.trim())[1];
    this.#link = link;
    this.#due.push({ sign: Sign.link, value: fragment && isAnchor(fragment.slice(1)) ? fragment : '' });
  }

  #endLink(isAround: boolean): void {
    if (this.#isInLink) this.#mark(Sign.linkEnd);
    this.#isInLink = false;
    const isWordless = this.#cancel(Sign.link);
    if (!isWordless || this.#marked[isAround ? 1 : 0].has(this.#link)) return;
    this.#cross(isAround);
    this.#markLink('');
    this.#mark(Sign.linkEnd);
  }

  #markLink(fragment: string): void {
    this.#marked[this.#isAround ? 1 : 0].add(this.#link);
    this.#mark(Sign.link, this.#link + fragment);
  }

  #openBlock(opening: Markup): void {
    this.#break();
    if (this.#textBlock < 0 && isTextBlock(opening.value)) {
      this.#textBlock = this.#open.length;
      this.#isInCode = opening.value.startsWith('pre');
      this.#white = '';
    }
    this.#open.push(opening);
  }

  #closeBlock(isAround: boolean): void {
    const depth = this.#open.length - 1;
    const { value: name } = this.#open[depth] as Markup;
    // An empty cell keeps its column.
    const isEmptyCell = this.#told <= depth && this.#textBlock < 0 && /^t[dh]\b/.test(name);
    if (isEmptyCell && !isAround) this.#markBlock();
    this.#open.pop();
    this.#told = Math.min(this.#told, depth);
    if (this.#textBlock === depth) [this.#textBlock, this.#isInCode] = [-1, false];
    this.#break();
  }

  #break(): void {
    this.#space();
    if (this.#textBlock < 0) this.#isBlockDue = true;
    else if (this.#isInCode && !this.#white.includes('\n')) this.#white = '\n';
  }

  #beforeWords(isAround: boolean): void {
    this.#cross(isAround);
    if (!isAround) {
      // Code keeps the indentation of its first line.
      if (this.#isBlockDue) this.#white = this.#isInCode ? this.#white.replace(/^.*\n/s, '') : '';
      if (this.#white && (this.#white !== ' ' || this.#isBlockDue))
        this.#due.unshift({ sign: Sign.white, value: this.#white });
      if (this.#isBlockDue) this.#markBlock();
      this.#white = '';
    }
    if (this.#due.length === 0) return;
    for (const { sign, value } of this.#due) {
      if (sign === Sign.link) {
        this.#markLink(value);
        this.#isInLink = true;
      } else {
        if (sign !== Sign.white) this.#styles += sign;
        this.#mark(sign, value);
      }
    }
    this.#due = [];
  }

  #cross(isAround: boolean): void {
    if (isAround !== this.#isAround) this.#mark(Sign.surroundings);
    this.#isAround = isAround;
  }

  #markBlock(): void {
    const textBlock = this.#textBlock < 0 ? undefined : this.#open[this.#textBlock];
    const depth = Math.min(textBlock ? this.#textBlock : this.#open.length, BLOCK_DEPTH_LIMIT);
    const kept = Math.min(this.#told, depth);
    let path = kept > 0 ? String(kept) : '';
    for (let index = kept; index < depth; index++) path += ` ${(this.#open[index] as Markup).value}`;
    this.#mark(Sign.block, textBlock ? `${path} ${textBlock.value}` : path);
    if (textBlock?.anchor) this.#mark(Sign.anchor, textBlock.anchor);
    this.#told = this.#open.length;
    this.#isBlockDue = false;
  }

  #mark(sign: string, value = ''): void {
    this.marks.push({ at: this.#raw.length, sign, value });
  }
}
