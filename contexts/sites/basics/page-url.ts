import { cleanLink } from './idle-parameters.ts';
import { URL_LENGTH_LIMIT } from './limits.ts';

/** The absolute `http(s)` URL that `href` leads to, without its fragment. */
export function resolveLink(href: string, base?: string): string | undefined {
  const url = URL.parse(href, base);
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') return undefined;
  return url.href.split('#', 1)[0];
}

/**
 * Of these resolved links, the ones that lie on `site`: each once, and spelt as its page is.
 * Many servers do not take `index.htm` for a folder's page, so that stands for both, and one may prove to be an alias.
 */
export function pageUrlsOn(site: string, links: Iterable<string>): string[] {
  const urls = new Set<string>();
  for (const written of links) {
    const link = cleanLink(written);
    if (link.length > URL_LENGTH_LIMIT || !link.startsWith(site)) continue;
    urls.add(withoutIndexName(link));
    if (withoutQuery(link).endsWith('/index.htm')) urls.add(link);
  }
  return [...urls];
}

export function withoutIndexName(url: string): string {
  return url.replace(/^([^?]*\/)index\.html?(?=\?|$)/, '$1');
}

/** Any URL but a folder's stays as it is. */
export function withIndexName(url: string): string {
  return url.replace(/^([^?]*\/)(?=\?|$)/, '$1index.html');
}

/** The folders on `site` that these links name as `dir/index.html`. */
export function namedFoldersOn(site: string, links: string[]): string[] {
  return pageUrlsOn(
    site,
    links.filter((link) => link.includes('/index.html') && withoutQuery(link).endsWith('/index.html')),
  );
}

/** With the scheme of `site`, if it has that site's host. */
export function inSchemeOf(site: string, url: string): string {
  const respelt = site.slice(0, site.indexOf(':')) + url.slice(url.indexOf(':'));
  return respelt.startsWith(site.slice(0, site.indexOf('/', 'https://'.length) + 1)) ? respelt : url;
}

/** What the `content` of a `meta` refresh says, as the HTML standard reads it. Undefined if it names no address. */
export function refreshIn(content: string): { href: string; isImmediate: boolean } | undefined {
  const [, seconds, rest = ''] =
    /^(?=[\d.])(\d*)(?:\.[\d.]*)?(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(.*)/is.exec(content.trim()) ?? [];
  const href = /^['"]/.test(rest) ? rest.slice(1).split(rest.charAt(0), 1)[0] : rest;
  return href ? { href, isImmediate: Number(seconds) === 0 } : undefined;
}

/** The entries whose links lie on `site`, by the URLs of their pages. */
export function byPageOn<Value>(site: string, byLink: Map<string, Value>): Map<string, Value> {
  return new Map([...byLink].flatMap(([link, value]) => pageUrlsOn(site, [link]).map((url) => [url, value])));
}

/** The same for all URLs that differ only in needless escapes or their case, which RFC 3986 holds to be one URL. */
export function normalizeEscapes(url: string): string {
  if (!url.includes('%')) return url;
  return url.replace(/%[\da-f]{2}/gi, (escaped) => {
    const character = String.fromCharCode(Number.parseInt(escaped.slice(1), 16));
    return /[\w.~-]/.test(character) ? character : escaped.toUpperCase();
  });
}

/** Doubled slashes would give one page endless names, and names that robots.txt does not cover. */
export function withoutDoubledSlashes(site: string, url: string): string {
  const tidy = url.slice(site.length - 1).replace(/^[^?]*/, (path) => path.replace(/\/{2,}/g, '/'));
  return site + tidy.slice(1);
}

export function withoutQuery(url: string): string {
  return url.split('?', 1)[0] as string;
}

/** With its last slash. */
export function folderOf(url: string): string {
  const address = withoutQuery(url);
  return address.slice(0, address.lastIndexOf('/') + 1);
}
