import { html, defaultTreeAdapter as tree } from 'parse5';
import { DIGEST_CONTENT_LIMIT, type PageContent } from '../../../lib/services/site.ts';
import { resolveLink } from '../page-url.ts';
import { SiteError } from '../site-error.ts';
import { attributeOf, childrenOf, type Element, type ParentNode, parseHtml, textOf } from './html-tree.ts';
import { PRODUCT_TOKEN } from './robots.ts';
import { restrictionsIn } from './robots-tags.ts';
import type { PageView } from './rules.ts';

interface ExtractedPage {
  content: PageContent;
  /** The links to follow, from the whole page: what one visitor ignores must not hide pages from another. */
  leadsTo: string[];
  /** The words of the page's links, by target. They are gathered only on request. */
  anchors(): Map<string, string>;
  noindex: boolean;
  /** Server-side code has spilt into the text, so this is source and not what the public is served. */
  holdsSource: boolean;
}

/** PHP in an HTML file is a comment to the parser, but the public is never meant to see it. */
const SERVER_SIDE_CODE = /<\?(?:php\s|=).*?(?:\?>|$)/gis;
const ANCHOR_LENGTH_LIMIT = 200;
const INVISIBLE = new Set(['script', 'style', 'template']);
/** The parser leaves the markup inside these as raw text. */
const FALLBACKS = new Set(['iframe', 'noembed', 'noframes']);
/** Blocks, cells and breaks. Anything else, custom elements too, is inline as it is in a browser. */
const SEPARATORS = new Set(
  `address article aside blockquote body br caption center dd desc details dialog dir div dl dt fieldset figcaption
  figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol optgroup option p plaintext
  pre search section select summary table tbody td text textarea tfoot th thead title tr ul xmp`.split(/\s+/),
);

export function extractPage(source: string, url: string, view: PageView): ExtractedPage {
  const page = new PageWalk(view);
  page.visitChildren(parseHtml(source), false);

  const declared = URL.parse(withoutCode(page.base ?? '', source), url);
  const base = declared && !/^(data|javascript):/.test(declared.protocol) ? declared.href : url;
  const everyLink = new Set<string>();
  const shownLinks = new Set<string>();
  let linksLength = 0;
  for (const [href, isShown] of page.hrefs) {
    const link = resolveLink(withoutCode(href, source), base);
    if (!link) continue;
    // A long base makes each short link long.
    linksLength += link.length;
    if (linksLength > DIGEST_CONTENT_LIMIT) throw contentTooLarge();
    everyLink.add(link);
    if (isShown) shownLinks.add(link);
  }

  const { noindex, nofollow } = restrictionsIn(page.robotsRules);
  const clean = (text = ''): string =>
    view.patterns.reduce((rest, each) => tidy(rest.replace(each, '')), tidy(withoutCode(text, source)));
  return {
    content: {
      title: clean(page.title),
      description: clean(page.description),
      text: clean(page.text.join('')),
      links: [...shownLinks].sort(),
      ...(view.keepHtml && { html: source.replace(SERVER_SIDE_CODE, '') }),
    },
    leadsTo: nofollow ? [] : [...everyLink],
    anchors: () => anchorsOf(page.linkElements, (href) => resolveLink(href, base)),
    noindex,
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
    for (const words of [textOf(element), ...labels].map((text = '') => tidy(text))) {
      if (!anchor.includes(words)) anchor = `${anchor} ${words}`.trim();
    }
    anchors.set(link, anchor.slice(0, ANCHOR_LENGTH_LIMIT));
  }
  return anchors;
}

export function contentTooLarge(): SiteError {
  return new SiteError(`its text and links come to more than ${DIGEST_CONTENT_LIMIT / 1e6} MB`);
}

/** Gathers all that matters in one pass over the tree. Ignored parts are walked too, for their links and rules. */
class PageWalk {
  title?: string;
  description?: string;
  base?: string;
  holdsSource = false;
  readonly text: string[] = [];
  /** Each `href`, and whether it occurs outside the ignored parts. */
  readonly hrefs = new Map<string, boolean>();
  readonly linkElements: Element[] = [];
  readonly robotsRules: string[] = [];
  readonly #view: PageView;
  #isInContent: boolean;
  #isInFallback = false;

  constructor(view: PageView) {
    this.#view = view;
    this.#isInContent = !view.isContent;
  }

  visitChildren(parent: ParentNode, ignored: boolean): void {
    for (const node of parent.childNodes) {
      if (tree.isElementNode(node)) this.#enter(node, ignored || this.#view.isIgnored(node));
      else if (tree.isTextNode(node) && !ignored && this.#isInContent) this.text.push(node.value);
      // `<?php` opens a comment that ends at the first `>`. If that is not the one in `?>`, the rest becomes text.
      else if (tree.isCommentNode(node) && /^\?(php\s|=)/i.test(node.data) && !node.data.endsWith('?')) {
        this.holdsSource = true;
      }
    }
  }

  #enter(element: Element, ignored: boolean): void {
    const opensContent = !this.#isInContent && this.#view.isContent?.(element);
    if (opensContent) this.#isInContent = true;
    this.#visit(element, ignored);
    if (!opensContent) return;
    this.#isInContent = false;
    this.text.push(' ');
  }

  #visit(element: Element, ignored: boolean): void {
    const name = element.tagName;
    if (INVISIBLE.has(name)) return;
    const href = name === 'a' || name === 'area' ? attributeOf(element, 'href') : undefined;
    if (href !== undefined) {
      this.hrefs.set(href, this.hrefs.get(href) || (!ignored && this.#isInContent));
      this.linkElements.push(element);
    }
    if (element.namespaceURI === html.NS.HTML && this.#takeSpecial(element, ignored)) return;

    const separates = SEPARATORS.has(name);
    if (separates) this.text.push(' ');
    this.visitChildren(element, ignored);
    if (separates) this.text.push(' ');
  }

  /** Deals with the elements that are not ordinary text, and says whether this was one. */
  #takeSpecial(element: Element, ignored: boolean): boolean {
    if (element.tagName === 'title') this.title ??= ignored ? '' : textOf(element);
    else if (element.tagName === 'base') this.base ??= attributeOf(element, 'href');
    else if (element.tagName === 'meta') this.#takeMeta(element, ignored);
    else if (FALLBACKS.has(element.tagName)) this.#takeFallback(textOf(element), ignored);
    else return false;
    return true;
  }

  #takeMeta(meta: Element, ignored: boolean): void {
    const subject = attributeOf(meta, 'name')?.trim().toLowerCase();
    const content = attributeOf(meta, 'content') ?? '';
    if (subject === 'description') this.description ??= ignored ? '' : content;
    if (subject === 'robots' || subject === PRODUCT_TOKEN) this.robotsRules.push(content);
  }

  #takeFallback(markup: string, ignored: boolean): void {
    if (this.#isInFallback || !markup) return;
    this.#isInFallback = true;
    this.visitChildren(parseHtml(markup), ignored);
    this.#isInFallback = false;
  }
}

/** In a title, a `textarea` or an attribute, the parser takes code for text. A page's own samples are escaped, and stay. */
function withoutCode(text: string, source: string): string {
  // The parser has changed line ends and character references.
  return text.replace(SERVER_SIDE_CODE, (code) => (source.includes(code.replace(/[\n&].*/s, '')) ? '' : code));
}

function tidy(text: string): string {
  // Lone spaces are most of the white space, and are left alone for speed.
  return text
    .replaceAll('\u00ad', '')
    .replace(/\s{2,}|[^\S ]/g, ' ')
    .trim();
}
