import { createHash } from 'node:crypto';
import type { AbsenceReason } from '../../../lib/services/site.ts';
import { byPageOn, pageUrlsOn } from '../page-url.ts';
import { reasonOf } from '../site-error.ts';
import type { Labels, PageSource, Wanted } from '../sources/page-source.ts';
import { type Guides, guidesOf } from './guides.ts';
import { FAILED_LOOK, type Look, type PageReport, type SitemapReport, type Target } from './jobs.ts';
import type { PageParser } from './page-parser.ts';
import type { Robots } from './robots.ts';

type Sight = { look: Look } & (
  | { status: 'unchanged' }
  | { status: 'found'; bytes: Uint8Array; labels?: Labels }
  | { status: 'absent'; reason: AbsenceReason; leadsTo: string[] }
  | { status: 'failed'; reason: string; leadsTo?: string[] }
);

/** Turns what any source answers into pages and sitemaps, under the site's robots.txt. */
export class SiteReader {
  readonly #site: string;
  /** The top of its origin. robots.txt may name sitemaps anywhere below that. */
  readonly #top: string;
  readonly #source: PageSource;
  readonly #robots: Robots;
  readonly #givesHints: boolean;

  constructor(site: string, source: PageSource, robots: Robots, givesHints = false) {
    this.#givesHints = givesHints;
    this.#site = site;
    this.#top = new URL('/', site).href;
    this.#source = source;
    this.#robots = robots;
  }

  async look(target: Target): Promise<Look> {
    return (await this.#seePage(target)).look;
  }

  async read(target: Target, parser: PageParser): Promise<PageReport> {
    const sight = await this.#seePage(target);
    const { look } = sight;
    if (sight.status === 'failed')
      return { look, verdict: { status: 'failed', reason: sight.reason }, leadsTo: sight.leadsTo };
    if (sight.status === 'unchanged' || look.fingerprint === target.known?.fingerprint) return { look };
    if (sight.status === 'absent') {
      return { look, verdict: { status: 'absent', reason: sight.reason }, leadsTo: sight.leadsTo };
    }
    try {
      return { look, ...parser.parse(target.url, sight.bytes, sight.labels) };
    } catch (error) {
      return { look, verdict: { status: 'failed', reason: reasonOf(error) } };
    }
  }

  allows(url: string): boolean {
    return this.#robots.allows(url);
  }

  listSitemaps(): Guides {
    return guidesOf(this.#site, this.#robots);
  }

  async readSitemap(target: Target): Promise<SitemapReport> {
    const sight = await this.#see(target, 'sitemap');
    const { look } = sight;
    if (sight.status === 'failed') return { look, flaw: sight.reason };
    if (sight.status === 'unchanged' || look.fingerprint === target.known?.fingerprint) return { look };
    // Most sites have nothing at the customary address, or answer there as they do for any unknown path.
    const isGuess = target.url === `${this.#site}sitemap.xml` && !this.#robots.sitemaps.includes(target.url);
    const isShared = !target.url.startsWith(this.#site);
    // The origin's index may name the sitemaps of other sites, which this host need not have.
    const isOthers = isShared && !this.#robots.sitemaps.includes(target.url);
    if (sight.status === 'absent') {
      // A redirect, as to a login, is not the site's invitation.
      const sitemaps = sight.leadsTo.filter((url) => this.allows(url));
      const flaw = isGuess || isOthers || sitemaps.length > 0 ? undefined : 'it is missing, or not public';
      return { look, entries: { pages: [], sitemaps }, flaw };
    }
    // Only now, so that a thread which finds nothing changed loads no parser.
    const { parseSitemap, startsLikeHtml } = await import('./sitemap.ts');
    if (isGuess && sight.labels && startsLikeHtml(sight.bytes)) return { look, entries: { pages: [], sitemaps: [] } };
    try {
      const { pages, sitemaps, hints, flaw } = parseSitemap(sight.bytes, target.url);
      const entries = {
        pages: pageUrlsOn(this.#site, pages),
        sitemaps: pageUrlsOn(isShared ? this.#top : this.#site, sitemaps),
        hints: this.#givesHints && hints ? byPageOn(this.#site, hints) : undefined,
      };
      const isAstray = pages.length + sitemaps.length > 0 && entries.pages.length + entries.sitemaps.length === 0;
      return { look, entries, flaw: isAstray && !isShared ? `none of its URLs start with ${this.#site}` : flaw };
    } catch (error) {
      return { look, flaw: reasonOf(error) };
    }
  }

  async #seePage(target: Target): Promise<Sight> {
    if (this.#robots.allows(target.url)) return this.#see(target, 'page');
    return absent(this.#robots.excludes(target.url) ? 'excluded' : 'disallowed');
  }

  async #see({ url, known, isPage }: Target, kind: Wanted['kind']): Promise<Sight> {
    const scope = url.startsWith(this.#site) ? this.#site : this.#top;
    try {
      const answer = await this.#source.fetch(url, { kind, validator: known?.validator });
      switch (answer.status) {
        case 'unchanged':
          return { status: 'unchanged', look: known ?? FAILED_LOOK };
        case 'found': {
          const { bytes, labels, validator } = answer;
          const hash = createHash('sha256')
            .update(bytes)
            .update(JSON.stringify(labels ?? {}));
          return { status: 'found', bytes, labels, look: { fingerprint: hash.digest('base64url'), validator } };
        }
        case 'moved':
          return absent('moved', pageUrlsOn(scope, [answer.location]));
        case 'withheld': {
          const { reason, location } = answer;
          const leadsTo = location ? pageUrlsOn(scope, [location]) : undefined;
          const look = { fingerprint: [reason, ...(leadsTo ?? [])].join(' ') };
          // A site whose start page is refused must not pass for an empty one.
          if (isPage || (url === this.#site && !leadsTo?.length)) return { status: 'failed', reason, leadsTo, look };
          return { ...absent(location ? 'moved' : 'missing', leadsTo), look };
        }
        default:
          return absent(answer.status);
      }
    } catch (error) {
      return { status: 'failed', reason: reasonOf(error), look: FAILED_LOOK };
    }
  }
}

function absent(reason: AbsenceReason, leadsTo: string[] = []): Sight {
  return { status: 'absent', reason, leadsTo, look: { fingerprint: [reason, ...leadsTo].join(' ') } };
}
