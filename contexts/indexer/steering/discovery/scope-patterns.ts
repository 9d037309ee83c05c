import { type CandidateAddress, isHostName, isIpAddress, parseAddress, quoted, refuseRange } from './addresses.ts';

export interface ScopePattern {
  /** `example.org`, `*.example.org` or `*`, in ASCII, with a port unless it is the default. */
  pattern: string;
  /** Its hosts may have private addresses. */
  isPrivate: boolean;
  /** The most candidates that links may bring under it. */
  limit: number;
}

export const DEFAULT_SCOPE_LIMIT = 2000;

/** The one spelling of a pattern. */
export function parsePattern(text: string): string {
  const given = text.trim();
  refuseRange(given);
  const bare = given.replace(/^https?:\/\//i, '').replace(/\/$/, '');
  if (bare === '*') return bare;
  const name = bare.replace(/^\*?\./, '');
  const host = /[*/?#]/.test(name) ? undefined : hostIn(`${/^https:/i.test(given) ? 'https' : 'http'}://${name}`);
  if (host && name === bare) return host;
  if (host && isHostName(host.replace(/:\d+$/, ''))) return `*.${host}`;
  throw new Error(
    `${quoted(text)} is not a host pattern, such as example.org, *.example.org or *.example.org:8080. ` +
      'A pattern has no path, and a * only at its start.',
  );
}

/** The patterns that would match a host, the narrowest first. A wildcard matches names only, and no other port. */
export function patternsFor(host: CandidateAddress['host']): string[] {
  if (isIpAddress(host)) return [host];
  const labels = host.split('.');
  const domains = labels.map((_, index) => `*.${labels.slice(index).join('.')}`);
  return [host, ...domains, ...(host.includes(':') ? [] : ['*'])];
}

function hostIn(url: string): string | undefined {
  try {
    return parseAddress(url).host;
  } catch {
    return undefined;
  }
}
