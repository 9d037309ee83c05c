import type { Role } from './roles.ts';
import { hasWords, isHeading, isKind, markup, type Token } from './tokens.ts';

/** An element with a role, and the tokens that it has given. */
export interface Part {
  role: Role;
  from: number;
  to: number;
  parent?: Part;
}

// Nothing here weighs one part against another, or counts links: a new menu entry must not move the bounds.
// In doubt a part is main content, since a change in the surroundings is easily overlooked.

/** The most letters outside links. A menu has room for a label, and for the entry of the page itself. */
const LETTER_LIMITS: Partial<Record<Role, number>> = { steps: 30, menu: 120, sidebar: 120 };
const NOTICE_LETTERS = 400;
/** In one paragraph, outside links. */
const PROSE_LETTERS = 60;
const CONSENT = /cookie|consent|privacy|tracking|datenschutz/i;
const FRAMES = new Set<Role>(['header', 'footer', 'aside', 'sidebar']);
const SCOPES = new Set<Role>(['article', 'section', 'note']);

/** For each token, 1 if it is of the surroundings. */
export function findSurroundings(tokens: Token[], parts: Part[], title: string): Uint8Array {
  const mains = parts.filter((part) => part.role === 'main' && tokens.slice(part.from, part.to).some(hasWords));
  for (const tried of mains.length > 0 ? [mains, []] : [[]]) {
    const split = new Split(tokens, parts, tried, title);
    if (split.nextWords(0, 1) >= 0) return split.around;
  }
  return new Uint8Array(tokens.length);
}

/** What must come in pairs stays. */
export function withoutSurroundings(tokens: Token[], around: Uint8Array): Token[] {
  return tokens.map((token, index) => {
    if (!around[index] || isKind(token, 'noSnippet') || isKind(token, 'close')) return token;
    return isKind(token, 'open') ? markup('open', 'div') : ' ';
  });
}

class Split {
  readonly around: Uint8Array;
  readonly #tokens: Token[];
  readonly #hasMain: boolean;

  constructor(tokens: Token[], parts: Part[], mains: Part[], title: string) {
    this.#tokens = tokens;
    this.#hasMain = mains.length > 0;
    this.around = new Uint8Array(tokens.length).fill(this.#hasMain ? 1 : 0);
    const holders = new Set(mains.flatMap(lineOf));
    for (const part of holders) if (part.role === 'main' || part.role === 'article') this.#paint(part, 0);

    const others = parts.filter((part) => !holders.has(part));
    const apart = new Set(others.filter((part) => this.#isApart(part)));
    const isFree = (part: Part): boolean => !lineOf(part).some((each) => apart.has(each) || each.role === 'sidebar');
    if (!this.#hasMain) {
      for (const part of apart) this.#paint(part, 1);
      this.#paintFrames(
        others.filter((part) => FRAMES.has(part.role) && !lineOf(part).some(({ role }) => SCOPES.has(role))),
      );
      this.#paintLinksAbove(parts);
    }
    for (const part of others) if (part.role === 'note' && isFree(part)) this.#paint(part, 0);
    const subtitle = others.find(({ role }) => role === 'subtitle');
    const titles = others.filter(({ role }) => role === 'title');
    if (titles.length === 0 && subtitle?.parent?.role === 'header') titles.push(subtitle);
    if (titles.every(({ from }) => this.around[from])) this.#keepTitle(titles.filter(isFree), fold(title));
    for (const part of apart) this.#paint(part, 1);
  }

  /** The first token with words of the main content, from `start` on in this direction, or -1. */
  nextWords(start: number, step: 1 | -1): number {
    for (let index = start; index >= 0 && index < this.#tokens.length; index += step) {
      if (!this.around[index] && hasWords(this.#tokens[index])) return index;
    }
    return -1;
  }

  #paint({ from, to }: Pick<Part, 'from' | 'to'>, value: number): void {
    this.around.fill(value, from, to);
  }

  #isApart(part: Part): boolean {
    const { role } = part;
    if (role === 'apart') return true;
    const limit = LETTER_LIMITS[role];
    if (!limit && role !== 'consent' && role !== 'noscript') return false;
    const tokens = this.#tokensOf(part);
    if (role === 'noscript') return tokens.some(hasWords) && lettersIn(tokens) <= NOTICE_LETTERS;
    if (role === 'consent' && tokens.some((token) => isKind(token, 'open') && token.value === 'h1')) return false;
    return limit ? hasLink(tokens) && lettersIn(tokens) <= limit : CONSENT.test(textIn(tokens));
  }

  /** The site's header, footer and sidebars lie round the content. Those in its midst, as of cards, belong to it. */
  #paintFrames(frames: Part[]): void {
    if (frames.length === 0) return;
    for (const part of frames) this.#paint(part, 1);
    const [first, last] = [this.#findCore(1), this.#findCore(-1)];
    const header = frames.find(({ role }) => role === 'header');
    const footer = frames.findLast(({ role }) => role === 'footer');
    const belowHeader = header ? this.nextWords(header.to, 1) : -1;
    const aboveFooter = footer ? this.nextWords(footer.from, -1) : -1;
    const lastWords = this.nextWords(this.#tokens.length - 1, -1);
    const isOwn = (part: Part): boolean => {
      const { role, from, to } = part;
      if (first < from && to <= last) return true;
      if (role === 'footer') return to <= aboveFooter;
      const isBelowContent = role === 'header' && [first, belowHeader].some((index) => index >= 0 && index < from);
      if (isBelowContent) return to <= lastWords || !hasLink(this.#tokensOf(part));
      if (role === 'sidebar' && !hasLink(this.#tokensOf(part))) return true;
      // It has all the prose, as when its end tag is missing.
      return first < 0 && lettersIn(this.#tokensOf(part)) > NOTICE_LETTERS;
    };
    const outer = new Set(frames.filter((part) => !isOwn(part)));
    for (const part of frames) this.#paint(part, lineOf(part).some((each) => outer.has(each)) ? 1 : 0);
  }

  /** A menu that has no name: the blocks of nothing but links above the `h1` with which the content starts. */
  #paintLinksAbove(parts: Part[]): void {
    if (!parts.some(({ role }) => role === 'title')) return;
    const end = (parts.find(({ role }) => role === 'title' || role === 'article') as Part).from;
    if (this.#findCore(1) < end) return;
    for (let [from, to] = [0, 0]; to <= end; to++) {
      if (to < end && !isBound(this.#tokens[to])) continue;
      const block = this.#tokens.slice(from, to);
      if (hasLink(block) && !/[\p{L}\p{N}]/u.test(unlinkedIn(block))) this.#paint({ from, to }, 1);
      from = to;
    }
  }

  /** The first or the last heading or prose that is main so far, or -1. */
  #findCore(step: 1 | -1): number {
    const tokens = this.#tokens;
    let [length, isInLink] = [0, false];
    for (let index = step > 0 ? 0 : tokens.length - 1; index >= 0 && index < tokens.length; index += step) {
      const token = tokens[index] as Token;
      if (this.around[index]) continue;
      if (typeof token === 'string') length += isInLink ? 0 : token.replace(/\P{L}+/gu, '').length;
      else if (token.kind === 'link' || token.kind === 'linkEnd') isInLink = (token.kind === 'link') === step > 0;
      else if (isBound(token)) length = 0;
      if (length >= PROSE_LETTERS || isHeading(token)) return index;
    }
    return -1;
  }

  /** Keeps a heading that names the page and not the site, with what follows it up to the first block with a link. */
  #keepTitle(candidates: Part[], title: string): void {
    const tokens = this.#tokens;
    const own = candidates.findLast((part) => {
      const heading = this.#tokensOf(part);
      return lettersIn(heading) > 0 && (!this.#hasMain || title.startsWith(fold(textIn(heading))));
    });
    if (!own) return;
    const next = tokens.findIndex((token, index) => !this.around[index] && isHeading(token));
    const end = tokens.findIndex((token, index) => index > next && isKind(token, 'close'));
    const below = next < 0 ? '' : fold(textIn(tokens.slice(next, end)));
    if (below && (title.startsWith(below) || title.endsWith(below))) return;
    const limit = lineOf(own).find(({ role }) => FRAMES.has(role))?.to ?? tokens.length;
    let to = own.to;
    for (let index = to; index < limit && this.around[index] && !isKind(tokens[index], 'link'); index++) {
      if (isKind(tokens[index], 'break') || isKind(tokens[index], 'close')) to = index + 1;
    }
    this.#paint({ from: own.from, to }, 0);
  }

  #tokensOf({ from, to }: Part): Token[] {
    return this.#tokens.slice(from, to);
  }
}

/** A part and those that hold it, from the inside out. */
function lineOf(part: Part): Part[] {
  const line: Part[] = [];
  for (let each: Part | undefined = part; each; each = each.parent) line.push(each);
  return line;
}

function hasLink(tokens: Token[]): boolean {
  return tokens.some((token) => isKind(token, 'link'));
}

function textIn(tokens: Token[]): string {
  return tokens.filter((token) => typeof token === 'string').join('');
}

function isBound(token?: Token): boolean {
  return isKind(token, 'break') || isKind(token, 'open') || isKind(token, 'close');
}

/** Outside links. */
function lettersIn(tokens: Token[]): number {
  return unlinkedIn(tokens).replace(/\P{L}+/gu, '').length;
}

function unlinkedIn(tokens: Token[]): string {
  let [text, isInLink] = ['', false];
  for (const token of tokens) {
    if (typeof token === 'string') text += isInLink ? '' : token;
    else if (token.kind === 'link' || token.kind === 'linkEnd') isInLink = token.kind === 'link';
  }
  return text;
}

function fold(text: string): string {
  return text.replace(/[^\p{L}\p{N}]+/gu, '').toLowerCase();
}
