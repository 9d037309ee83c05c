import { isIPv6 } from 'node:net';
import { parseAddress } from './address-range.ts';

const IPV4_IN_IPV6 = /^::ffff:(?=\d+\.)/i;

/** What a limit counts as one client: an IPv4 address, or the /64 of an IPv6 one, since a subscriber has all of that. */
export function networkOf(address: string): string {
  const plain = address.replace(IPV4_IN_IPV6, '');
  if (!isIPv6(plain)) return plain;
  const prefix = (parseAddress(plain) as bigint) >> 64n;
  return [48n, 32n, 16n, 0n].map((shift) => ((prefix >> shift) & 0xffffn).toString(16)).join(':');
}

export function isLoopback(address: string): boolean {
  return address === '::1' || address.replace(IPV4_IN_IPV6, '').startsWith('127.');
}
