import { html, defaultTreeAdapter as tree } from 'parse5';
import { PRODUCT_TOKEN } from '../../robots/robots.ts';
import { attributeOf, type Element, type ParentNode, parseHtml, textOf } from './html-tree.ts';
import {
  blockNameOf,
  GLOSSES,
  INVISIBLE,
  idOf,
  isHidden,
  isPermalink,
  isStep,
  SEPARATORS,
  STYLE_SIGNS,
} from './markup.ts';
import { PageFacts } from './page-facts.ts';
import { type Role, roleOf } from './roles.ts';
import type { PageView } from './rules.ts';
import { Signposts } from './signposts.ts';
import type { Part } from './surroundings.ts';
import { BREAK, CLOSE, hasWords, LINK_END, type Markup, markup, NEWLINE, NO_SNIPPET, type Token } from './tokens.ts';

/** The HTML parser leaves the markup inside these as raw text. */
const FALLBACKS = new Set(['iframe', 'noembed', 'noframes']);
const ANCHORED = new Set(['h1', 'h2', 'h3', 'h4', 'h5', 'h6', 'dt']);

/** Gathers all that matters in one pass over the tree. Ignored parts are walked too, for their links and rules. */
export class PageWalk {
  title?: string;
  description?: string;
  base?: string;
  holdsSource = false;
  /** False if the view has a content selector, and that has matched nothing. */
  hasContent: boolean;
  readonly tokens: Token[] = [];
  readonly parts: Part[] = [];
  /** The text of its `GLOSSES`, by the token that follows. */
  readonly glosses = new Map<number, string>();
  readonly facts = new PageFacts();
  /** With those of the ignored parts. */
  readonly hrefs = new Set<string>();
  readonly linkElements: Element[] = [];
  readonly robotsRules: string[] = [];
  readonly signposts = new Signposts();
  readonly #view: PageView;
  readonly #isDocument: boolean;
  /** The signs of the styles that are on. */
  #styles = '';
  /** The first element with each id. */
  readonly #bearers = new Map<string, Element>();
  #part?: Part;
  /** The heading or term that the walk is in, until it has an anchor of its own. */
  #unanchored?: Markup;
  /** The last id, unless words have come since. A section's leads to its heading. */
  #freshId?: string;
  /** That of the `section` that the walk is in, until its first heading. */
  #sectionId?: string;
  /** Whether the innermost block has a link to the previous or the next page. */
  #hasStep = false;
  #isInContent: boolean;
  #isInNoSnippet = false;
  #isInFallback = false;

  constructor(document: ParentNode, view: PageView, isDocument: boolean) {
    this.#view = view;
    this.#isDocument = isDocument;
    this.#isInContent = !view.isContent;
    this.hasContent = this.#isInContent;
    this.#visitChildren(document, false);
  }

  #visitChildren(parent: ParentNode, ignored: boolean): void {
    for (const node of parent.childNodes) {
      if (tree.isTextNode(node)) {
        if (ignored || !this.#isInContent) continue;
        this.tokens.push(node.value);
        if (this.#freshId && hasWords(node.value)) this.#freshId = undefined;
      } else if ('tagName' in node) this.#enter(node, ignored || this.#view.isIgnored(node));
      // `<?php` opens a comment that ends at the first `>`. If that is not the one in `?>`, the rest becomes text.
      else if (tree.isCommentNode(node) && /^\?(php\s|=)/i.test(node.data) && !node.data.endsWith('?')) {
        this.holdsSource = true;
      }
    }
  }

  #enter(element: Element, ignored: boolean): void {
    const { tokens } = this;
    const opensContent = !this.#isInContent && this.#view.isContent?.(element);
    if (opensContent) this.#isInContent = this.hasContent = true;
    const opensNoSnippet = !this.#isInNoSnippet && attributeOf(element, 'data-nosnippet') !== undefined;
    if (opensNoSnippet) this.#turnNoSnippet();
    // What the visitor has selected is the main content, whatever the page takes it for.
    const role = opensContent ? 'main' : this.#isInContent && !this.#isDocument && roleOf(element);
    const parent = this.#part;
    if (role) this.#part = this.#addPart(role, tokens.length);
    this.#visit(element, ignored);
    if (role) (this.#part as Part).to = tokens.length;
    this.#part = parent;
    if (opensNoSnippet) this.#turnNoSnippet();
    if (!opensContent) return;
    this.#isInContent = false;
    tokens.push(BREAK);
  }

  #addPart(role: Role, from: number): Part {
    const part = { role, from, to: this.tokens.length, parent: this.#part };
    this.parts.push(part);
    return part;
  }

  #turnNoSnippet(): void {
    this.#isInNoSnippet = !this.#isInNoSnippet;
    this.tokens.push(NO_SNIPPET);
  }

  #visit(element: Element, ignored: boolean): void {
    const name = element.tagName;
    if (!ignored) this.facts.see(element, this.tokens.length, this.#part?.role);
    this.signposts.see(element);
    const isShown = !ignored && this.#isInContent;
    const { length } = this.tokens;
    if (isShown && GLOSSES.has(name)) this.glosses.set(length, (this.glosses.get(length) ?? '') + textOf(element));
    if (INVISIBLE.has(name)) return;
    const href = name === 'a' || name === 'area' ? attributeOf(element, 'href') : undefined;
    if (href !== undefined) {
      this.hrefs.add(href);
      this.linkElements.push(element);
    }
    if (element.namespaceURI === html.NS.HTML && this.#takeSpecial(element, ignored)) return;

    if (isShown) this.#takeAttributes(element);
    if (SEPARATORS.has(name)) this.#visitBlock(element, ignored, isShown);
    else if (isShown) this.#visitInline(element, href);
    else this.#visitChildren(element, ignored);
  }

  #takeAttributes(element: Element): void {
    if (element.attrs.length === 0) return;
    const id = this.#idOf(element);
    if (id && this.#unanchored) this.#anchor(id);
    else if (id) this.#freshId = id;
    const alt = element.tagName === 'img' && attributeOf(element, 'alt');
    if (alt) this.tokens.push(markup('image', alt));
    const number = this.#isDocument && attributeOf(element, 'data-page');
    if (number) this.tokens.push(markup('page', number));
  }

  /** A link leads to the first with an id. The parser repeats an unclosed `<a id="x"/>` in the blocks that follow. */
  #idOf(element: Element): string | undefined {
    const id = idOf(element);
    if (id && !this.#bearers.has(id)) this.#bearers.set(id, element);
    return id && this.#bearers.get(id) === element ? id : undefined;
  }

  #anchor(id: string): void {
    if (this.#unanchored) this.#unanchored.anchor = id;
    this.#unanchored = undefined;
  }

  #visitBlock(element: Element, ignored: boolean, isShown: boolean): void {
    const { tokens } = this;
    if (element.tagName === 'br') {
      tokens.push(isShown ? NEWLINE : ' ');
      return;
    }
    const name = isShown ? blockNameOf(element) : undefined;
    const from = tokens.length;
    const outerHasStep = this.#hasStep;
    const opening = name === undefined ? undefined : markup('open', name);
    const isAnchored = opening && ANCHORED.has(opening.value);
    if (isAnchored) {
      opening.anchor = this.#freshId ?? this.#sectionId;
      this.#sectionId = undefined;
      this.#unanchored = this.#idOf(element) ? undefined : opening;
    }
    if (element.tagName === 'section') this.#sectionId = this.#idOf(element);
    tokens.push(opening ?? BREAK);
    this.#hasStep = false;
    this.#visitChildren(element, ignored);
    tokens.push(opening ? CLOSE : BREAK);
    if (element.tagName === 'section') this.#sectionId = undefined;
    if (isAnchored) this.#unanchored = this.#freshId = undefined;
    if (this.#hasStep && !this.#isDocument) this.#addPart('steps', from);
    this.#hasStep = outerHasStep;
  }

  #visitInline(element: Element, href: string | undefined): void {
    const { tokens } = this;
    const separates = isHidden(element);
    const style = STYLE_SIGNS.get(element.tagName);
    const sign = style && !this.#styles.includes(style) ? style : undefined;
    const isSign = href !== undefined && isPermalink(element, href);
    if (separates) tokens.push(' ');
    const outerStyles = this.#styles;
    const turn = sign && markup('style', sign);
    if (turn) {
      tokens.push(turn);
      this.#styles += sign;
    }
    if (href !== undefined) {
      tokens.push(markup('link', href));
      this.#hasStep ||= isStep(element);
    }
    if (isSign && /^#[\w.:-]{1,200}$/.test(href)) this.#anchor(href.slice(1));
    // A sign leaves the space round it.
    if (isSign && /\s/.test(textOf(element))) tokens.push(' ');
    this.#visitChildren(element, isSign && textOf(element) !== '');
    if (href !== undefined) tokens.push(LINK_END);
    if (turn) tokens.push(turn);
    this.#styles = outerStyles;
    if (separates) tokens.push(' ');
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

  #takeFallback(source: string, ignored: boolean): void {
    if (this.#isInFallback || !source) return;
    this.#isInFallback = true;
    this.#visitChildren(parseHtml(source), ignored);
    this.#isInFallback = false;
  }
}
