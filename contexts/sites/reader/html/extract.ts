import { defaultTreeAdapter as tree } from 'parse5';
import { DIGEST_CONTENT_LIMIT, type PageContent, type SnippetRules } from '../../../../lib/services/site.ts';
import { cleanLink } from '../../basics/idle-parameters.ts';
import { resolveLink } from '../../basics/page-url.ts';
import { SiteError } from '../../basics/site-error.ts';
import { restrictionsIn, stricterOf } from '../../robots/robots-tags.ts';
import type { Labels } from '../../sources/page-source.ts';
import { MARK_LIMIT, withLinksListed } from '../../structure/marks.ts';
import type { PlainAttribute } from './html-tokenizer.ts';
import { attributeOf, childrenOf, type Element, type ParentNode, parseHtml, textOf } from './html-tree.ts';
import { MarkedText } from './marked-text.ts';
import { Outline } from './outline.ts';
import { PageWalk } from './page-walk.ts';
import type { PageView } from './rules.ts';
import type { Signs } from './signposts.ts';
import { type Stencil, stencilOf } from './stencil.ts';
import { findSurroundings, withoutSurroundings } from './surroundings.ts';
import type { Token } from './tokens.ts';
import { parseXhtml } from './xhtml-tree.ts';

export interface ExtractedPage {
  content: PageContent;
  /** The text with its ruby readings and annotations, as format 1 had it. Left out if it has none. */
  glossedText?: string;
  /** Where it leads, from the whole page: what one visitor ignores must not hide pages from another. */
  leadsTo: string[];
  /** The words of the page's links, by target. They are gathered only on request. */
  anchors(): Map<string, string>;
  signs: Signs;
  noindex: boolean;
  nofollow: boolean;
  unavailableAfter?: number;
  /** Server-side code has spilt into the text, so this is source and not what the public is served. */
  holdsSource: boolean;
  /** The page without any server-side code, of which not even a selector's matching may tell. */
  publicTree(): ParentNode;
  /** For all that has been taken from the page so far. Undefined if that may depend on any part of the source. */
  stencil(): Stencil | undefined;
}

/** PHP in an HTML file is a comment to the parser, but the public is never meant to see it. */
const SERVER_SIDE_CODE = /<\?(?:php\s|=).*?(?:\?>|$)/gis;
const XHTML_NAME = /^[^?]*\.xhtml(\?|$)/i;
const ANCHOR_LENGTH_LIMIT = 200;

export function extractPage(source: string, url: string, view: PageView, labels?: Labels): ExtractedPage {
  const attributes: PlainAttribute[] = [];
  const isXml = labels?.isXml || XHTML_NAME.test(url);
  const parse = isXml ? parseXhtml : parseHtml;
  const document = isXml ? parseXhtml(source) : parseHtml(source, attributes);
  let isReadWhole = isXml || view.keepHtml;
  const isDocument = labels !== undefined && 'kind' in labels && labels.kind !== undefined;
  const selected = new PageWalk(document, view, isDocument);
  const page = selected.hasContent ? selected : new PageWalk(document, { ...view, isContent: undefined }, isDocument);
  const dropCode = unlessCode(source);
  const withoutCode = (text: string): string => (text.includes('<?') ? text.replace(SERVER_SIDE_CODE, dropCode) : text);

  const declared = URL.parse(withoutCode(page.base ?? ''), url);
  const base = declared && !/^(data|javascript):/.test(declared.protocol) ? declared.href : url;
  // Many links differ only in their fragments.
  const resolved = new Map<string, string | undefined>();
  const resolve = (href: string): string | undefined => {
    const whole = withoutCode(href);
    const address = whole.slice(0, whole.indexOf('#') + 1 || undefined);
    if (!resolved.has(address)) {
      const link = resolveLink(address, base);
      resolved.set(address, link && cleanLink(link));
    }
    return resolved.get(address);
  };
  const links = new Map<string, string>();
  const spend = allowanceForLinks();
  for (const href of page.hrefs) {
    const link = spend(resolve(href));
    if (link) links.set(href, link);
  }

  const { noindex, nofollow, maxSnippet, unavailableAfter } = stricterOf(restrictionsIn(page.robotsRules), labels);
  const clean = (text: MarkedText): MarkedText =>
    view.patterns.reduce(
      (rest, each) => rest.replace(each, '').tidy(),
      text.replace(SERVER_SIDE_CODE, dropCode).tidy(),
    );
  const title = clean(new MarkedText(page.title ?? '')).text;
  const around = findSurroundings(page.tokens, page.parts, page.title ?? '');
  const spendAgain = allowanceForLinks();
  const readers = { clean, resolve: (href: string) => spendAgain(links.get(href)) };
  const body =
    page === selected
      ? new Outline(page.tokens, around, readers)
      : new Outline(withoutSurroundings(page.tokens, around), new Uint8Array(), readers);
  const snippetRules = snippetRulesOf(maxSnippet, body.hidden);
  const { links: shownLinks, structure } = withLinksListed(body.marks);
  const signs = page.signposts.signs(body.text, (href) => links.get(href) ?? spend(resolve(href)));
  return {
    content: {
      title,
      description: clean(new MarkedText(page.description ?? '')).text,
      text: body.text,
      links: shownLinks,
      ...(body.marks.length <= MARK_LIMIT && { structure }),
      ...page.facts.facts(around),
      ...(view.keepHtml && { html: source.replace(SERVER_SIDE_CODE, '') }),
      ...(snippetRules && { snippetRules }),
      ...(page !== selected && { isFallback: true }),
    },
    glossedText: page.glosses.size > 0 ? clean(new MarkedText(withGlosses(page))).text : undefined,
    leadsTo: [...new Set([...links.values(), ...signs.leadsTo])],
    signs,
    anchors: () => anchorsOf(page.linkElements, (href) => links.get(href)),
    noindex,
    nofollow,
    unavailableAfter,
    holdsSource: page.holdsSource,
    publicTree: () => {
      if (source.search(SERVER_SIDE_CODE) < 0) return document;
      isReadWhole = true;
      return parse(source.replace(SERVER_SIDE_CODE, ''));
    },
    stencil: () => (isReadWhole ? undefined : stencilOf(source, attributes)),
  };
}

function withGlosses({ tokens, glosses }: PageWalk): string {
  const wordsOf = (token: Token): string => {
    if (typeof token === 'string') return token;
    return ['open', 'close', 'break', 'newline'].includes(token.kind) ? ' ' : '';
  };
  return [...tokens, ''].map((token, index) => (glosses.get(index) ?? '') + wordsOf(token)).join('');
}

function anchorsOf(elements: Element[], resolve: (href: string) => string | undefined): Map<string, string> {
  const anchors = new Map<string, string>();
  for (const element of elements) {
    const link = resolve(attributeOf(element, 'href') as string);
    if (!link) continue;
    let anchor = anchors.get(link) ?? '';
    if (anchor.length >= ANCHOR_LENGTH_LIMIT) continue;
    // "Next" and a picture say little, but their titles may.
    const images = childrenOf(element).filter(tree.isElementNode);
    const labels = [element, ...images].flatMap((each) => [attributeOf(each, 'title'), attributeOf(each, 'alt')]);
    for (const words of [textOf(element), ...labels].map((text = '') => new MarkedText(text).tidy().text)) {
      if (!anchor.includes(words)) anchor = `${anchor} ${words}`.trim();
    }
    anchors.set(link, anchor.slice(0, ANCHOR_LENGTH_LIMIT));
  }
  return anchors;
}

export function contentTooLarge(): SiteError {
  return new SiteError(`its text and links come to more than ${DIGEST_CONTENT_LIMIT / 1e6} MB`);
}

/** A long base makes each short link long, so links are counted as they are made. */
function allowanceForLinks(): (link: string | undefined) => string | undefined {
  let length = 0;
  return (link) => {
    length += link?.length ?? 0;
    if (length > DIGEST_CONTENT_LIMIT) throw contentTooLarge();
    return link;
  };
}

/** In a title, a `textarea` or an attribute, the parser takes code for text. A page's own samples are escaped, and stay. */
function unlessCode(source: string): (code: string) => string {
  // White space and character references have been changed by now, so only the code's plain start is looked for.
  const packed = (text: string): string => text.replace(/\s+/g, '');
  let packedSource: string | undefined;
  return (code) => {
    packedSource ??= packed(source);
    return packedSource.includes(/^<\?[\w$=(),;]{0,40}/.exec(packed(code))?.[0] ?? '') ? '' : code;
  };
}

function snippetRulesOf(maxLength: number | undefined, stretches: [number, number][]): SnippetRules | undefined {
  const hidden = maxLength === 0 ? [] : stretches;
  if (maxLength === undefined && hidden.length === 0) return undefined;
  return { ...(maxLength !== undefined && { maxLength }), ...(hidden.length > 0 && { hidden }) };
}
