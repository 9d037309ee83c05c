import { expect } from 'chai';
import fc from 'fast-check';
import { fitsAll, PageParser } from '../../../../contexts/sites/reader/page-parser.ts';
import { linksTo, useSites } from '../fixture.ts';
import { useReaderJobs } from '../reader-jobs.ts';

const SITE = 'https://example.org/';
const LABELS = { noindex: false, nofollow: false };

/** Tells whether `after` fits the stencil of `before`, and checks that both then read the same. */
function reread(before: string, after: string, rules = {}) {
  const parser = new PageParser(SITE, rules, false);
  const [{ stencil, ...earlier }, { stencil: _, ...later }] = [before, after].map((source) =>
    parser.parse(SITE, Buffer.from(source), LABELS),
  );
  if (!stencil || !fitsAll(Buffer.from(after), [stencil])) return 'parsed';
  expect(later).to.deep.equal(earlier);
  return 'skipped';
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

  it('is compared in the encoding that its web server has named', () => {
    const parser = new PageParser(SITE, {}, false);
    const { stencil } = parser.parse(SITE, Buffer.from('é', 'latin1'), { ...LABELS, charset: 'windows-1252' });
    expect(['latin1', 'utf8'].map((encoding) => fitsAll(Buffer.from('é', encoding), [stencil]))).to.deep.equal([
      true,
      false,
    ]);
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
    expect((await visitor.pass()).listed).to.not.include('/');
    expect(
      jobs.named('read').flatMap(({ result }) => result.filter(({ verdict }) => verdict?.status === 'page')),
    ).to.deep.equal([]);
    site.write({ 'index.html': start(22, 'Away') });
    expect((await visitor.pass()).modified).to.deep.equal(['/']);
  });

  for (const others of [0, 10]) {
    it(`is listed for a visitor whose rules read the attribute, after ${others} whose rules do not`, async () => {
      const start = (price: number) => `<p data-price="${price}">Tea</p><p>Cake</p>`;
      const site = await host({ 'index.html': start(1) });
      const [plain, picky] = [site.visitor(), site.visitor({ ignore: ['[data-price="2"]'] })];
      for (const visitor of [picky, plain]) await visitor.pass();
      for (let other = 0; other < others; other++) {
        site.time++;
        await site.read('', { ignore: [`.other${other}`] });
      }
      site.write({ 'index.html': start(2) });
      expect([(await plain.pass()).modified, (await picky.pass()).modified]).to.deep.equal([[], ['/']]);
    });
  }

  it('is listed when its .htaccess has changed with it', async () => {
    const site = await host({ 'index.html': '<p data-build="1">Home' });
    const visitor = site.visitor();
    await visitor.pass();
    site.write({ 'index.html': '<p data-build="2">Home', '.htaccess': 'Require all denied' });
    expect((await visitor.pass()).removed).to.deep.equal(['/']);
  });
});
