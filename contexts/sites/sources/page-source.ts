import type { DocumentKind } from '../../../lib/services/site.ts';
import type { Restrictions } from '../robots/robots-tags.ts';

/** A site on disk. */
export interface SiteLocation {
  url: string;
  /** The folder that `url` maps to. */
  root: string;
  /** The folder that holds the robots.txt for this site. */
  robotsRoot: string;
  /** Whether a file is read only with its web server's `Clearance`. */
  needsClearance?: boolean;
  /** Whether its operator has declared it so. Then not even .htaccess closes a part of it. */
  isWhollyPublic?: boolean;
  /** How old a file must be for its timestamps to show any later change. Default: `TIMESTAMP_TICK_MS`. */
  timestampTickMs?: number;
  excludeKinds?: DocumentKind[];
}

/** What a web server has answered for some of a site's URLs. */
export interface SiteExcerpt {
  url: string;
  robots: Uint8Array;
  copies: Map<string, Copy>;
}

/** Where a job finds a site's pages. It is plain data, so that it can be sent to the reader's thread. */
export type SiteAccess = (SiteLocation | SiteExcerpt) & {
  /** Paths that the host keeps from every visitor, as if robots.txt disallowed them. */
  exclude?: string[];
  /** The robots.txt that a folder's web server has and the folder lacks. */
  servedRobots?: Uint8Array;
  waivesNoindex?: boolean;
};

export interface Wanted {
  kind: 'page' | 'sitemap';
  /** From an earlier answer. If it still holds, the body need not be read. */
  validator?: string;
  /** A file is then `unopened` where it would be `found`. */
  staysClosed?: boolean;
}

/** What a response's headers say of how to read its body. */
export interface Labels extends Restrictions {
  charset?: string;
  /** Its type is `application/xhtml+xml`. */
  isXml?: true;
  /** Left out for HTML. */
  kind?: DocumentKind;
  /** That of a document whose URL does not end in it. */
  fileName?: string;
}

export type NoBody =
  | { status: 'moved'; location: string }
  /** A temporary redirect. It does not make a page, and does not end one either. */
  | { status: 'withheld'; reason: string; location?: string }
  /** A refusal, or a redirect to a sign-in. `signIn` is that page's address, if it is on the site. */
  | { status: 'private'; reason: string; signIn?: string }
  /** `isCatchAll`: in a file's place, its web server shows what it shows for any path. */
  | { status: 'missing'; isCatchAll?: true }
  /** A document of a kind that the operator has turned off. */
  | { status: 'excluded'; kind: DocumentKind }
  | { status: 'not-html' };

export type Answer =
  /** `guards` stands for the .htaccess files above a file, whose edit can change what its web server says of it. */
  | { status: 'found'; bytes: Uint8Array; validator?: string; labels?: Labels; guards?: string }
  | { status: 'unchanged' }
  | NoBody;

/** A file that has been found, and was not to be read. */
export type Unopened = { status: 'unopened' };

/** What a folder's web server says of one of its files. */
export type Clearance = { status: 'public'; labels: Labels } | { status: 'failed'; reason: string } | NoBody;

/** A web server's answer, with its body in a file, or deflated. */
export type Copy =
  | { status: 'packed'; bytes: Uint8Array; validator: string; labels: Labels }
  | { status: 'found'; file: string; validator: string; labels: Labels }
  | { status: 'failed'; reason: string }
  | NoBody;

export interface Order {
  urls: string[];
  kind: Wanted['kind'];
  /** Whether to ask the web server even if it has answered in this pass. */
  isFresh: boolean;
  /** URLs for which an entity tag is not to be believed. */
  doubted?: string[];
}

/** Supplies a web server's answers. */
export interface CopySource {
  readonly url: string;
  beginPass?(): Promise<void>;
  /** The site's robots.txt, and no pages yet. */
  excerpt(): Promise<SiteExcerpt>;
  copies(order: Order): Promise<Map<string, Copy>>;
  /** Spares these pages' copies, though this pass does not ask for them. */
  keep?(urls: string[]): void;
  /** Whether a page's last answer has the text and links of the one before. */
  isAsWorded?(url: string): boolean;
  /** The bytes that a page's copy holds in memory, where copies are not files. */
  sizeOf?(url: string): number;
  /** Asks for a page now, and keeps nothing of the answer. */
  sample(url: string): Promise<Copy>;
}

/** A site as the public may fetch it, opened for one short job. It knows nothing of links or of robots rules. */
export interface PageSource {
  /** Whether a page that it finds may be read only with a `Clearance`. */
  readonly needsClearance?: boolean;

  /** Empty when there is none. Rejects when there may be one that cannot be read. */
  fetchRobots(): Promise<Uint8Array>;

  /** A name that is never public is `missing`. Rejects when there is no telling what is at `url`. */
  fetch(url: string, wanted: Wanted): Promise<Answer | Unopened>;

  /** False if the site was replaced since this was opened, so that its answers may be those of half a deploy. */
  isCurrent(): boolean;
}
