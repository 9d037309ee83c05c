import { expect } from 'chai';
import { describeAddress } from '../../../../../contexts/indexer/steering/discovery/addresses.ts';
import { parsePattern, patternsFor } from '../../../../../contexts/indexer/steering/discovery/scope-patterns.ts';
import { readSeedList } from '../../../../../contexts/indexer/steering/discovery/seed-list.ts';

const read = (text: string, column?: string) => readSeedList(Buffer.from(text), column).addresses.map(describeAddress);

const RANGES = [
  ...['192.0.2.0/24', '192.0.2/24', 'http://192.0.2.0/24', '192.0.2.0/255.255.255.0', '192.0.2.1-192.0.2.9'],
  ...['192.0.2.1 - 192.0.2.9', '192.0.2.1-9', '192.0.2.*', '192.0.x.x', '192.*', '192.0.2.[1-9]', '192.0.2.{1..9}'],
  ...['2001:db8::/32', '2001:db8::1-2001:db8::9', 'example.org:80-90'],
];

describe('a seed list', () => {
  it('takes URLs and bare names in one spelling, each once', () => {
    const spellings = {
      'Example.ORG.  # ours': 'example.org/',
      'bücher.example': 'xn--bcher-kva.example/',
      '<https://a.example/docs>': 'https://a.example/docs/',
      'HTTP://b.example:80/news/today.php?id=1,2#top': 'http://b.example/news/',
      'c.example:443': 'https://c.example/',
      'wiki:8080': 'wiki:8080/',
      'http://192.0.2.1/24/': 'http://192.0.2.1/24/',
      '[2001:db8::1]:81': '[2001:db8::1]:81/',
      '1-2.3.example': '1-2.3.example/',
    };
    const text = [...Object.keys(spellings), 'https://example.org/index.html', 'xn--bcher-kva.example'].join('\n');
    expect(read(text)).to.deep.equal(Object.values(spellings));
    expect(readSeedList(Buffer.from(text)).duplicates).to.equal(2);
  });

  const tables = {
    'rank and domain, with no header': '1,a.example\n2,b.example\n',
    'titles, a header and scores':
      'Sites of 2024.01.02;;\n\nScore;Link;Mail\n1.5;a.example;x@a.example\n2;b.example;\n',
    'two columns of hosts': 'Rank,Mail host,Domain\n1,mx.example,a.example\n2,mx.example,b.example\n',
    'a header that comes again': 'url\na.example\nurl\nb.example\n',
  };
  for (const [name, text] of Object.entries(tables))
    it(`finds its column in a table with ${name}`, () =>
      expect(read(text)).to.deep.equal(['a.example/', 'b.example/']));

  it('asks which column is meant when that is open', () => {
    const text = 'old,new\na.example,b.example\n';
    expect(() => read(text)).to.throw('Columns 1 ("old") and 2 ("new") hold addresses. Choose one with --column');
    expect([...read(text, 'New'), ...read(text, '1')]).to.deep.equal(['b.example/', 'a.example/']);
    expect(() => read(text, '3')).to.throw('has no column "3". Give one of "old", "new"');
  });

  it('names every bad line, the first too, and shows no password', () => {
    const lines = [
      'htp://a.example',
      'good.example',
      '',
      'a b.example',
      '17',
      'https://me:secret@c.example',
      '*.example',
    ];
    const fault = expect(() => read(lines.join('\r\n'))).to.throw(
      /Nothing was changed.*line 1:.*line 4:.*line 5:.*line 6:.*line 7:.*scope add/s,
    );
    fault.with.property('message').not.match(/line [23]|secret/);
    expect(() => read('rank,domain\n1,\n2,a.example')).to.throw('line 2: Column 2 holds no address');
    expect(() => read('# nothing\nurl\n')).to.throw('names no site (line 2 has "url")');
  });

  it('refuses ranges of addresses, as the scope does', () => {
    for (const range of RANGES) {
      expect(() => read(`${range}\na.example`), range).to.throw(/line 1: .* never scans/);
      expect(() => parsePattern(range), range).to.throw('never scans');
    }
  });
});

describe('a scope pattern', () => {
  it('has one spelling, and neither a path nor a wildcard inside', () => {
    const given = ['*.Bücher.example', '.edu', 'https://example.org/', '*.example.org:8080', '192.0.2.1', '*'];
    expect(given.map(parsePattern).join(' ')).to.equal(
      '*.xn--bcher-kva.example *.edu example.org *.example.org:8080 192.0.2.1 *',
    );
    for (const text of ['example.org/docs', 'www.*.org', '*example.org', 'a b', '', '*:25'])
      expect(() => parsePattern(text), text).to.throw('is not a host pattern');
  });

  it('matches whole labels, its own port, and an IP address only by name', () => {
    expect(patternsFor('a.example')).to.deep.equal(['a.example', '*.a.example', '*.example', '*']);
    expect(patternsFor('a.example:25')).to.deep.equal(['a.example:25', '*.a.example:25', '*.example:25']);
    expect(patternsFor('192.0.2.1')).to.deep.equal(['192.0.2.1']);
  });
});
