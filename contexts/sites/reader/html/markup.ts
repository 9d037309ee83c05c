import { defaultTreeAdapter as tree } from 'parse5';
import { Sign } from '../../structure/marks.ts';
import { attributeOf, type Element, textOf } from './html-tree.ts';

// What single elements mean for a page's text and structure.

const setOf = (names: string): Set<string> => new Set(names.split(/\s+/));

/** Ruby readings and MathML's annotations, which repeat the text in another form. */
export const GLOSSES = setOf('rt rp rtc annotation annotation-xml');
export const INVISIBLE = new Set(['script', 'style', 'template', ...GLOSSES]);
/** Blocks, cells and breaks. Anything else, custom elements too, is inline as it is in a browser. */
export const SEPARATORS = setOf(
  `address article aside blockquote body br caption center dd desc details dialog dir div dl dt fieldset figcaption
  figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol optgroup option p plaintext
  pre search section select summary table tbody td text textarea tfoot th thead title tr ul xmp`,
);
export const STYLE_SIGNS = new Map<string, string>([
  ...['code', 'kbd', 'samp', 'tt'].map((name) => [name, Sign.code] as const),
  ...['em', 'i'].map((name) => [name, Sign.emphasis] as const),
  ...['strong', 'b'].map((name) => [name, Sign.strong] as const),
  ['dfn', Sign.definition],
]);

const PLAIN_BLOCKS = setOf('h1 h2 h3 h4 h5 h6 ul li dl dt dd blockquote table caption tr');
const CODE_BLOCKS = setOf('pre listing xmp plaintext');
const HIDING_STYLE = /display\s*:\s*none|visibility\s*:\s*hidden/i;
const HIDING_CLASS = /(?:^|\s)(?:hidden|sr-only|visually-?hidden|screen-reader-text)(?:\s|$)/;
/** With the glyphs of icon fonts. */
const PERMALINK_SIGN = /^[\s\u200b]*(?:[¶§#🔗⚓◆\ue000-\uf8ff][\ufe0e\ufe0f]?\s*)?$/u;
const LANGUAGE_CLASS =
  /(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush:\s*|sourceCode\s+|code\s+)([\w+#.-]{1,30})/;
const NO_LANGUAGE = setOf('default none text plain plaintext notranslate');

/** A block's name in a mark. Undefined for what only separates paragraphs. */
export function blockNameOf(element: Element): string | undefined {
  const name = element.tagName;
  if (PLAIN_BLOCKS.has(name)) return name;
  if (name === 'menu' || name === 'dir') return 'ul';
  if (CODE_BLOCKS.has(name)) return ['pre', languageOf(element)].filter(Boolean).join(':');
  const numberIn = (attribute: string): string =>
    /^\s*(\d{1,9})\b/.exec(attributeOf(element, attribute) ?? '')?.[1] ?? '1';
  if (name === 'ol') return `ol:${numberIn('start')}`.replace(/:1$/, '');
  if (name !== 'td' && name !== 'th') return undefined;
  return element.attrs.length === 0
    ? name
    : `${name}:${numberIn('colspan')}:${numberIn('rowspan')}`.replace(/(:1)+$/, '');
}

/** Highlighters name it on the `code` inside, on the `pre`, or on a wrapper. */
function languageOf(pre: Element): string | undefined {
  const parentOf = ({ parentNode }: Element): Element[] =>
    parentNode && tree.isElementNode(parentNode) ? [parentNode] : [];
  const wrappers = parentOf(pre).flatMap((parent) => [parent, ...parentOf(parent)]);
  const code = pre.childNodes.filter(tree.isElementNode).filter(({ tagName }) => tagName === 'code');
  for (const element of [
    ...code,
    pre,
    ...wrappers.filter(({ tagName }) => tagName === 'div' || tagName === 'figure'),
  ]) {
    const declared = attributeOf(element, 'data-lang') ?? attributeOf(element, 'data-language') ?? '';
    const language = LANGUAGE_CLASS.exec(
      `${declared && `lang-${declared}`} ${attributeOf(element, 'class') ?? ''}`,
    )?.[1];
    if (language) return NO_LANGUAGE.has(language) ? undefined : language.toLowerCase();
  }
  return undefined;
}

/** As far as the element itself tells. */
export function isHidden({ attrs }: Element): boolean {
  return attrs.some(
    (each) =>
      each.name === 'hidden' ||
      (each.name === 'style' && HIDING_STYLE.test(each.value)) ||
      (each.name === 'class' && HIDING_CLASS.test(each.value)),
  );
}

/** A link to a place in its own page, which shows a sign or nothing. */
export function isPermalink(link: Element, href: string): boolean {
  const leadsHere =
    href.startsWith('#') ||
    (href.includes('#') && /anchor|permalink|headerlink/.test(attributeOf(link, 'class') ?? ''));
  return leadsHere && PERMALINK_SIGN.test(textOf(link));
}

export function idOf(element: Element): string | undefined {
  const id = attributeOf(element, 'id') ?? (element.tagName === 'a' ? attributeOf(element, 'name') : undefined);
  return id && isAnchor(id) ? id : undefined;
}

/** It must not be code, nor what XSLT's `generate-id` makes, which differs with each build. */
export function isAnchor(id: string): boolean {
  return /^[^\s<>]{1,200}$/.test(id) && !/\bid[mp]?\d{4,}$/.test(id);
}

/** A link to the previous or the next page. */
export function isStep(link: Element): boolean {
  return /\b(?:prev|previous|next)\b/i.test(attributeOf(link, 'rel') ?? '');
}
