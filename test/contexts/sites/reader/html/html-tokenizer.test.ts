import { expect } from 'chai';
import fc from 'fast-check';
import { parse, serialize } from 'parse5';
import { parseHtml } from '../../../../../contexts/sites/reader/html/html-tree.ts';

const NAMES = `a b p br pre table tr td colgroup select option svg math mi foreignObject script style title textarea
  template noscript plaintext html head body x-y DIV`.split(/\s+/);
const ATTRIBUTES = [
  '',
  ' ',
  '/',
  ' id="a"',
  ' id="b=>"\nid="c"',
  ' a="&amp;"',
  ' b="&not=&not <"',
  " a='b'",
  ' viewbox=""',
  ' a="\r\n"',
];
const SCRAPS = [
  ...' \n\r\t\f\0<>&"=/é😀',
  '\r\n',
  '\ud800',
  'two words',
  '&amp;',
  '&not',
  '&#32;',
  '&#x0A;',
  '&Tab;',
  '&#13;',
  '&#320',
  '&tab;',
  '\x01',
  '<!--',
  '-->',
];

const tag = fc
  .tuple(
    fc.constantFrom('<', '</'),
    fc.constantFrom(...NAMES),
    fc.array(fc.constantFrom(...ATTRIBUTES), { maxLength: 2 }),
  )
  .map(([opening, name, attributes]) => `${opening}${name}${attributes.join('')}>`);
const soup = fc
  .array(fc.oneof(tag, fc.constantFrom(...SCRAPS, '<![CDATA[', ']]>', '<!doctype html>')), { size: 'medium' })
  .map((pieces) => pieces.join(''));

function expectSameTree(source: string) {
  expect(serialize(parseHtml(source))).to.equal(serialize(parse(source, { scriptingEnabled: false })));
}

describe('The quick tokenizer', () => {
  it("gives the tree that parse5's own does, whatever the markup", () => {
    fc.assert(fc.property(soup, expectSameTree), { numRuns: 3000 });
  });

  it('keeps the links and the fallback of a frameset, whose stray text is dropped', () => {
    const source = '<frameset>stray words<frame src="a.html"><noframes><a href="a.html">two words</a></noframes>';
    expect(serialize(parseHtml(source))).to.equal(serialize(parse(source.replace('stray words', ''))));
  });

  it('keeps its place in a long page, of which parse5 drops what it has read', () => {
    expectSameTree('<p id="a">one &amp; <B>two</B>\r\n😀 <!-- three --></p>'.repeat(5000));
  });
});
