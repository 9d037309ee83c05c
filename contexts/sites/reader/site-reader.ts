import type { AbsenceReason } from '../../../lib/services/site.ts';
import { cleanLink } from '../basics/idle-parameters.ts';
import { byPageOn, namedFoldersOn, pageUrlsOn } from '../basics/page-url.ts';
import { reasonOf } from '../basics/site-error.ts';
import type { Robots } from '../robots/robots.ts';
import type { Labels, NoBody, PageSource, Wanted } from '../sources/page-source.ts';
import { differsInBytesAlone, fingerprintOf, markFor, markIn, withMark } from './fingerprint.ts';
import { FAILED_LOOK, type Look, type PageReport, type SitemapReport, type Target } from './jobs.ts';
import type { fitsAll, PageParser } from './page-parser.ts';
import { type Sample, sampleOf } from './sample.ts';
import { type StartingPoints, startingPointsOf } from './starting-points.ts';

type Sight = { look: Look; answer?: NoBody } & (
  | { status: 'unchanged' }
  | { status: 'unopened' }
  | { status: 'found'; bytes: Uint8Array; labels?: Labels }
  /** A file whose web server has not been asked, or has not answered. */
  | { status: 'uncleared'; bytes: Uint8Array; labels?: Labels; failure?: string }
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

  async look(target: Target, fits?: typeof fitsAll): Promise<Look> {
    const { known, stencils } = target;
    const sight = await this.#seePage(target);
    const { look } = sight;
    const isEdited = 'bytes' in sight && known && differsInBytesAlone(known.fingerprint, look.fingerprint);
    return isEdited && stencils && fits?.(sight.bytes, stencils) ? { ...look, readsAsBefore: true } : look;
  }

  async read(target: Target, parser: PageParser): Promise<PageReport> {
    // With nothing to compare it to, a file need not be opened before its web server has been asked.
    const sight = await this.#seePage(target, this.#source.needsClearance && !target.clearance && !target.known);
    const { look } = sight;
    if (sight.status === 'unopened') return { look, needsClearance: true };
    if (sight.status === 'failed')
      return { look, verdict: { status: 'failed', reason: sight.reason }, leadsTo: sight.leadsTo };
    if (sight.status === 'uncleared' && sight.failure) {
      // A file that withdraws itself needs nobody's word for that.
      const { verdict } = target.isPage && !sight.labels?.kind ? await parse(parser, target, sight.bytes) : {};
      return { look, verdict: verdict?.status === 'absent' ? verdict : { status: 'failed', reason: sight.failure } };
    }
    if (sight.status === 'unchanged' || look.fingerprint === target.known?.fingerprint) return { look };
    if (sight.status === 'uncleared') return { look, needsClearance: true };
    if (sight.status === 'absent') {
      return { look, verdict: { status: 'absent', reason: sight.reason }, leadsTo: sight.leadsTo };
    }
    const { feed, ...report } = await parse(parser, target, sight.bytes, sight.labels);
    return { look, ...report, ...(feed?.startsWith(this.#top) && this.allows(feed) && { feed }) };
  }

  async sample({ url, clearance }: Target): Promise<Sample | undefined> {
    const sight = await this.#seePage({ url, clearance });
    const { fingerprint } = sight.look;
    if (fingerprint === FAILED_LOOK.fingerprint) return undefined;
    return sampleOf(fingerprint, 'bytes' in sight ? sight.bytes : sight.answer);
  }

  allows(url: string): boolean {
    return this.#robots.allows(url);
  }

  listSitemaps(): StartingPoints {
    return startingPointsOf(this.#site, this.#robots);
  }

  async readSitemap(target: Target): Promise<SitemapReport> {
    const sight = await this.#see(target, 'sitemap');
    const { look } = sight;
    if (sight.status === 'failed') return { look, flaw: sight.reason };
    if (sight.status === 'unopened' || sight.status === 'unchanged' || look.fingerprint === target.known?.fingerprint)
      return { look };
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
    if (isGuess && 'labels' in sight && sight.labels && startsLikeHtml(sight.bytes))
      return { look, entries: { pages: [], sitemaps: [] } };
    try {
      const { pages, sitemaps, hints, flaw } = parseSitemap(sight.bytes, target.url);
      const entries = {
        pages: pageUrlsOn(this.#site, pages),
        namedFolders: namedFoldersOn(this.#site, pages),
        sitemaps: pageUrlsOn(isShared ? this.#top : this.#site, sitemaps),
        hints: this.#givesHints && hints ? byPageOn(this.#site, hints) : undefined,
      };
      const isAstray = pages.length + sitemaps.length > 0 && entries.pages.length + entries.sitemaps.length === 0;
      return { look, entries, flaw: isAstray && !isShared ? `none of its URLs start with ${this.#site}` : flaw };
    } catch (error) {
      return { look, flaw: reasonOf(error) };
    }
  }

  async #seePage(target: Target, staysClosed = false): Promise<Sight> {
    const { url } = target;
    if (!this.#robots.allows(url)) return absent(this.#robots.excludes(url) ? 'excluded' : 'disallowed');
    // An earlier release may have found it with a session id.
    return cleanLink(url) === url
      ? this.#see(target, 'page', staysClosed)
      : absent('alias', pageUrlsOn(this.#site, [url]));
  }

  async #see(target: Target, kind: Wanted['kind'], staysClosed = false): Promise<Sight> {
    const { url, known, clearance } = target;
    const needsClearance = kind === 'page' && this.#source.needsClearance;
    // A validator vouches for the file alone, and not for what its web server has said.
    const validator = (needsClearance ? clearance : markIn(known?.fingerprint)) ? undefined : known?.validator;
    try {
      const answer = await this.#source.fetch(url, { kind, validator, staysClosed });
      if (answer.status === 'unopened') return { status: 'unopened', look: FAILED_LOOK };
      if (answer.status === 'unchanged') return { status: 'unchanged', look: known ?? FAILED_LOOK };
      if (answer.status !== 'found') return this.#seeNoBody(target, answer);
      const { bytes, labels } = answer;
      const look = { fingerprint: fingerprintOf(bytes, labels, answer.guards), validator: answer.validator };
      return needsClearance ? this.#seeFile(target, bytes, look, labels) : { status: 'found', bytes, labels, look };
    } catch (error) {
      return { status: 'failed', reason: reasonOf(error), look: FAILED_LOOK };
    }
  }

  /** The web server's answer counts as it would with a body of its own. Until it is asked again, its last one stands. */
  #seeFile(target: Target, bytes: Uint8Array, { fingerprint, validator }: Look, labels?: Labels): Sight {
    const { known, clearance } = target;
    if (clearance?.status === 'failed')
      return { status: 'uncleared', bytes, labels, failure: clearance.reason, look: FAILED_LOOK };
    const mark = clearance ? markFor(clearance) : markIn(known?.fingerprint);
    const look = { fingerprint: withMark(fingerprint, mark), validator };
    if (!clearance) return { status: 'uncleared', bytes, look };
    if (clearance.status === 'public')
      return { status: 'found', bytes, labels: { ...clearance.labels, kind: labels?.kind }, look };
    return { ...this.#seeNoBody(target, clearance), look };
  }

  #seeNoBody({ url, isPage }: Target, answer: NoBody): Sight {
    if (answer.status === 'private') return { ...absent('private'), answer, look: { fingerprint: markFor(answer) } };
    const location = 'location' in answer ? answer.location : undefined;
    const leadsTo = pageUrlsOn(url.startsWith(this.#site) ? this.#site : this.#top, location ? [location] : []);
    if (answer.status !== 'withheld') return { ...absent(answer.status, leadsTo), answer };
    const { reason } = answer;
    const look = { fingerprint: [reason, ...leadsTo].join(' ') };
    // A site whose start page leads away must not pass for an empty one.
    if (isPage || (url === this.#site && leadsTo.length === 0))
      return { status: 'failed', reason, leadsTo, look, answer };
    return { ...absent('moved', leadsTo), look, answer };
  }
}

async function parse(
  parser: PageParser,
  { url }: Target,
  bytes: Uint8Array,
  labels?: Labels,
): Promise<Omit<PageReport, 'look'>> {
  try {
    return labels?.kind
      ? await parser.parseDocument(url, bytes, labels.kind, labels)
      : parser.parse(url, bytes, labels);
  } catch (error) {
    return { verdict: { status: 'failed', reason: reasonOf(error) } };
  }
}

function absent(reason: AbsenceReason, leadsTo: string[] = []): Sight {
  return { status: 'absent', reason, leadsTo, look: { fingerprint: [reason, ...leadsTo].join(' ') } };
}
