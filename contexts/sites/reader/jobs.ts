import type { AbsenceReason, PageReading, ReadingRules } from '../../../lib/services/site.ts';
import type { Clearance, SiteAccess } from '../sources/page-source.ts';
import type { Sample } from './sample.ts';
import type { SitemapHint } from './sitemap.ts';
import type { StartingPoints } from './starting-points.ts';

/** What was at a URL at one moment. */
export interface Look {
  /** Differs whenever a reading might: a hash of the bytes, or why there are none. */
  fingerprint: string;
  /** Lets the source confirm the fingerprint without reading the bytes again. */
  validator?: string;
  /** Its bytes have changed, but in nothing that any reading has asked for. */
  readsAsBefore?: boolean;
}

/** A look that saw nothing to go by. It is never taken to equal an earlier one. */
export const FAILED_LOOK: Look = { fingerprint: 'failed' };

export interface Target {
  url: string;
  known?: Look;
  /** Whether visitors may be holding it as a page. */
  isPage?: boolean;
  /** What its web server has just said, if it is a file. */
  clearance?: Clearance;
  /** For a look at a file: those of all readings of it as it is `known`. */
  stencils?: string[];
}

/** A reading, less its URL. */
export type Verdict =
  | Omit<PageReading & { status: 'page' }, 'url'>
  | { status: 'absent'; reason: AbsenceReason }
  /** `standsMs`: for how long the same bytes are not tried again. Default: a few minutes. */
  | { status: 'failed'; reason: string; standsMs?: number };

/** What the host keeps of a page to tell whether it repeats another, and whether it could be read. */
export interface Traits {
  /** A hash of all that it says. */
  words: string;
  /** A hash of its links to other pages. */
  links: string;
  /** Another URL on the site. */
  canonical?: string;
  needsScripts?: boolean;
}

export interface PageReport {
  look: Look;
  /** Left out when the page is as it was known. */
  verdict?: Verdict;
  /** In place of a verdict: it is a new or changed file, which needs a `clearance`. */
  needsClearance?: boolean;
  /** The URLs on the site that it leads to. Left out when there is nothing new to say of them. */
  leadsTo?: string[];
  /** The folders among those that it names as `dir/index.html`. */
  namedFolders?: string[];
  traits?: Traits;
  /** The feed that it names, if that is on the site's origin and may be fetched. */
  feed?: string;
  /** The words of the links to those, by URL. A site on disk has no use for them, nor for hints. */
  anchors?: Map<string, string>;
  /** Serialized. */
  content?: string;
  /** Serialized. Only a folder's HTML files have one. */
  stencil?: string;
  /** The text with its ruby readings and annotations, if it has any. */
  glossedText?: string;
  /** When the page, as it is now, turns `noindex`. */
  unavailableAfter?: number;
}

export interface SitemapReport {
  look: Look;
  /** Left out when the sitemap is as it was known. */
  entries?: { pages: string[]; namedFolders?: string[]; sitemaps: string[]; hints?: Map<string, SitemapHint> };
  flaw?: string;
}

/**
 * What the reader's thread does. A job that takes several targets answers for as many of the first as
 * fit in a short while, and for at least one, so that other sites get their turn and replies stay small.
 */
export interface Jobs {
  look(site: SiteAccess, targets: Target[]): Promise<Look[]>;
  read(site: SiteAccess, targets: Target[], rules: ReadingRules): Promise<PageReport[]>;
  /** Undefined if there is no telling what is there. */
  sample(site: SiteAccess, target: Target): Promise<Sample | undefined>;
  allowed(site: SiteAccess, urls: string[]): Promise<string[]>;
  listSitemaps(site: SiteAccess): Promise<StartingPoints>;
  readSitemap(site: SiteAccess, target: Target): Promise<SitemapReport>;
}
