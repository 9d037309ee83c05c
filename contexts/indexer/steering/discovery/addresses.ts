import { isIP } from 'node:net';
import { clipped } from '../../../common/clipped.ts';
import { URL_LENGTH_LIMIT } from '../../../sites/basics/limits.ts';

/** Where a candidate is. Two that differ only in their scheme are one. */
export interface CandidateAddress {
  /** Null for a bare name, of which both are tried. */
  scheme: 'http' | 'https' | null;
  /** In ASCII and lower case, with its port unless that is the default. */
  host: string;
  /** Begins and ends with `/`. */
  path: string;
}

const SCHEME = /^[a-z][a-z\d+.-]*:\/\//i;
const HOST_NAME = /^(?=.{1,253}$)(?:(?!-)[a-z\d_-]{1,63}(?:\.|$))+$/;
const PAGE_NAME = /\/[^/]*\.(?:[sx]?html?|php\d?|aspx?|jsp|cfm|cgi|pdf|xml|txt)$/i;
const RANGES = [
  /^\d+(\.\d+){1,3}\s*\/\s*\d{1,2}$/, // 10.0.0.0/8
  /^\d+(\.\d+){3}\s*(\/|\s)\s*\d+(\.\d+){3}$/, // with a netmask
  /^\[?[\da-f]*:[\da-f]*:[\da-f:.]*\]?\s*(\/\s*\d{1,3}|[-–]\s*\S+|\*)$/i, // IPv6
  /^(?=.*([-–*x[{]|\.\.))(?=.*\d)([\d*x[\]{}\s–,-]+\.+){2,}[\d*x[\]{}\s–,.-]+(:\d+)?\/?$/i, // 10.0.0.1-9, 10.0.*.*
  /^\d+(\.\d+)?\.\*$/,
  /^[^/]+:\d+[-–]\d+\/?$/, // of ports
];

/** Discovery goes only where it is pointed to, by name. */
export function refuseRange(text: string): void {
  // After a scheme, `/24` could be a folder, and with its closing slash it is one.
  if (text.length > 200 || !RANGES.some((range) => range.test(text.replace(SCHEME, '')))) return;
  throw new Error(`${quoted(text)} is a range of addresses, and aglets never scans one. Name each site by itself.`);
}

/** A URL or a bare name, as people write them. A page stands for the folder that it lies in. */
export function parseAddress(text: string): CandidateAddress {
  refuseRange(text);
  const hasScheme = SCHEME.test(text);
  const full = hasScheme ? text : `http://${text.replace(/^\/\//, '')}`;
  // A space may be part of a path, but more likely parts two addresses.
  const url = /\s/.test(text) || text.length > URL_LENGTH_LIMIT ? null : URL.parse(full);
  if (url && !/^https?:$/.test(url.protocol)) throw new Error(`${quoted(text)} is not an http or https address.`);
  if (url?.username || url?.password)
    throw new Error(`An address at ${url.host} holds a user name, as an e-mail address does. Give the site alone.`);
  if (url?.hostname.includes('*')) throw new Error(`${quoted(text)} is a pattern. Give it to \`aglets scope add\`.`);
  if (!url || !isHostAsWritten(url, full, hasScheme))
    throw new Error(`${quoted(text)} is not a site's address, such as example.org or https://example.org/docs/`);

  const isSecure = url.protocol === 'https:' || (!hasScheme && url.port === '443');
  const port = isSecure && url.port === '443' ? '' : url.port;
  return {
    scheme: isSecure ? 'https' : hasScheme ? 'http' : null,
    host: url.hostname.replace(/\.$/, '') + (port && `:${port}`),
    path: url.pathname.replace(PAGE_NAME, '/').replace(/\/*$/, '/'),
  };
}

export function urlsOf({ scheme, host, path }: CandidateAddress): string[] {
  return (scheme ? [scheme] : ['https', 'http']).map((each) => `${each}://${host}${path}`);
}

export function describeAddress({ scheme, host, path }: CandidateAddress): string {
  return `${scheme ? `${scheme}://` : ''}${host}${path}`;
}

/** With `www.` or without: the name to which sites commonly redirect. */
export function twinOf(host: string): string {
  return host.startsWith('www.') ? host.slice('www.'.length) : `www.${host}`;
}

export function isHostName(name: string): boolean {
  return HOST_NAME.test(name) && !isIP(name);
}

export function isIpAddress(host: string): boolean {
  return host.startsWith('[') || isIP(host.replace(/:\d+$/, '')) > 0;
}

/** Whoever types one of these knows where it leads. Where any other name leads is up to its owner. */
export function isLiteral(host: string): boolean {
  return isIpAddress(host) || /^localhost(:\d+)?$/.test(host);
}

export function quoted(text: string): string {
  return JSON.stringify(clipped(text, 80));
}

/** To a URL parser, a rank such as `17` or a score such as `1.5` is an IP address, and any word is a host. */
function isHostAsWritten({ hostname }: URL, full: string, hasScheme: boolean): boolean {
  if (hostname.startsWith('[')) return true;
  if (isIP(hostname)) return /\/\/([^:/?#]*)/.exec(full)?.[1] === hostname;
  const isPlainlyHost =
    hasScheme || /\.(?:[a-z]{2,}|xn--.+)\.?$|^localhost$/.test(hostname) || /[a-z]:\d+(\/|$)/i.test(full);
  return isPlainlyHost && isHostName(hostname);
}
