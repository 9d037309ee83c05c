import { expect } from 'chai';
import fc from 'fast-check';
import { PageParser } from '../../../../contexts/sites/reader/page-parser.ts';
import { linksTo, useSites } from '../fixture.ts';
import { useReaderJobs } from '../reader-jobs.ts';

const SITE = 'https://example.org/';
const LABELS = { noindex: false, nofollow: false };

/** Gives what a parser says of `after` with the precedent of `before`, and checks that against a parsing of its own. */
function reread(before: string, after: string, rules = {}, labels = LABELS) {
  const parser = new PageParser(SITE, rules, false);
  const { precedent } = parser.parse(SITE, Buffer.from(before), LABELS);
  const [again, afresh] = [precedent, undefined].map((each) => parser.parse(SITE, Buffer.from(after), labels, each));
  const meaningOf = (report) => JSON.stringify({ ...report, content: undefined, precedent: undefined });
  expect(meaningOf(again)).to.equal(meaningOf(afresh));
  return again.content === afresh.content ? 'parsed' : 'skipped';
}
const edit = (source: string, rules = {}, value = '2.0') =>
  reread(source.replaceAll('$', '1'), source.replaceAll('$', value), rules);

describe('A file that has changed', () => {
  const host = useSites();
  const jobs = useReaderJobs();

  for (const source of [
    '<link rel="stylesheet" href="a.css?v=$&amp;x"><script src="$.js" nonce="$"></script>Text',
    '<meta name="viewport" media="$"><a href="a.html" title="Version $">é</a><img src="$.png" alt="A">',
    `${'<p>Much &amp; <B>more</B></p>'.repeat(5000)}<p data-build="$">End`,
  ]) {
    it(`is not parsed for ${source.slice(-60)}`, () => expect(edit(source)).to.equal('skipped'));
  }

  for (const [source, rules, value] of [
    ['<a href="$.html">A</a>'],
    ['<textarea><a title="$"></textarea>'],
    ['<iframe><img alt="$"></iframe>'],
    ['<time title="$" datetime="2020-01-01">Then</time>', {}, 'published'],
    ['<p title="$">Text', {}, '">More<p title="'],
    ['<p title="$">Text', { keepHtml: true }, '<?php secret ?>'],
    ['<p title="$">Text</p>More', { ignore: ['[title="2.0"]'] }],
    ['<p title="$">Text', { select: { titles: { css: 'p', attribute: 'title' } } }],
    // The parser keeps no more than three formatting elements that are alike.
    ['<p><b x="1"><b x="1"><b x="1"><b x="$"><p>Text'],
  ] as [string, object?, string?][]) {
    it(`is parsed for ${source} with ${JSON.stringify([rules, value])}`, () =>
      expect(edit(source, rules, value)).to.equal('parsed'));
  }

  it('is parsed when its headers differ', () => {
    expect(reread('Text', 'Text', {}, { ...LABELS, nofollow: true })).to.equal('parsed');
  });

  it('reads the same either way, whichever values change', () => {
    const name = fc.constantFrom(...'a b p div td table img h1 pre code meta link time input svg title nav'.split(' '));
    const attribute = fc.constantFrom(...'href id class title alt rel name content type role style lang x'.split(' '));
    const value = fc.constantFrom(
      '',
      'a',
      'hidden',
      'robots',
      'noindex',
      'canonical',
      'nav',
      'main',
      'en',
      '&lt;',
      '"',
      '>',
    );
    const values = fc.oneof(
      { weight: 5, arbitrary: value.map((one) => [one, one]) },
      { weight: 1, arbitrary: fc.tuple(value, value) },
    );
    const tag = fc.tuple(name, fc.array(fc.tuple(attribute, values), { maxLength: 3 }));
    const write = (tags, side) =>
      tags
        .map(([each, list]) => `<${each}${list.map(([key, pair]) => ` ${key}="${pair[side]}"`).join('')}>word`)
        .join('');
    fc.assert(
      fc.property(fc.array(tag), (tags) => void reread(write(tags, 0), write(tags, 1))),
      { numRuns: 2000 },
    );
  });

  it('keeps its page and its links without a parsing, across a restart, and is parsed for the next real edit', async () => {
    const start = (build: number, text = 'Home') => `<p data-build="${build}">${text}</p>${linksTo('a.html')}`;
    const site = await host({ 'index.html': start(1), 'a.html': 'A' });
    const visitor = site.visitor();
    await visitor.pass();
    await site.restart();
    jobs.forget();
    site.write({ 'index.html': start(22) });
    expect(await visitor.pass()).to.deep.include({ added: [], modified: [], removed: [] });
    const reports = jobs
      .named('read')
      .flatMap(({ result }) => result.filter(({ verdict }) => verdict?.status === 'page'));
    expect(reports.map(({ content }) => content)).to.deep.equal([undefined]);
    site.write({ 'index.html': start(22, 'Away') });
    expect((await visitor.pass()).modified).to.deep.equal(['/']);
  });
});
