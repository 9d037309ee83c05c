import { DIGEST_CONTENT_LIMIT, type DocumentKind, type ReadingRules } from '../../../lib/services/site.ts';
import { extendTimeLimit } from '../../common/worker-thread.ts';
import { asksForAction } from '../basics/action-links.ts';
import { fileNameIn, isTextKind, kindByName } from '../basics/document-kinds.ts';
import { unstamped } from '../basics/idle-parameters.ts';
import { DOCUMENT_TIME_LIMIT_MS, PAGE_TIME_LIMIT_MS } from '../basics/limits.ts';
import {
  byPageOn,
  inSchemeOf,
  namedFoldersOn,
  normalizeEscapes,
  pageUrlsOn,
  withoutQuery,
} from '../basics/page-url.ts';
import { reasonOf, SiteError } from '../basics/site-error.ts';
import { serializeContent, versionOfSerialized } from '../digests/version.ts';
import { sizeOf } from '../digests/wire-form.ts';
import type { Labels } from '../sources/page-source.ts';
import { documentAsHtml } from './documents/convert.ts';
import { NoPage } from './documents/simple-html.ts';
import { decodeHtml } from './encoding.ts';
import { contentTooLarge, type ExtractedPage, extractPage } from './html/extract.ts';
import { compileRules, type PageView } from './html/rules.ts';
import { compileQueries, type Selection } from './html/selection.ts';
import { fits, type Stencil } from './html/stencil.ts';
import type { PageReport, Traits, Verdict } from './jobs.ts';

/** A release often changes no more of a file than attributes that nothing reads. Its earlier readings then stand. */
export function fitsAll(bytes: Uint8Array, stencils: string[]): boolean {
  return stencils.every((serialized) => {
    const { charset, ...stencil }: Stencil & { charset?: string } = JSON.parse(serialized);
    return fits(decodeHtml(bytes, charset), stencil);
  });
}

/** Turns the bytes of one site's pages into verdicts, content and links, under one visitor's rules. */
export class PageParser {
  readonly #site: string;
  readonly #view: PageView;
  readonly #select?: ReturnType<typeof compileQueries>;
  readonly #givesAnchors: boolean;
  readonly #waivesNoindex: boolean;

  /** Throws on rules that are not valid. */
  constructor(site: string, rules: ReadingRules, givesAnchors: boolean, waivesNoindex = false) {
    this.#waivesNoindex = waivesNoindex;
    this.#site = site;
    this.#view = compileRules(rules);
    this.#select = rules.select && compileQueries(rules.select, this.#view);
    this.#givesAnchors = givesAnchors;
  }

  parse(url: string, bytes: Uint8Array, labels?: Labels): Omit<PageReport, 'look'> {
    const charset = labels?.charset;
    const page = extractPage(decodeHtml(bytes, charset), url, this.#view, labels);
    const report = this.#report(url, page);
    // Those who want anchors read no folder, and the glossed text is compared for each new fingerprint.
    const stencil = report.content && !report.anchors && !report.glossedText && page.stencil();
    return stencil ? { ...report, stencil: JSON.stringify({ ...stencil, charset }) } : report;
  }

  async parseDocument(
    url: string,
    bytes: Uint8Array,
    kind: DocumentKind,
    labels: Labels,
  ): Promise<Omit<PageReport, 'look'>> {
    extendTimeLimit(DOCUMENT_TIME_LIMIT_MS / PAGE_TIME_LIMIT_MS);
    try {
      const html = await documentAsHtml(kind, {
        bytes,
        url,
        name: labels.fileName ?? fileNameIn(url),
        charset: labels.charset,
      });
      const page = extractPage(html, url, this.#view, { ...labels, isXml: undefined });
      // A content selector is written for the site's template, which its documents lack.
      return this.#report(url, { ...page, content: { ...page.content, kind, isFallback: undefined } });
    } catch (error) {
      if (labels.noindex && !this.#isWaived(url))
        return { verdict: { status: 'absent', reason: 'noindex' }, leadsTo: [] };
      if (error instanceof NoPage) return { verdict: { status: 'absent', reason: error.reason }, leadsTo: [] };
      if (!(error instanceof SiteError)) throw error;
      return { verdict: { status: 'failed', reason: error.message, standsMs: Number.MAX_SAFE_INTEGER } };
    }
  }

  #report(url: string, page: ExtractedPage): Omit<PageReport, 'look'> {
    if (page.holdsSource) return { verdict: { status: 'absent', reason: 'missing' }, leadsTo: [] };
    const { redirect, unendorsed, feed } = page.signs;
    // Such as the sources that Sphinx offers of each page.
    const isSource = (link: string): boolean => unendorsed.has(link) && isTextKind(kindByName(fileNameIn(link)));
    const isWaived = page.noindex && this.#isWaived(url, page.signs.canonical);
    const isNoindex = page.noindex && !isWaived;
    const follows = !page.nofollow || isWaived;
    const links = (follows ? page.leadsTo : []).filter((link) => !isSource(link) && !asksForAction(link));
    const isMoved = redirect !== undefined && normalizeEscapes(this.#spelt(redirect) ?? '') !== normalizeEscapes(url);
    if (isMoved) links.push(inSchemeOf(this.#site, redirect));
    const anchors = this.#givesAnchors ? byPageOn(this.#site, page.anchors()) : undefined;
    const ways = {
      leadsTo: pageUrlsOn(this.#site, links),
      namedFolders: namedFoldersOn(this.#site, links),
      anchors,
      feed,
    };
    if (isNoindex || isMoved)
      return { verdict: { status: 'absent', reason: isNoindex ? 'noindex' : 'moved' }, ...ways };
    const content = serializeContent(page.content);
    const size = sizeOf(page.content, content);
    if (size > DIGEST_CONTENT_LIMIT) throw contentTooLarge();
    const { kind, isFallback } = page.content;
    const verdict: Verdict = {
      status: 'page',
      version: versionOfSerialized(content),
      size,
      ...(kind && { kind }),
      ...(isFallback && { isFallback }),
    };
    try {
      const selection = this.#select?.(page.publicTree(), isFallback === true || kind !== undefined);
      const traits = this.#traitsOf(url, page, selection);
      if (traits.canonical && follows) ways.leadsTo.push(traits.canonical);
      return {
        verdict: { ...verdict, ...selection },
        ...ways,
        traits,
        content,
        glossedText: page.glossedText,
        unavailableAfter: page.unavailableAfter,
      };
    } catch (error) {
      return { verdict: { status: 'failed', reason: reasonOf(error) }, ...ways };
    }
  }

  /**
   * A wiki marks its history, search and sign-in views `noindex` too. Those have a query, and are not canonical.
   * Its start page has one as well, and gives the site's own address, which redirects to it, as the canonical one.
   */
  #isWaived(url: string, canonical?: string): boolean {
    if (!this.#waivesNoindex) return false;
    const named = normalizeEscapes(this.#spelt(canonical) ?? '');
    return !url.includes('?') || [url, this.#site].some((own) => normalizeEscapes(own) === named);
  }

  #traitsOf(url: string, { content, signs }: ExtractedPage, selection?: Selection): Traits {
    const named = this.#spelt(signs.canonical);
    const canonical = named && named !== url ? named : unstamped(url);
    // Each address of a page makes other links of `#top` and `?print`.
    const own = stemOf(url);
    const links = content.links.filter((link) => !link.startsWith(own) || stemOf(link) !== own);
    const { title, description, text } = content;
    return {
      words: versionOfSerialized(JSON.stringify([title, description, signs.alts, selection]) + text),
      links: versionOfSerialized(links.join(' ')),
      canonical,
      // A visitor that selects may take all that it needs from attributes or JSON-LD.
      needsScripts: signs.needsScripts && !selection,
    };
  }

  /** As the URL of a page, if it is on the site. `dir/index.htm` may be a page of its own. */
  #spelt(link?: string): string | undefined {
    return link && pageUrlsOn(this.#site, [inSchemeOf(this.#site, link)]).at(-1);
  }
}

/** What the spellings of one path have in common. */
function stemOf(url: string): string {
  return withoutQuery(url).replace(/(\/index\.html?|\.html|\/)$/, '');
}
