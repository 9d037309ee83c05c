import { defaultTreeAdapter as tree } from 'parse5';
import { DIGEST_CONTENT_LIMIT, type PageContent, type SnippetRules } from '../../../../lib/services/site.ts';
import { resolveLink } from '../../basics/page-url.ts';
import { SiteError } from '../../basics/site-error.ts';
import { restrictionsIn, stricterOf } from '../../robots/robots-tags.ts';
import type { Labels } from '../../sources/page-source.ts';
import { attributeOf, childrenOf, type Element, type ParentNode, parseHtml, textOf } from './html-tree.ts';
import { MarkedText } from './marked-text.ts';
import { PageWalk } from './page-walk.ts';
import type { PageView } from './rules.ts';
import { parseXhtml } from './xhtml-tree.ts';

interface ExtractedPage {
  content: PageContent;
  /** The links to follow, from the whole page: what one visitor ignores must not hide pages from another. */
  leadsTo: string[];
  /** The words of the page's links, by target. They are gathered only on request. */
  anchors(): Map<string, string>;
  noindex: boolean;
  unavailableAfter?: number;
  /** Server-side code has spilt into the text, so this is source and not what the public is served. */
  holdsSource: boolean;
}

/** PHP in an HTML file is a comment to the parser, but the public is never meant to see it. */
const SERVER_SIDE_CODE = /<\?(?:php\s|=).*?(?:\?>|$)/gis;
const XHTML_NAME = /^[^?]*\.xhtml(\?|$)/i;
const ANCHOR_LENGTH_LIMIT = 200;

export function extractPage(source: string, url: string, view: PageView, labels?: Labels): ExtractedPage {
  const document = labels?.isXml || XHTML_NAME.test(url) ? parseXhtml(source) : parseHtml(source);
  const selected = new PageWalk(document, view);
  const page = selected.hasContent ? selected : walkMain(document, view);
  const dropCode = unlessCode(source);
  const withoutCode = (text: string): string => text.replace(SERVER_SIDE_CODE, dropCode);

  const declared = URL.parse(withoutCode(page.base ?? ''), url);
  const base = declared && !/^(data|javascript):/.test(declared.protocol) ? declared.href : url;
  const everyLink = new Set<string>();
  const shownLinks = new Set<string>();
  let linksLength = 0;
  for (const [href, isShown] of page.hrefs) {
    const link = resolveLink(withoutCode(href), base);
    if (!link) continue;
    // A long base makes each short link long.
    linksLength += link.length;
    if (linksLength > DIGEST_CONTENT_LIMIT) throw contentTooLarge();
    everyLink.add(link);
    if (isShown) shownLinks.add(link);
  }

  const { noindex, nofollow, maxSnippet, unavailableAfter } = stricterOf(restrictionsIn(page.robotsRules), labels);
  const clean = (text: MarkedText): MarkedText =>
    view.patterns.reduce(
      (rest, each) => rest.replace(each, '').tidy(),
      text.replace(SERVER_SIDE_CODE, dropCode).tidy(),
    );
  const body = clean(MarkedText.join(page.text, page.noSnippetBounds));
  const snippetRules = snippetRulesOf(maxSnippet, body);
  return {
    content: {
      title: clean(new MarkedText(page.title ?? '')).text,
      description: clean(new MarkedText(page.description ?? '')).text,
      text: body.text,
      links: [...shownLinks].sort(),
      ...(view.keepHtml && { html: source.replace(SERVER_SIDE_CODE, '') }),
      ...(snippetRules && { snippetRules }),
      ...(page !== selected && { isFallback: true }),
    },
    leadsTo: nofollow ? [] : [...everyLink],
    anchors: () => anchorsOf(page.linkElements, (href) => resolveLink(href, base)),
    noindex,
    unavailableAfter,
    holdsSource: page.holdsSource,
  };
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

function isMain(element: Element): boolean {
  const isNamedSo = element.tagName === 'main' || attributeOf(element, 'role')?.trim().toLowerCase() === 'main';
  return isNamedSo && attributeOf(element, 'hidden') === undefined;
}

/** For a page on which the content selector matches nothing: its `main`, or all of it if that has no text. */
function walkMain(document: ParentNode, view: PageView): PageWalk {
  const main = new PageWalk(document, { ...view, isContent: isMain });
  return main.text.some((piece) => piece.trim()) ? main : new PageWalk(document, { ...view, isContent: undefined });
}

/** In a title, a `textarea` or an attribute, the parser takes code for text. A page's own samples are escaped, and stay. */
function unlessCode(source: string): (code: string) => string {
  // The parser has changed line ends and character references.
  return (code) => (source.includes(code.replace(/[\n&].*/s, '')) ? '' : code);
}

function snippetRulesOf(maxLength: number | undefined, text: MarkedText): SnippetRules | undefined {
  const hidden = maxLength === 0 ? [] : text.stretches();
  if (maxLength === undefined && hidden.length === 0) return undefined;
  return { ...(maxLength !== undefined && { maxLength }), ...(hidden.length > 0 && { hidden }) };
}
