import { normalizeEscapes, pageUrlsOn } from '../../basics/page-url.ts';
import { SiteUnavailable } from '../../basics/site-error.ts';
import type { Channel } from '../../sources/web-server/channel.ts';

export interface StandInTerms {
  /** The pages that the site's host had given. */
  pages: string[];
  /** Why nothing at all may be requested now, if that is so. */
  bar(): string | undefined;
}

/** Keeps a crawl that stands in for a host's detector to that host's pages. Only the host knows what it excludes. */
export class StandIn {
  readonly #site: string;
  #terms?: { pages: Set<string>; bar: StandInTerms['bar'] };

  constructor(site: string) {
    this.#site = site;
  }

  get isOn(): boolean {
    return this.#terms !== undefined;
  }

  /** Without terms, the whole site is crawled. New ones take no page away: one that has left the index may return. */
  setTerms(terms: StandInTerms | undefined): void {
    const known = this.#terms?.pages ?? [];
    this.#terms = terms && { pages: new Set([...known, ...terms.pages.map(normalizeEscapes)]), bar: terms.bar };
  }

  /** Why it may request nothing, if that is so. */
  get bar(): string | undefined {
    if (!this.#terms) return undefined;
    const isEmpty = this.#terms.pages.size === 0;
    return this.#terms.bar() ?? (isEmpty ? 'Its host has given no page yet, so none is crawled.' : undefined);
  }

  allows(url: string): boolean {
    const pages = this.#terms?.pages;
    return !pages || [url, ...pageUrlsOn(this.#site, [url])].some((each) => pages.has(normalizeEscapes(each)));
  }

  /** All of a crawl's requests pass here. Any other page is "not found", without a request. */
  guard(channel: Channel): Channel {
    return {
      publicUrlOf: (location) => channel.publicUrlOf(location),
      validatorOf: (head) => channel.validatorOf(head),
      get: async (url, request, validator) => {
        if (this.bar) throw new SiteUnavailable(this.bar);
        const isAllowed = request.purpose === 'robots' || this.allows(url);
        return isAllowed ? channel.get(url, request, validator) : { status: 404, header: () => [] };
      },
    };
  }
}
