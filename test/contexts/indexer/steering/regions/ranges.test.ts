import { BlockList } from 'node:net';
import { expect } from 'chai';
import fc from 'fast-check';
import { isIpv4, normalizeRange, parseAddress, parseRange } from '../../../../../atp/addresses/address-range.ts';
import { AddressMap } from '../../../../../contexts/indexer/steering/regions/address-map.ts';

describe('address ranges', () => {
  const spellings = {
    '192.0.2.77/24': '192.0.2.0/24',
    '192.0.2.0 / 255.255.255.128': '192.0.2.0/25',
    '192.0.2.0 – 192.0.2.255': '192.0.2.0/24',
    '192.0.2.1-192.0.2.2': '192.0.2.1-192.0.2.2',
    '192.0.2.1/32': '192.0.2.1',
    '0.0.0.0/0': '0.0.0.0/0',
    '::/0': '::/0',
    '::ffff:0:0/96': '0.0.0.0/0',
    '::ffff:192.0.2.0/120': '192.0.2.0/24',
    '::FFFF:c000:201-192.0.2.9': '192.0.2.1-192.0.2.9',
    '2001:0DB8:0:0::/32': '2001:db8::/32',
    '[2001:db8::1]-2001:db8::5': '2001:db8::1-2001:db8::5',
  };
  for (const [typed, spelt] of Object.entries(spellings))
    it(`reads ${typed} as ${spelt}`, () => expect(normalizeRange(typed)).to.equal(spelt));

  const faults = {
    '192.0.2.0/33': 'from 0 to 32',
    '192.0.2.0/': 'from 0 to 32',
    '192.0.2.0/255.0.255.0': 'from 0 to 32',
    '2001:db8::/255.255.255.0': 'from 0 to 128',
    '::ffff:192.0.2.0/24': 'Write it as IPv4: 192.0.2.0/BITS',
    '192.0.2.256': 'not an IP address',
    '192.0.2.1-9': '"9" is not an IP address',
    '192.000.002.001': 'leading zero',
    '192.0.2.9-192.0.2.1': 'ends before it begins',
    '192.0.2.1-2001:db8::1': 'one end is IPv4',
  };
  for (const [typed, reason] of Object.entries(faults))
    it(`refuses ${typed}`, () => expect(() => parseRange(typed)).to.throw(reason));

  it("agrees with Node's own subnets, and reads what it writes", () => {
    fc.assert(
      fc.property(fc.ipV6(), fc.ipV6(), fc.integer({ min: 0, max: 128 }), (base, other, bits) => {
        fc.pre(bits >= 96 || !isIpv4(parseAddress(base) as bigint));
        const list = new BlockList();
        list.addSubnet(base, bits, 'ipv6');
        const range = parseRange(`${base}/${bits}`);
        const address = parseAddress(other) as bigint;
        expect(range.first <= address && address <= range.last).to.equal(list.check(other, 'ipv6'));
        expect(parseRange(normalizeRange(`${base}/${bits}`))).to.deep.equal(range);
      }),
    );
  });

  it('gives an address to the smallest range around it', () => {
    const map = new AddressMap();
    map.add('country', ['10.0.0.0/8', '10.1.2.0/24', '2001:db8::/32']);
    map.add('city', ['10.1.0.0/16', '10.255.255.255-11.0.0.4']);
    const expected = {
      '9.255.255.255': undefined,
      '10.0.0.0': 'country',
      '::ffff:10.1.1.255': 'city',
      '10.1.2.0': 'country',
      '10.1.3.0': 'city',
      '10.2.0.0': 'country',
      '10.255.255.255': 'city',
      '11.0.0.4': 'city',
      '11.0.0.5': undefined,
      '2001:db8::1%eth0': 'country',
      '::10.0.0.1': undefined,
    };
    for (const [address, region] of Object.entries(expected))
      expect(map.regionOf(parseAddress(address) as bigint), address).to.equal(region);
  });

  it('finds the same range as a look at all of them', () => {
    const ends = fc.tuple(fc.nat(255), fc.nat(255)).map((both) => both.sort((a, b) => a - b));
    const check = (ranges: number[][]): void => {
      const map = new AddressMap();
      for (const [first, last] of ranges) map.add(`${first},${last}`, [`10.0.0.${first}-10.0.0.${last}`]);
      const inOrder = ranges.toSorted((a, b) => a[1] - a[0] - (b[1] - b[0]) || b[0] - a[0]);
      for (let byte = 0; byte < 256; byte++) {
        const expected = inOrder.find(([first, last]) => first <= byte && byte <= last)?.join();
        expect(map.regionOf(parseAddress(`10.0.0.${byte}`) as bigint)).to.equal(expected);
      }
    };
    fc.assert(fc.property(fc.uniqueArray(ends, { selector: String }), check), { numRuns: 30 });
  });
});
