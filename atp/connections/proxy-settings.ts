import { BlockList, isIP } from 'node:net';
import querystring from 'node:querystring';

export interface HttpProxy {
  /** It holds no password, so messages may show it. */
  origin: string;
  /** The environment variable that names it. */
  variable: string;
  /** What signs in to it. */
  headers: Record<string, string>;
}

type Variables = Record<string, string | undefined>;
type Exemption = (host: string, port: string) => boolean;

/** `http_proxy`, `https_proxy` and `no_proxy`, in either case, read as curl reads them. */
export class ProxySettings {
  readonly #http?: HttpProxy;
  readonly #https?: HttpProxy;
  readonly #exemptions: Exemption[];

  /** Throws if a variable is malformed. */
  constructor(variables: Variables) {
    this.#http = proxyIn(...lookUp('http_proxy', variables));
    this.#https = proxyIn(...lookUp('https_proxy', variables));
    const [variable, list] = lookUp('no_proxy', variables);
    const entries = this.#http || this.#https ? list.toLowerCase().split(/[\s,;]+/) : [];
    this.#exemptions = entries.filter(Boolean).map((entry) => exemptionIn(variable, entry));
  }

  /** Judged by the URL alone. */
  proxyFor(url: URL): HttpProxy | undefined {
    const isSecure = url.protocol === 'https:';
    const host = hostOf(url).replace(/\.$/, '');
    const port = url.port || (isSecure ? '443' : '80');
    if (isLoopback(host) || this.#exemptions.some((exempts) => exempts(host, port))) return undefined;
    return isSecure ? this.#https : this.#http;
  }
}

const isLoopbackAddress = rangeTest('127.0.0.0/8', '::1', '0.0.0.0', '::');

/** Whether a name or an address stands for this machine. */
export function isLoopback(host: string): boolean {
  return /(^|\.)localhost$/.test(host) || isLoopbackAddress(host);
}

/** Without the brackets of an IPv6 address. */
export function hostOf({ hostname }: URL): string {
  return hostname.replace(/[[\]]/g, '');
}

function lookUp(name: string, variables: Variables): [variable: string, value: string] {
  const variable = variables[name]?.trim() ? name : name.toUpperCase();
  return [variable, variables[variable]?.trim() ?? ''];
}

function proxyIn(variable: string, value: string): HttpProxy | undefined {
  if (!value) return undefined;
  const url = URL.parse(value.includes('://') ? value : `http://${value}`);
  // The value is not repeated: in a malformed one, there is no telling which part is the password.
  if (!url || !/^https?:$/.test(url.protocol) || url.pathname !== '/' || url.search || url.hash) {
    throw new Error(
      `The environment variable ${variable} is not the address of an HTTP proxy. Unset it, or write it as ` +
        'http://proxy.example.org:3128 or http://USER:PASSWORD@proxy.example.org:3128, with %23 for # and %2F for / in a password.',
    );
  }
  const credentials = Buffer.from(querystring.unescape(`${url.username}:${url.password}`)).toString('base64');
  const headers: HttpProxy['headers'] = url.username ? { 'proxy-authorization': `Basic ${credentials}` } : {};
  return { origin: url.origin, variable, headers };
}

function exemptionIn(variable: string, entry: string): Exemption {
  const [, written = entry, onlyPort] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  try {
    const matches = isIP(written) || written.includes('/') ? rangeTest(written) : nameTest(written);
    return (host, port) => (onlyPort ?? port) === port && matches(host);
  } catch {
    throw new Error(
      `The environment variable ${variable} holds ${JSON.stringify(entry.replace(/.*@/, ''))}. ` +
        'List only names, addresses and ranges there, such as example.org,10.0.0.0/8.',
    );
  }
}

/** A name covers those under it, and `*` stands for anything. */
function nameTest(name: string): (host: string) => boolean {
  const parts = name.replace(/^\*?\.|\.$/g, '').split('*');
  const pattern = new RegExp(`(^|\\.)${parts.map((part) => part.replace(/\W/g, '\\$&')).join('.*')}$`);
  return (host) => pattern.test(host);
}

function rangeTest(...ranges: string[]): (host: string) => boolean {
  const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');
  const list = new BlockList();
  for (const range of ranges) {
    const [address = '', bits] = range.split('/');
    if (bits === undefined) list.addAddress(address, familyOf(address));
    else list.addSubnet(address, Number.parseInt(bits, 10), familyOf(address));
  }
  return (host) => isIP(host) > 0 && list.check(host, familyOf(host));
}
