/** A page's body as the walk leaves it: its text, and in between what the markup says of that. */
export type Token = string | Markup;

/** All kinds have one shape, which is what lets the compiler make quick work of a list of them. */
export interface Markup {
  kind:
    | 'break'
    | 'newline'
    /** The start of a block, with its name in a mark. */
    | 'open'
    | 'close'
    /** The start or the end of inline code, emphasis or the like, with its sign. */
    | 'style'
    /** With its `href`. */
    | 'link'
    | 'linkEnd'
    /** With its `alt`. */
    | 'image'
    /** With its number. */
    | 'page'
    /** The start or the end of `data-nosnippet`. */
    | 'noSnippet';
  value: string;
  /** Of a heading or a term. */
  anchor: string | undefined;
}

export function markup(kind: Markup['kind'], value = ''): Markup {
  return { kind, value, anchor: undefined };
}

export const BREAK: Token = markup('break');
export const NEWLINE: Token = markup('newline');
export const CLOSE: Token = markup('close');
export const LINK_END: Token = markup('linkEnd');
export const NO_SNIPPET: Token = markup('noSnippet');

/** Zero-width spaces and soft hyphens are not words. */
const VISIBLE = /[^\s\u00ad\u200b\u2060]/;

export function hasWords(token: Token | undefined): boolean {
  return typeof token === 'string' && VISIBLE.test(token);
}

export function isKind<Kind extends Markup['kind']>(
  token: Token | undefined,
  kind: Kind,
): token is Markup & { kind: Kind } {
  return typeof token === 'object' && token.kind === kind;
}

export function isHeading(token: Token | undefined): boolean {
  return isKind(token, 'open') && /^h\d$/.test(token.value);
}

export function isTextBlock(name: string): boolean {
  return /^(h\d|dt|pre)\b/.test(name);
}
