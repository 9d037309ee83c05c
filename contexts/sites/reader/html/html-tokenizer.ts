import { decodeHTML, decodeHTMLAttribute } from 'entities/decode';
import { html, Token, Tokenizer, TokenizerMode } from 'parse5';

const { TokenType } = Token;

// None of these matches a carriage return, a NUL or a name with capitals, which all need mending.
const SPACE = /[ \n\t\f]+/y;
/** It starts with no character reference that may stand for white space. */
const TEXT = /(?!&(?:#0*(?:9|1[023]|32)(?!\d)|#x0*(?:[9acd]|20)(?![\da-f])|Tab|NewLine))[^<\r\0]+/iy;
/** In double quotes. Whatever it matches, the markup round it means the same. */
export const PLAIN_VALUE = /[^"<\r\0]*/y;
const TAG = new RegExp(
  String.raw`</?[a-z][a-z\d-]*(?:[ \n\t]+[a-z][a-z\d:-]*="${PLAIN_VALUE.source}"){0,32}[ \n\t]*/?>`,
  'y',
);
const [BLANK, QUOTE, SLASH, LESS_THAN, GREATER_THAN] = [32, 34, 47, 60, 62];

/** Names that are the program's own constants compare faster than pieces of a page. */
const KNOWN_TAGS = new Map<string, { name: string; id: html.TAG_ID }>(
  Object.values(html.TAG_NAMES).map((name) => [name, { name, id: html.getTagID(name) }]),
);

/** An attribute that knows where its value stands in the source, and whether anybody has asked for that. */
export class PlainAttribute implements Token.Attribute {
  name: string;
  readonly start: number;
  readonly end: number;
  /** The page's source, until the value is read. */
  #text: string;
  isRead = false;

  constructor(name: string, source: string, start: number, end: number) {
    this.name = name;
    this.start = start;
    this.end = end;
    this.#text = source;
  }

  get value(): string {
    if (!this.isRead) {
      const written = this.#text.slice(this.start, this.end);
      this.#text = written.includes('&') ? decodeHTMLAttribute(written) : written;
      this.isRead = true;
    }
    return this.#text;
  }
}

/**
 * parse5's tokenizer goes by the character, and makes a token of each word and each space. This one takes plain tags
 * and runs of text whole, and leaves everything else to it. It reports no parse errors, and of source locations only
 * those of plain attributes' values.
 *
 * The tree is the same, except where the parser drops text, as in a `frameset`: it then drops the spaces in that text too.
 */
export class QuickTokenizer extends Tokenizer {
  #source = '';
  #attributes: PlainAttribute[] = [];

  /** Adds the attributes of plain tags to `attributes`, in order. */
  read(source: string, attributes: PlainAttribute[]): void {
    this.#source = source;
    this.#attributes = attributes;
    this.write(source, true);
  }

  protected override _stateData(codePoint: number): void {
    const { preprocessor } = this;
    const [source, start] = [this.#source, preprocessor.offset];
    let position = start;
    // It differs at a surrogate pair and at a carriage return. The state changes as after `<script>`.
    if (start < source.length && source.charCodeAt(start) === codePoint) {
      while (position < source.length && this.state === TokenizerMode.DATA) {
        const end = source.charCodeAt(position) === LESS_THAN ? this.#takeTag(position) : this.#takeText(position);
        if (end === position) break;
        position = end;
      }
    }
    if (position > start) preprocessor.pos += position - start - 1;
    else super._stateData(codePoint);
  }

  /** Emits the tag at `start` if it is plain, and returns where the next token begins. */
  #takeTag(start: number): number {
    const source = this.#source;
    const end = endOf(TAG, source, start);
    if (end === start) return start;
    const isEnd = source.charCodeAt(start + 1) === SLASH;
    const nameStart = start + (isEnd ? 2 : 1);
    let nameEnd = nameStart + 1;
    while (isInName(source.charCodeAt(nameEnd))) nameEnd++;
    const name = source.slice(nameStart, nameEnd);
    const known = KNOWN_TAGS.get(name);
    const token: Token.TagToken = {
      type: isEnd ? TokenType.END_TAG : TokenType.START_TAG,
      tagName: known ? known.name : name,
      tagID: known ? known.id : html.TAG_ID.UNKNOWN,
      selfClosing: source.charCodeAt(end - 2) === SLASH,
      ackSelfClosing: false,
      attrs: this.#takeAttributes(nameEnd),
      location: null,
    };
    if (this.currentCharacterToken) this._emitCurrentCharacterToken(null);
    if (isEnd) this.handler.onEndTag(token);
    else {
      this.lastStartTagName = token.tagName;
      this.handler.onStartTag(token);
    }
    return end;
  }

  /** Of a tag that `TAG` has matched. The first of two with one name counts. */
  #takeAttributes(from: number): Token.Attribute[] {
    const source = this.#source;
    const attributes: Token.Attribute[] = [];
    for (let start = from; ; ) {
      while (source.charCodeAt(start) <= BLANK) start++;
      if (!isInName(source.charCodeAt(start))) return attributes;
      let quote = start + 2;
      while (source.charCodeAt(quote) !== QUOTE) quote++;
      const name = source.slice(start, quote - 1);
      const attribute = new PlainAttribute(name, source, quote + 1, source.indexOf('"', quote + 1));
      if (!attributes.some((other) => other.name === name)) attributes.push(attribute);
      this.#attributes.push(attribute);
      start = attribute.end + 1;
    }
  }

  /** White space before the first word stays a token of its own, since outside the body it does not count as text. */
  #takeText(start: number): number {
    const source = this.#source;
    const isSpace = source.charCodeAt(start) <= BLANK;
    const end = endOf(isSpace ? SPACE : TEXT, source, start);
    if (end === start) return start;
    const written = source.slice(start, end);
    const chars = !isSpace && written.includes('&') ? decodeHTML(written) : written;
    if (this.currentCharacterToken) this._emitCurrentCharacterToken(null);
    if (isSpace) this.handler.onWhitespaceCharacter({ type: TokenType.WHITESPACE_CHARACTER, chars, location: null });
    else this.handler.onCharacter({ type: TokenType.CHARACTER, chars, location: null });
    return end;
  }
}

export function endOf(pattern: RegExp, source: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(source) ? pattern.lastIndex : start;
}

function isInName(code: number): boolean {
  return code > BLANK && code !== SLASH && code !== GREATER_THAN;
}
