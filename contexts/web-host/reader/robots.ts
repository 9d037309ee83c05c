import { createRequire } from 'node:module';
import { exclusionOf } from '../../../lib/watch-paths.ts';
import { ROBOTS_SIZE_LIMIT } from '../limits.ts';
import { normalizeEscapes, resolveLink } from '../page-url.ts';

/** The name by which robots.txt and `meta` tags address us. */
export const PRODUCT_TOKEN = 'aglets';

interface Matcher {
  isAllowed(url: string, agent: string): boolean | undefined;
}

// The package's own typings describe a default export that it does not have.
const robotsParser: (url: string, text: string) => Matcher = createRequire(import.meta.url)('robots-parser');

/** A robots.txt, by RFC 9309. robots-parser does the matching, once rules and URLs are spelt alike. */
export class Robots {
  readonly sitemaps: string[] = [];
  /** The Crawl-delay that is addressed to us, or 0. */
  readonly crawlDelayMs: number;
  readonly #matcher: Matcher;
  readonly #exclude: string[];
  /** If nothing is forbidden, what all allowed URLs start with. Matching costs more than looking at a file. */
  readonly #openOrigin?: string;

  /** Nothing in the file can allow a path that `exclude` names. */
  constructor(site: string, bytes: Uint8Array, exclude: string[] = []) {
    // An accent that is typed one way may be stored the other in a file's name.
    this.#exclude = [...new Set(exclude.flatMap((path) => [path, path.normalize('NFC'), path.normalize('NFD')]))];
    const url = new URL('/robots.txt', site).href;
    const lines = decode(bytes.subarray(0, ROBOTS_SIZE_LIMIT)).split(/\r\n?|\n/);
    // Half a rule would cover more than its author meant.
    if (bytes.length > ROBOTS_SIZE_LIMIT) lines.pop();

    // Other records are kept from the matcher, which would take them to end a group.
    const groups: string[] = [];
    const records: [field: string, value: string][] = [];
    for (const line of lines) {
      const [, name = '', rest = ''] = /^\s*([\w-]+)\s*:([^#]*)/.exec(line) ?? [];
      const field = name.toLowerCase();
      const value = rest.trim();
      records.push([field, value]);
      if (field === 'user-agent') groups.push(`${field}: ${tokenIn(value)}`);
      else if (field === 'allow' || field === 'disallow') groups.push(`${field}: ${spellPattern(value)}`);
      else if (field === 'sitemap' && value) {
        const sitemap = resolveLink(value, url);
        if (sitemap) this.sitemaps.push(sitemap);
      }
    }
    this.crawlDelayMs = crawlDelayIn(records);
    this.#matcher = robotsParser(url, groups.join('\n'));
    const forbids = exclude.length > 0 || records.some(([field, value]) => field === 'disallow' && value !== '');
    if (!forbids) this.#openOrigin = new URL('/', site).href;
  }

  allows(url: string, agent: string = PRODUCT_TOKEN): boolean {
    if (this.#openOrigin && url.startsWith(this.#openOrigin)) return true;
    const { origin, pathname, href } = new URL(url);
    if (pathname === '/robots.txt') return true;
    if (this.excludes(url)) return false;
    return this.#matcher.isAllowed(origin + spellLiteral(href.slice(origin.length)), agent) === true;
  }

  /** Whether the host's operator, and not the file, keeps this URL from visitors. */
  excludes(url: string): boolean {
    const exclude = this.#exclude;
    return exclude.length > 0 && spellingsOf(url).some((spelling) => exclusionOf(spelling, { exclude }));
  }
}

/** UTF-8, unless a byte order mark says otherwise. */
function decode(bytes: Uint8Array): string {
  const mark = Buffer.from(bytes.subarray(0, 2)).toString('hex');
  return new TextDecoder({ fffe: 'utf-16le', feff: 'utf-16be' }[mark]).decode(bytes);
}

function tokenIn(userAgent: string): string {
  return /^[\w-]+|^\*(?!\S)/.exec(userAgent)?.[0] ?? '';
}

/** It is for the agents that are named just above it. Of several, the longest counts. */
function crawlDelayIn(records: [field: string, value: string][]): number {
  const delays = new Map<string, number>();
  let agents = new Set<string>();
  let isNaming = false;
  for (const [field, value] of records) {
    if (field === 'user-agent') {
      if (!isNaming) agents = new Set();
      const agent = tokenIn(value).toLowerCase();
      if (agent === PRODUCT_TOKEN || agent === '*') agents.add(agent);
    }
    if (/^(user-agent|allow|disallow|crawl-delay)$/.test(field)) isNaming = field === 'user-agent';
    const seconds = field === 'crawl-delay' ? Number.parseFloat(value.replace(',', '.')) || 0 : 0;
    for (const agent of agents) delays.set(agent, Math.max(delays.get(agent) ?? 0, seconds));
  }
  return Math.round((delays.get(PRODUCT_TOKEN) ?? delays.get('*') ?? 0) * 1000);
}

/** A link may reach one page with doubled slashes, with a query, or by the name of its folder's index. */
function spellingsOf(url: string): string[] {
  const plain = url.replace(/(?<!^https?:)\/{2,}/g, '/');
  return [
    url,
    plain,
    plain.replace(/\/$/, '/index.html'),
    plain.replace(/\/index\.html$/, '/'),
    plain.replace(/\?.*/, ''),
  ];
}

function spellPattern(pattern: string): string {
  const anchor = pattern.endsWith('$') ? '$' : '';
  const body = anchor ? pattern.slice(0, -1) : pattern;
  return body.split('*').map(spellLiteral).join('*') + anchor;
}

/** Section 2.2.2: unreserved characters are unescaped. Section 2.2.3: a literal `*` or `$` is escaped. */
function spellLiteral(text: string): string {
  const escapeOf = (character: string): string => `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
  const escapedOnce = encodeURI(text).replace(/%25([\da-f]{2})/gi, '%$1');
  return normalizeEscapes(escapedOnce).replace(/[*$']/g, escapeOf);
}
