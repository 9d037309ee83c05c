import { expect } from 'chai';
import { checkDigest } from '../../../contexts/sites/digests/schema.ts';
import { makePages } from '../../../contexts/sites/made-content.ts';
import { checkOwnContent } from '../../../lib/services/own-content.ts';
import { digestOf, failureOf, SITE, useSites } from './fixture.ts';

describe("A visitor's own selections and content", () => {
  const host = useSites();
  const ld = (json: string) => `<script type="application/ld+json">${json}</script>`;

  async function serving(html: string) {
    const site = await host({ 'index.html': html, 'unlinked.html': 'Secret' });
    const { service } = site;
    await service.survey();
    const read = async (rules) => (await service.read([SITE], rules))[0];
    async function make(content, rules = {}, url = SITE) {
      const [reading] = await makePages([{ url, content }], rules, {
        bill: { charge() {}, chargeSince() {}, async pace() {} },
        read: (urls) => service.read(urls, rules),
        load: (version) => service.getContents([version]),
        keep: (made, how) => service.keepMade(made, how),
      });
      return reading.status === 'page' ? (await service.getContents([reading.version]))[0] : reading;
    }
    return { read, make, write: (files) => site.write(files) };
  }

  const SELECTIONS: [what: string, html: string, query: unknown, found: unknown[], rules?: object][] = [
    ['the words of each match', '<ul><li>a<b>b</b><p>c<script>x</script><li> d\n e', 'li', ['ab c', 'd e']],
    ['attributes', '<a data-Price=1></a><a></a><a data-price="">', { css: 'a', attribute: 'data-Price' }, ['1', '']],
    ['the source of a script', '<script id=s>{"a": 1}</script>', '#s', ['{"a": 1}']],
    [
      'nothing that is ignored',
      '<p>a<i>b</i> 12<p class=x>c',
      'p',
      ['a'],
      { ignore: ['i', '.x'], ignorePatterns: ['\\d+'] },
    ],
    ['the head and the content', '<title>t</title><p>a<main><p>b', 'title, p', ['t', 'b'], { content: 'main' }],
    ['no server-side code', '<script>a<?php $key = 1 ?></script>', 'script', ['a']],
    ['none in an attribute', '<a title="<?php f("x"); key="k" ?>">', { css: 'a', attribute: 'key' }, []],
    ['no match on such code', '<a title="<?php $key = 1 ?>">a</a>', '[title*=key]', []],
    [
      'JSON-LD by type, at any depth',
      ld('{"a":[{"@type":["x","https://schema.org/Offer"]}]}') + ld('{"@type":"Other",'),
      { jsonLd: 'Offer' },
      [{ '@type': ['x', 'https://schema.org/Offer'] }],
    ],
    [
      'the outermost JSON-LD, through the slips of templates',
      ld('/*<![CDATA[*/{"@graph":[{"a":"b\nc","d":{}}]};/*]]>*/') + ld('[{"e":1}]'),
      { jsonLd: '*' },
      [{ a: 'b c', d: {} }, { e: 1 }],
    ],
  ];
  it('finds what each kind of query asks for', async () => {
    const { read, write } = await serving('');
    for (const [what, html, query, found, rules] of SELECTIONS) {
      write({ 'index.html': html });
      expect((await read({ ...rules, select: { query } })).selected, what).to.eql({ query: found });
    }
  });

  it('names a wrong query, damaged JSON-LD, and a query that finds too much', async () => {
    const { read } = await serving(`${ld('{"@type":"Offer",}')}<p>${'word '.repeat(60_000)}`);
    expect(await failureOf(read({ select: { a: 'p[' } }))).to.include('"p["');
    expect(await failureOf(read({ select: { a: { css: 'p', attr: 'id' } } }))).to.include('select.a');
    expect((await read({ select: { a: { jsonLd: 'Offer' } } })).reason).to.include('JSON-LD is damaged');
    expect((await read({ select: { all: 'p' } })).reason).to.include('"all"');
  });

  it('gives content the form that all content has', async () => {
    const { make } = await serving('<title>Page</title><p>Words');
    const fields = { on: new Date(0), b: [1, 'x'], none: undefined };
    expect(await make({ text: ' a\n\0b\ud800', links: ['b#x', 'a', 'b'], fields })).to.eql({
      title: '',
      description: '',
      text: 'a b\ufffd',
      links: [`${SITE}a`, `${SITE}b`],
      fields: { b: [1, 'x'], on: '1970-01-01T00:00:00.000Z' },
    });
    const kept = await make({ keepsPage: true, fields: { a: 1 } });
    expect(kept).to.deep.include({ title: 'Page', text: 'Words', fields: { a: 1 } });
    expect((await make({ links: ['mailto:a@example.org'] })).reason).to.include('mailto:');
  });

  it('keeps content only for public pages', async () => {
    const { make, read } = await serving('<meta name=robots content=noindex><p>Words');
    expect(await read({ select: { p: 'p' } })).to.eql({ url: SITE, status: 'absent', reason: 'noindex' });
    expect(await make({ text: 'x' })).to.include({ status: 'absent', reason: 'noindex' });
    expect(await make({ text: 'x' }, {}, `${SITE}unlinked.html`)).to.include({ status: 'absent', reason: 'missing' });
  });

  it("binds content by its page's snippet rules", async () => {
    const limited = await serving('<meta name=robots content="max-snippet:20"><p>Words');
    expect((await limited.make({ text: 'x' })).snippetRules).to.eql({ maxLength: 20 });
    const { make } = await serving('<h1>Open</h1><p>Some <b data-nosnippet>hidden</b>');
    const rulesAfter = async (text, select) => (await make({ text }, { select })).snippetRules;
    expect(await rulesAfter('Open', { a: 'h1' })).to.equal(undefined);
    for (const [text, select] of [['HIDDEN', { a: 'p' }], ['HIDDEN', { a: 'b' }], ['HIDDEN'], ['hidden', { a: 'h1' }]])
      expect(await rulesAfter(text, select)).to.eql({ maxLength: 0 });
  });

  it('refuses content that would not arrive as it is, by name', () => {
    const WRONG: [unknown, string][] = [
      [null, 'The content is null'],
      [{ price: 1 }, 'unknown member "price"'],
      [{ title: ['a'] }, 'The title is a list'],
      [{ fields: new Map() }, 'is a Map'],
      [{ fields: { price: Number.NaN } }, '"price" is NaN'],
      [{ fields: { a: { b: 1 } } }, '"a" is an object'],
      [{ fields: { a: [null] } }, 'An item of the field "a" is null'],
      [{ fields: { on: new Date('x') } }, 'an invalid date'],
      [{ fields: { 'a b': 1 } }, '"a b" needs another name'],
      [{ fields: { a: 'x'.repeat(1001) } }, 'the limit is 1000'],
      [{ keepsPage: true, text: '' }, 'Leave yours out'],
    ];
    for (const [content, words] of WRONG) expect(() => checkOwnContent(content)).to.throw(words);
  });

  it('refuses a digest with an unknown field, by name', () => {
    const change = { change: 'added', url: SITE, version: 'v', content: {} };
    expect(() => checkDigest(digestOf([change]))).to.throw('unknown field "changes.0.content"');
    expect(() => checkDigest({ ...digestOf([]), prices: [] })).to.throw('unknown field "prices"');
  });
});
