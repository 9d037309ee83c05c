import { isIP } from 'node:net';

/** Both ends belong to it. An IPv4 address is the same number as its mapped form, `::ffff:a.b.c.d`. */
export interface AddressRange {
  first: bigint;
  last: bigint;
}

const MAPPED = 0xffffn << 32n;
const ALL_OF_IPV4 = 0xffff_ffffn;
const FORMS = 'Write it as 192.0.2.0/24, 192.0.2.10-192.0.2.99 or 2001:db8::/32.';

export function parseAddress(text: string): bigint | undefined {
  const address = text.replace(/^\[(.*)\]$/, '$1');
  const family = isIP(address);
  if (family === 0) return undefined;
  if (family === 4) return MAPPED | address.split('.').reduce((value, byte) => (value << 8n) | BigInt(byte), 0n);
  const [head = [], tail = []] = shortIpv6(address.replace(/%.*/, ''))
    .split('::')
    .map((half) => half.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  return BigInt(`0x${groups.map((group) => group.padStart(4, '0')).join('')}`);
}

export function isIpv4(address: bigint): boolean {
  return (address & ~ALL_OF_IPV4) === MAPPED;
}

/** Reads one address, `ADDRESS/BITS`, `ADDRESS/NETMASK` or `FIRST-LAST`. A CIDR range may begin with any of its addresses. */
export function parseRange(typed: string): AddressRange {
  const text = typed.normalize('NFKC').trim();
  const fault = (reason: string): Error => new Error(`"${text}" is not an address range: ${reason}`);
  const read = (part: string): bigint => {
    const address = parseAddress(part.trim());
    if (address !== undefined) return address;
    if (/(^|\.)0\d+\.|\.0\d+$/.test(part.trim())) throw fault('a leading zero may mean octal. Leave it out.');
    throw fault(`"${part.trim()}" is not an IP address. ${FORMS}`);
  };

  const [, base, suffix = ''] = /^([^/]*)\/(.*)$/s.exec(text) ?? [];
  if (base !== undefined) {
    const address = read(base);
    const width = base.includes(':') ? 128 : 32;
    const bits = prefixLength(suffix.trim(), width);
    if (!(bits <= width)) throw fault(`after the slash comes a number of bits from 0 to ${width}.`);
    // Taken at its word, ::ffff:192.0.2.0/24 would hold all of IPv4.
    if (isIpv4(address) && width - bits > 32)
      throw fault(`a mapped address takes 96 to 128 bits. Write it as IPv4: ${formatAddress(address)}/BITS.`);
    const hosts = (1n << BigInt(width - bits)) - 1n;
    return { first: address & ~hosts, last: address | hosts };
  }

  const [from = '', to = from, ...more] = text.split(/[\p{Pd}−]/u);
  if (more.length > 0) throw fault(`it has several dashes. ${FORMS}`);
  const [first, last] = [read(from), read(to)];
  if (isIpv4(first) !== isIpv4(last)) throw fault('one end is IPv4 and the other IPv6. Give two ranges.');
  if (first > last) throw fault('it ends before it begins. Put the lower address first.');
  return { first, last };
}

/** The one spelling of a range: CIDR where that can say it. */
function formatRange({ first, last }: AddressRange): string {
  if (first === last) return formatAddress(first);
  const hosts = last - first;
  const isBlock = (hosts & (hosts + 1n)) === 0n && (first & hosts) === 0n;
  if (!isBlock) return `${formatAddress(first)}-${formatAddress(last)}`;
  return `${formatAddress(first)}/${(isIpv4(first) ? 32 : 128) - hosts.toString(2).length}`;
}

export function normalizeRange(text: string): string {
  return formatRange(parseRange(text));
}

function formatAddress(address: bigint): string {
  if (isIpv4(address)) return [24n, 16n, 8n, 0n].map((shift) => (address >> shift) & 0xffn).join('.');
  const digits = address.toString(16).padStart(32, '0');
  return shortIpv6(digits.replace(/(.{4})(?!$)/g, '$1:'));
}

/** As RFC 5952 spells it, and without a dotted end. */
function shortIpv6(address: string): string {
  return new URL(`http://[${address}]`).hostname.slice(1, -1);
}

/** NaN if it is neither a number nor, for IPv4, a netmask. */
function prefixLength(text: string, width: number): number {
  if (/^\d{1,3}$/.test(text)) return Number(text);
  const mask = width === 32 && isIP(text) === 4 ? parseAddress(text) : undefined;
  if (mask === undefined) return Number.NaN;
  return /^(1*)0*$/.exec((mask & ALL_OF_IPV4).toString(2).padStart(32, '0'))?.[1]?.length ?? Number.NaN;
}
