import { defaultTreeAdapter as tree } from 'parse5';
import { refreshIn } from '../../basics/page-url.ts';
import { attributeOf, type Element, textOf } from './html-tree.ts';

/** What a page says of where it belongs and where it leads, besides its links. */
export interface Signs {
  canonical?: string;
  /** Its first RSS or Atom feed. */
  feed?: string;
  /** The target of an immediate refresh. */
  redirect?: string;
  /** Frames, and the targets of `canonical` and of any refresh. */
  leadsTo: string[];
  /** The targets that only `rel="nofollow"` links name. */
  unendorsed: Set<string>;
  /** The `alt` of its pictures. */
  alts: string[];
  /** It has no text to speak of, and scripts that would draw some. */
  needsScripts: boolean;
}

/** Where React, Vue, Next, Nuxt, Gatsby and others put what they draw. */
const MOUNT_ID = /^(root|app|__next|__nuxt|___gatsby|q-app|svelte|swagger-ui)$/;
const FEED_TYPE = /^application\/(rss|atom)\+xml/i;
const PLACEHOLDER = /^[^\p{L}\p{N}]*((loading|please wait)[^\p{L}\p{N}]*)*$/iu;
/** A page that scripts draw may come with a menu and a footer. */
const SHELL_TEXT_LENGTH = 200;

/** Gathers the signs of one page, from every element of it. */
export class Signposts {
  #canonical?: string;
  #feed?: string;
  #refresh?: { href: string; isImmediate: boolean; isFallback: boolean };
  readonly #frames: string[] = [];
  readonly #endorsed: string[] = [];
  readonly #unendorsed: string[] = [];
  readonly #notices: Element[] = [];
  #hasScripts = false;
  readonly #alts: string[] = [];
  #hasEmptyMount = false;

  see(element: Element): void {
    switch (element.tagName) {
      case 'a':
      case 'area':
        (hasRelation(element, 'nofollow') ? this.#unendorsed : this.#endorsed).push(attributeOf(element, 'href') ?? '');
        break;
      case 'frame':
      case 'iframe': {
        const source = attributeOf(element, 'src');
        if (source?.trim()) this.#frames.push(source);
        break;
      }
      case 'link':
        if (hasRelation(element, 'canonical')) this.#canonical ??= attributeOf(element, 'href');
        if (hasRelation(element, 'alternate') && FEED_TYPE.test(attributeOf(element, 'type') ?? ''))
          this.#feed ??= attributeOf(element, 'href');
        break;
      case 'meta':
        this.#seeMeta(element);
        break;
      case 'noscript':
        this.#notices.push(element);
        break;
      case 'script':
        this.#hasScripts ||= !/json/i.test(attributeOf(element, 'type') ?? '');
        break;
      case 'img':
      case 'video':
        if (!isInNoscript(element)) this.#alts.push(attributeOf(element, 'alt') ?? '');
        break;
      case 'div':
      case 'main':
      case 'app-root':
        if (element.tagName === 'app-root' || MOUNT_ID.test(attributeOf(element, 'id') ?? ''))
          this.#hasEmptyMount ||= element.childNodes.length < 4 && PLACEHOLDER.test(textOf(element).slice(0, 1000));
    }
  }

  /** `text` is the page's, and `resolve` makes its links absolute. */
  signs(text: string, resolve: (href: string) => string | undefined): Signs {
    const all = (hrefs: Iterable<string | undefined>): string[] =>
      [...hrefs].flatMap((href) => (href === undefined ? [] : (resolve(href) ?? [])));
    const refresh = this.#refresh;
    // A page with text of its own sends only those without scripts away.
    const isRedirect = refresh?.isImmediate && (!refresh.isFallback || this.#isBare(text));
    const unendorsed = new Set(all(new Set(this.#unendorsed)));
    if (unendorsed.size > 0)
      for (const link of all(new Set([...this.#endorsed, ...this.#frames]))) unendorsed.delete(link);
    return {
      canonical: all([this.#canonical])[0],
      feed: all([this.#feed])[0],
      redirect: isRedirect ? resolve(refresh.href) : undefined,
      leadsTo: all([...this.#frames, this.#canonical, refresh?.href]),
      unendorsed,
      alts: this.#alts,
      needsScripts: this.#hasScripts && this.#isBare(text),
    };
  }

  #seeMeta(meta: Element): void {
    if (attributeOf(meta, 'http-equiv')?.trim().toLowerCase() !== 'refresh') return;
    const refresh = refreshIn(attributeOf(meta, 'content') ?? '');
    if (refresh) this.#refresh ??= { ...refresh, isFallback: isInNoscript(meta) };
  }

  #isBare(text: string): boolean {
    if (text.length > 10 * SHELL_TEXT_LENGTH) return false;
    const noticed = new Set(this.#notices.flatMap((notice) => textOf(notice).split(/\s+/)));
    const own = text
      .split(' ')
      .filter((word) => !noticed.has(word))
      .join(' ');
    if (this.#hasEmptyMount) return own.length < SHELL_TEXT_LENGTH;
    return PLACEHOLDER.test(own) && this.#alts.length === 0 && this.#frames.length === 0;
  }
}

function hasRelation(element: Element, relation: string): boolean {
  return attributeOf(element, 'rel')?.toLowerCase().split(/\s+/).includes(relation) ?? false;
}

function isInNoscript({ parentNode }: Element): boolean {
  if (!parentNode || !tree.isElementNode(parentNode)) return false;
  return parentNode.tagName === 'noscript' || isInNoscript(parentNode);
}
