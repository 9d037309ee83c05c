import { RecentMap } from '../../lib/recent-map.ts';
import { AtpError } from '../error.ts';

export const DEFAULT_PORT = 4434;

const DEFAULT_PORTS = { atp: DEFAULT_PORT, atps: DEFAULT_PORT, http: 80, https: 443 };
type Scheme = keyof typeof DEFAULT_PORTS;

export interface AtpAddress {
  scheme: Scheme;
  /** `atp(s)://host:port`, with the port always written, or a tunnel's URL without a closing slash. */
  server: string;
  /** In lower case, and an IPv6 address without its brackets. */
  host: string;
  port: number;
  /** Empty for the default context. */
  context: string;
  /** The canonical address of the context. */
  url: string;
}

const ADDRESS =
  /^(atps?|https?):\/\/(\[[\da-f:.]+\]|[^\s/\\:@?#[\]]+)(?::(\d+))?(\/[^\s\\?#]*)?(?:\?([^#]*))?(?:#\S*)?$/i;
const CONTEXT_QUERY = /^context=(.*)$/;
const CONTEXT_NAME = /^(\w[\w.-]{0,63})?$/;
const MAX_HOST_LENGTH = 253;
const MAX_PATH_LENGTH = 256;

/** ATP/0.1 has these other names for the unnamed context. */
const DEFAULT_CONTEXT_NAMES = ['default', 'cxt'];

/** Every message and hop reads the same few addresses several times. */
const lately = new RecentMap<string, AtpAddress>(256);

/** Whether `name` can name a context; the empty name is the default context's. */
export function isContextName(name: string): boolean {
  return CONTEXT_NAME.test(name);
}

/**
 * Reads `atp(s)://host[:port][/context]`, or a tunnel's `http(s)://host[:port][/path][?context=name]`.
 * A `#fragment`, which names an aglet and not a place, is dropped.
 */
export function parseAtpAddress(url: string): Readonly<AtpAddress> {
  const address = lately.get(url) ?? Object.freeze(read(url));
  if (url.length <= MAX_PATH_LENGTH && !lately.has(url)) lately.set(url, address);
  return address;
}

function read(url: string): AtpAddress {
  const [, writtenScheme = '', writtenHost = '', writtenPort, path = '', query] = ADDRESS.exec(url) ?? [];
  const scheme = writtenScheme.toLowerCase() as Scheme;
  const isTunnel = isTunnelled({ scheme });
  const name = isTunnel ? CONTEXT_QUERY.exec(query ?? 'context=')?.[1] : path.replace(/^\/|\/$/g, '');
  if (!scheme || name === undefined || (query !== undefined && !isTunnel)) {
    throw badAddress(url, 'it must have the form atp(s)://host[:port][/context] or http(s)://host/path[?context=name]');
  }

  const hostname = canonicalHost(writtenHost);
  if (!hostname) throw badAddress(url, 'its host is neither a name nor an IP address');
  const port = Number(writtenPort ?? DEFAULT_PORTS[scheme]);
  if (port < 1 || port > 65_535) throw badAddress(url, 'its port must be from 1 to 65535');
  if (!isContextName(name)) throw badAddress(url, 'a context is named by up to 64 letters, digits, "_", "." and "-"');

  const origin = `${scheme}://${hostname}:${port}`;
  const tunnel = isTunnel ? new URL(origin + path) : undefined;
  if (tunnel && tunnel.pathname.length > MAX_PATH_LENGTH) {
    throw badAddress(url, `its path is longer than ${MAX_PATH_LENGTH} characters`);
  }
  const server = tunnel ? tunnel.href.replace(/\/+$/, '') : origin;
  const context = DEFAULT_CONTEXT_NAMES.includes(name) ? '' : name;
  return { scheme, server, host: hostname.replace(/[[\]]/g, ''), port, context, url: contextUrl(server, context) };
}

/** A tunnel's path belongs to the web server, so there a context is named in the query. */
export function contextUrl(server: string, context: string): string {
  return context && server.startsWith('http') ? `${server}/?context=${context}` : `${server}/${context}`;
}

export function isTunnelled({ scheme }: Pick<AtpAddress, 'scheme'>): boolean {
  return scheme === 'http' || scheme === 'https';
}

export function usesTls({ scheme }: Pick<AtpAddress, 'scheme'>): boolean {
  return scheme === 'atps' || scheme === 'https';
}

/** `URL` gives a host one spelling (case, punycode, IPv6 zeros) only under a scheme that it knows. */
function canonicalHost(host: string): string | undefined {
  try {
    const { hostname } = new URL(`http://${host}`);
    return hostname.length <= MAX_HOST_LENGTH ? hostname : undefined;
  } catch {
    return undefined;
  }
}

function badAddress(url: string, reason: string): AtpError {
  return new AtpError(
    'bad-address',
    `${JSON.stringify(url)} is not an ATP address: ${reason}. An example is atp://example.org:${DEFAULT_PORT}.`,
  );
}
