import { expect } from 'chai';
import { readRegionTable, writeRegionTable } from '../../../../../contexts/indexer/steering/regions/region-table.ts';

const read = (text: string) => readRegionTable(Buffer.from(text));

const NORTH = {
  name: 'North Coast',
  ranges: ['192.0.2.0/24', '2001:db8::/32'],
  interests: [
    { words: 'Fähre', weight: 2.5 },
    { words: 'tide table', weight: 1 },
  ],
};

describe('a region table', () => {
  const forms = {
    text: 'North Coast: 192.0.2.0 - 192.0.2.255 2001:db8::/32 Fähre=2.5 "tide table"  # ours',
    'text with commas': 'North Coast 192.0.2.0/24, 2001:db8::/32 Fähre=2.5, tide table',
    'text under headings': 'region  ranges  interests\nNorth Coast  192.0.2.0/24 2001:db8::/32  Fähre 2.5 “tide table”',
    'CSV without a header': 'North Coast,192.0.2.0/24,Fähre,2.5\nnorth coast,2001:db8::/32,tide table',
    'lists in cells': 'Interests,Name,IP ranges\n"Fähre=2,5, tide table",North Coast,"192.0.2.0/24\n2001:db8::/32"',
    'a title, two ends, merged cells and decimal commas':
      'Our regions;;;;\nRegion;First IP;Last IP;Keyword;Weight\nNorth Coast;192.0.2.0;192.0.2.255;Fähre;2,5\n;2001:db8::;2001:db8:ffff:ffff:ffff:ffff:ffff:ffff;tide table;',
    'two exports joined': writeRegionTable([NORTH]).repeat(2),
  };
  for (const [form, text] of Object.entries(forms))
    it(`may be ${form}`, () => expect(read(text).regions).to.deep.equal([NORTH]));

  it('may give a range and then its region', () => {
    expect(read('192.0.2.0/24,north').regions).to.deep.equal([
      { name: 'north', ranges: ['192.0.2.0/24'], interests: [] },
    ]);
  });

  it('reads back what it writes', () => {
    const odd = { name: 'A, "B"; C', ranges: [], interests: [{ words: 'C# "2024"', weight: 1e-7 }] };
    expect(read(writeRegionTable([odd, NORTH])).regions).to.deep.equal([odd, NORTH]);
  });

  it('names the columns that it does not read', () => {
    expect(read('region,range,intrest\na,192.0.2.0/24,ferry').ignoredColumns).to.deep.equal(['intrest']);
  });

  const faults: [string, RegExp][] = [
    [
      '# note\na 192.0.2.0/24\n\nb 192.0.2.300\nc 10.0.0.0/8 x=0',
      /line 4: .*192.0.2.300.*\n.*line 5: "0" is not a weight/,
    ],
    ['a 192.0.2.0/24\nb 192.0.2.0-192.0.2.255', /line 2: .* in "a" already, on line 1/],
    ['a 192.0.2.0/24 ski=1\na SKI=2', /line 2: .*weight 1 already/],
    ['Our regions\na 192.0.2.0/24', /line 1: "Our" has no address range/],
    ['a,192.0.2.1,192.0.2.9', /line 1: Two addresses/],
    ['region,range\n,192.0.2.0/24', /line 2: It names no region/],
    ['region,interest\na,ski,ferry', /line 2: "ferry" is under no heading/],
    ['region;interest;weight\na;ski;1,500', /line 2: .*may mean 1500 or 1.500/],
    ['region;interest;weight\na;ski;0,5\na;bus;1.200', /line 3: .*may mark thousands/],
    ['a 192.0.2.0/24 \x1b[32mski', /line 1: .*control character/],
    ['region,range\n', /has no regions/],
  ];
  for (const [text, fault] of faults) it(`is refused with ${fault}`, () => expect(() => read(text)).to.throw(fault));
});
