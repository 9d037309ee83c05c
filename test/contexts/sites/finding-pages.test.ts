import { expect } from 'chai';
import { cleanLink } from '../../../contexts/sites/basics/idle-parameters.ts';
import { QUERY_VARIANT_LIMIT } from '../../../contexts/sites/basics/limits.ts';
import { SITE as CRAWLED, HOUR, useRigs } from './crawler/schedule/sites.ts';
import { home, links, page } from './finding-cases.ts';
import { SITE, useSites } from './fixture.ts';
import { page as served, useServedSites } from './web-server.ts';

const TOKEN = '3f9a1c0e7b5d42688a1f0c9d2e4b6a70';

describe('a link', () => {
  it('loses tracking parameters and session ids', () => {
    const cleaned = {
      'a?utm_source=x&UTM_Medium=y': 'a',
      'a?q=a+b%20c&fbclid=1&page=2': 'a?q=a+b%20c&page=2',
      'a?id=1&amp;utm_source=x': 'a?id=1',
      [`a;jsessionid=${TOKEN}.node1?x=1`]: 'a?x=1',
      [`a?PHPSESSID=${TOKEN}&`]: 'a',
      [`viewtopic.php?t=5&sid=${TOKEN}`]: 'viewtopic.php?t=5',
      '(S(lit3py55t21z5v55vlm25s55))/a.aspx': 'a.aspx',
    };
    for (const [link, clean] of Object.entries(cleaned)) expect(cleanLink(SITE + link)).to.equal(SITE + clean);
  });

  it('keeps all that may select content', () => {
    const queries = [
      '',
      'sid=4711',
      'sid=05/11/02/1432',
      'session_id=keynote',
      'ref=main',
      `s=${TOKEN}`,
      'q=utm_source',
      'a&&b',
    ];
    for (const link of [...queries.map((query) => `a?${query}`), 'a;v=1', 'a?next=/b;jsessionid=1', 'wiki/Go_(game)'])
      expect(cleanLink(SITE + link)).to.equal(SITE + link);
  });
});

describe('a host', () => {
  const makeSite = useSites();
  const serve = useServedSites();

  it('finds the page behind more copies than a path may have queries @long', async () => {
    const copies = Array.from({ length: QUERY_VARIANT_LIMIT + 10 }, (_, number) => `item?ref=${number}`);
    const site = await serve({
      '/': links('item', ...copies, 'item?id=7'),
      '/item?id=7': 'Seven.',
      '*': (request, response) =>
        request.url.startsWith('/item') ? served('All.')(request, response) : response.writeHead(404).end(),
    });
    const visitor = site.visitor();
    expect((await visitor.pass()).added).to.eql(['/', '/item', '/item?id=7']);
    expect((await site.service.changedSince(visitor.cursor)).flaws).to.equal(undefined);
  }).timeout(120_000);

  it('keeps an announced query that nothing links to, and looks at the copies of an announced page', async () => {
    const site = await serve({ '/': links('a', 'a?x'), '/a': 'One.', '/a?x': 'One.', '/b?id=1': 'Unlinked.' });
    const visitor = site.visitor();
    await site.service.announce([`${SITE}b?id=1`]);
    expect((await visitor.pass()).added).to.eql(['/', '/a', '/b?id=1']);
    Object.assign(site.routes, { '/a': 'Two.', '/a?x': 'Two.' });
    await site.service.announce([`${SITE}a`]);
    expect(await site.read('a')).to.include({ status: 'page' });
    expect(await site.read('a?x')).to.include({ reason: 'alias' });
    expect((await visitor.pass()).removed).to.eql([]);
  });

  it('takes no copy for a page, even for a moment, when only the copy leads to its canonical page', async () => {
    const lamp = (text: string) => page('Lamp', text, '<link rel="canonical" href="lamp.html">');
    const copies = { 'copy.html': lamp('Brass.'), 'other.html': lamp('Tin.') };
    const site = await makeSite({ ...home('copy.html', 'other.html'), ...copies, 'lamp.html': lamp('Brass.') });
    await site.service.survey();
    await site.read('');
    expect(await site.read('copy.html')).to.include({ status: 'absent', reason: 'alias' });
    expect(await site.pages()).to.eql(['/', '/lamp.html', '/other.html']);
  });

  it('calls a URL with a session id an alias, which an index may have from an earlier release', async () => {
    const site = await makeSite(home());
    await site.service.announce([`${SITE}?PHPSESSID=1`]);
    for (const path of ['?PHPSESSID=1', '?PHPSESSID=2']) expect(await site.read(path)).to.include({ reason: 'alias' });
  });

  const script = '<script src="a.js"></script>';
  const advice: [name: string, files: Record<string, string>, words?: string][] = [
    ['a PHP application', { 'index.php': '<?php' }, 'a PHP application (index.php)'],
    ['links that find no file', home('/news/1', '/news/2', 'shop.php'), 'most links find no file in its folder: 3'],
    [
      'a page that only says that it is loading',
      { 'index.html': page('App', `Loading… ${script}`) },
      'without scripts',
    ],
    ['a few dead links and missing pictures', home('a', 'b', 'c.jpg', 'd.jpg', 'e.zip')],
    ['a script beside its pages', { ...home('a.html'), 'a.html': page('A'), 'index.php': '<?php' }],
    ['one application among its pages', { ...home('a.html'), 'a.html': page('A', `<div id="app"></div>${script}`) }],
    ['a picture and a counter', { 'index.html': page('Art', `<img src="a.jpg">${script}`) }],
    [
      'a page that its build has rendered',
      { 'index.html': page('App', `<div id="root"><p>Hello.</p></div>${script}`) },
    ],
  ];
  for (const [name, files, words] of advice) {
    it(`${words ? 'says what to do' : 'raises no alarm'} for ${name}`, async () => {
      const site = await makeSite(files);
      const visitor = site.visitor();
      await visitor.pass();
      const { flaws = [] } = await site.service.changedSince(visitor.cursor);
      expect(flaws.map(({ reason }) => reason.includes(words ?? ''))).to.eql(words ? [true] : []);
    });
  }
});

describe('a crawl that revisits pages as they fall due', () => {
  const rigOf = useRigs();

  it('never takes the copy of a changing page for a page, and counts no copy towards --max-pages', async () => {
    const news = (now: number) => `Day ${'x'.repeat(Math.floor(now / (24 * HOUR)) % 50)}`;
    const copies = Array.from({ length: 5 }, (_, number) => `a?ref=${number}`);
    const rig = rigOf({
      '': links('a', ...copies, 'b'),
      a: news,
      b: 'Fees',
      ...Object.fromEntries(copies.map((each) => [each, news])),
    });
    await rig.watch(CRAWLED, { maxPages: 3 });
    for (let hours = 0; hours < 100; hours += 2) {
      expect([...rig.versions.keys()]).to.have.members(['', 'a', 'b'].map((path) => CRAWLED + path));
      await rig.advance(2 * HOUR);
    }
  });

  it('keeps a query whose link has moved to a page that is seldom visited, and drops it once none has one', async () => {
    const pages = { '': links('old', 'item?id=1'), old: 'Nothing yet.', 'item?id=1': 'Oars.' };
    const rig = rigOf(pages, { settings: { maxInterval: 24 * HOUR } });
    await rig.watch(CRAWLED);
    Object.assign(pages, { '': links('old'), old: links('item?id=1') });
    for (let hours = 0; hours < 48; hours++) {
      await rig.advance(HOUR);
      expect(rig.versions).to.include.keys(`${CRAWLED}item?id=1`);
    }
    pages.old = 'Nothing now.';
    await rig.advance(96 * HOUR);
    expect([...rig.versions.keys()]).to.have.members([CRAWLED, `${CRAWLED}old`]);
  });
});
