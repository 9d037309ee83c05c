import { type AddressRange, parseAddress, parseRange } from '../../../atp/addresses/address-range.ts';

const ALL_OF_IPV4 = parseRange('0.0.0.0/0');

/** Gives the test of whether an address is in one of these ranges. An IPv4 range holds its `::ffff:` forms too. */
export function proxyMatcher(texts: readonly string[]): (address: string) => boolean {
  const ranges = texts.map(parseProxyRange);
  // express asks about a closed socket's address too, which is undefined.
  return (text = '') => {
    const address = parseAddress(text);
    return address !== undefined && ranges.some(({ first, last }) => first <= address && address <= last);
  };
}

/** Returns the text without the space around it, if it is an address or a range. */
export function checkProxyRange(text: string): string {
  parseProxyRange(text);
  return text.trim();
}

function parseProxyRange(text: string): AddressRange {
  let range: AddressRange;
  try {
    range = parseRange(text);
  } catch (cause) {
    const advice = 'Give a proxy as an IP address or a range, such as 127.0.0.1, 10.0.0.0/8 or 2001:db8::/32.';
    throw new Error(advice, { cause });
  }
  if (range.first <= ALL_OF_IPV4.first && ALL_OF_IPV4.last <= range.last) {
    throw new Error("A range of every address would let anybody claim any address. Give the proxy's own.");
  }
  return range;
}
