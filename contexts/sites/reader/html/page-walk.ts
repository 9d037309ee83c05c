import { html, defaultTreeAdapter as tree } from 'parse5';
import { PRODUCT_TOKEN } from '../../robots/robots.ts';
import { attributeOf, type Element, type ParentNode, parseHtml, textOf } from './html-tree.ts';
import type { PageView } from './rules.ts';

const INVISIBLE = new Set(['script', 'style', 'template']);
/** The HTML parser leaves the markup inside these as raw text. */
const FALLBACKS = new Set(['iframe', 'noembed', 'noframes']);
/** Blocks, cells and breaks. Anything else, custom elements too, is inline as it is in a browser. */
const SEPARATORS = new Set(
  `address article aside blockquote body br caption center dd desc details dialog dir div dl dt fieldset figcaption
  figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li listing main menu nav ol optgroup option p plaintext
  pre search section select summary table tbody td text textarea tfoot th thead title tr ul xmp`.split(/\s+/),
);

/** Gathers all that matters in one pass over the tree. Ignored parts are walked too, for their links and rules. */
export class PageWalk {
  title?: string;
  description?: string;
  base?: string;
  holdsSource = false;
  /** False if the view has a content selector, and that has matched nothing. */
  hasContent: boolean;
  readonly text: string[] = [];
  /** The indexes in `text` at which the parts under `data-nosnippet` start and end, in turn. */
  readonly noSnippetBounds: number[] = [];
  /** Each `href`, and whether it occurs outside the ignored parts. */
  readonly hrefs = new Map<string, boolean>();
  readonly linkElements: Element[] = [];
  readonly robotsRules: string[] = [];
  readonly #view: PageView;
  #isInContent: boolean;
  #isInFallback = false;

  constructor(document: ParentNode, view: PageView) {
    this.#view = view;
    this.#isInContent = !view.isContent;
    this.hasContent = this.#isInContent;
    this.#visitChildren(document, false);
  }

  #visitChildren(parent: ParentNode, ignored: boolean): void {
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
    if (opensContent) this.#isInContent = this.hasContent = true;
    const opensNoSnippet =
      this.noSnippetBounds.length % 2 === 0 && attributeOf(element, 'data-nosnippet') !== undefined;
    if (opensNoSnippet) this.noSnippetBounds.push(this.text.length);
    this.#visit(element, ignored);
    if (opensNoSnippet) this.noSnippetBounds.push(this.text.length);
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
    this.#visitChildren(element, ignored);
    if (separates) this.text.push(' ');
  }

  /** Deals with the elements that are not ordinary text, and says whether this was one. */
  #takeSpecial(element: Element, ignored: boolean): boolean {
    if (element.tagName === 'title') this.title ??= ignored ? '' : textOf(element);
    else if (element.tagName === 'base') this.base ??= attributeOf(element, 'href');
    else if (element.tagName === 'meta') this.#takeMeta(element, ignored);
    else if (FALLBACKS.has(element.tagName) && element.childNodes.every(tree.isTextNode))
      this.#takeFallback(textOf(element), ignored);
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
    this.#visitChildren(parseHtml(markup), ignored);
    this.#isInFallback = false;
  }
}
