import { asServed } from '../repository/territory.ts';

// People copy a page's address from a browser, a mail or a spreadsheet, and seldom as the index spells it.

const TRACKING = /^(utm_\w+|fbclid|gclid|msclkid|mc_[ce]id)(=|$)/i;
const WRAPPED = /^[<"'“‘]+|[>"'”’]+$/g;

/** Without its fragment. One that has no scheme gets `https`. */
export function parsePastedUrl(text: string): string {
  const bare = text
    .replace(/[\u200B\uFEFF]/g, '')
    .trim()
    .replace(WRAPPED, '');
  const url = URL.parse(/^[a-z][a-z\d+.-]*:\/\//i.test(bare) ? bare : `https://${bare}`);
  if (!url || !['http:', 'https:'].includes(url.protocol) || bare.startsWith('/')) {
    throw new Error(`"${text}" is not a page's address. Give a whole URL, such as https://example.org/news/a.html`);
  }
  return `${url.origin}${url.pathname}${url.search}`;
}

/** The same path at each of these origins that differs at most in its scheme and `www`. Its own comes first. */
export function atKnownOrigins(url: string, roots: string[]): string[] {
  const { origin } = new URL(url);
  const nameOf = (address: string): string => address.replace(/^https?:\/\/(www\.)?/, '');
  const alike = roots.filter((root) => nameOf(root) === nameOf(`${origin}/`));
  const ownFirst = alike.toSorted((one, other) => Number(other === `${origin}/`) - Number(one === `${origin}/`));
  return ownFirst.map((root) => root + url.slice(origin.length + 1));
}

/** The one of these URLs that is meant, if any. The closest spelling wins. */
export function meantAmong(url: string, known: string[]): string | undefined {
  const bySpelling = new Map(known.map((each) => [asServed(each), each]));
  const [, path = '', query = ''] = /^([^?]*)\??(.*)$/s.exec(url) ?? [];
  const kept = query.split('&').filter((parameter) => parameter && !TRACKING.test(parameter));
  const paths = [path, path.replace(/\/index\.html?$/, '/'), `${path}/`, path.replace(/\/$/, ''), `${path}.html`];
  const spellings = [url, ...paths.map((each) => (kept.length > 0 ? `${each}?${kept.join('&')}` : each))];
  return spellings.map((spelling) => bySpelling.get(asServed(spelling))).find(Boolean);
}

export function asFolder(url: string): string {
  const [path = ''] = url.split('?', 1);
  return `${path.replace(/\/(index\.html?|\*)?$/, '')}/`;
}
