import { html, Token, Tokenizer, TokenizerMode } from 'parse5';

const { TokenType } = Token;

// None of these matches a character reference, a carriage return, a NUL or a name with capitals, which all need mending.
const SPACE = /[ \n\t\f]+/y;
const TEXT = /[^<&\r\0]+/y;
const TAG = /<\/?([a-z][a-z\d-]*)((?:[ \n\t]+[a-z][a-z\d:-]*="[^"&\r\0]*"){0,32})[ \n\t]*(\/?)>/y;

/**
 * parse5's tokenizer goes by the character, and makes a token of each word and each space. This one takes plain tags
 * and runs of text whole, and leaves everything else to it. It tracks no source locations and reports no parse errors.
 *
 * The tree is the same, except where the parser drops text, as in a `frameset`: it then drops the spaces in that text too.
 */
export class QuickTokenizer extends Tokenizer {
  protected override _stateData(codePoint: number): void {
    const { preprocessor } = this;
    const { html: source, pos: start } = preprocessor;
    let position = start;
    // It differs at a surrogate pair, at a carriage return and at the end.
    if (source.charCodeAt(start) === codePoint) {
      for (let end = this.#take(source, start); end > position; end = this.#take(source, end)) {
        position = end;
        // As after `<script>`.
        if (this.state !== TokenizerMode.DATA) break;
      }
    }
    if (position > start) preprocessor.pos = position - 1;
    else super._stateData(codePoint);
  }

  /** Emits the token at `start` if it is plain, and returns where the next begins. */
  #take(source: string, start: number): number {
    return source[start] === '<' ? this.#takeTag(source, start) : this.#takeText(source, start);
  }

  #takeTag(source: string, start: number): number {
    TAG.lastIndex = start;
    const match = TAG.exec(source);
    if (!match) return start;
    const tagName = match[1] as string;
    const isEnd = source[start + 1] === '/';
    const token: Token.TagToken = {
      type: isEnd ? TokenType.END_TAG : TokenType.START_TAG,
      tagName,
      tagID: html.getTagID(tagName),
      selfClosing: match[3] === '/',
      ackSelfClosing: false,
      attrs: attributesIn(match[2] as string),
      location: null,
    };
    this._emitCurrentCharacterToken(null);
    if (isEnd) this.handler.onEndTag(token);
    else {
      this.lastStartTagName = tagName;
      this.handler.onStartTag(token);
    }
    return start + match[0].length;
  }

  /** White space before the first word stays a token of its own, since outside the body it does not count as text. */
  #takeText(source: string, start: number): number {
    const spaceEnd = endOf(SPACE, source, start);
    const end = spaceEnd > start ? spaceEnd : endOf(TEXT, source, start);
    if (end === start) return start;
    const chars = source.slice(start, end);
    this._emitCurrentCharacterToken(null);
    if (spaceEnd === start) this.handler.onCharacter({ type: TokenType.CHARACTER, chars, location: null });
    else this.handler.onWhitespaceCharacter({ type: TokenType.WHITESPACE_CHARACTER, chars, location: null });
    return end;
  }
}

function endOf(pattern: RegExp, source: string, start: number): number {
  pattern.lastIndex = start;
  return pattern.test(source) ? pattern.lastIndex : start;
}

/** Of text that `TAG` has matched. The first of two with one name counts. */
function attributesIn(text: string): Token.Attribute[] {
  const attributes: Token.Attribute[] = [];
  for (let start = 0; start < text.length; ) {
    const equals = text.indexOf('=', start);
    const end = text.indexOf('"', equals + 2);
    const name = text.slice(start, equals).trimStart();
    if (!attributes.some((other) => other.name === name)) attributes.push({ name, value: text.slice(equals + 2, end) });
    start = end + 1;
  }
  return attributes;
}
