import { expect } from 'chai';
import { eventually } from '../../../support/scratch.ts';
import { useCrawls } from '../crawler/crawled-site.ts';
import { linksTo, useSites } from '../fixture.ts';
import { page, useServedSites } from '../web-server.ts';

const rule = (time: number): string => `unavailable_after: ${new Date(time).toISOString()}`;
const offerUntil = (time: number): string => `<meta name="robots" content="${rule(time)}">Offer ${linksTo('b.html')}`;

describe('A page with unavailable_after', () => {
  const host = useSites();
  const serve = useServedSites();
  const { setUp } = useCrawls();

  it('is no page once the date has come, though its links are followed', async () => {
    const site = await host({ 'index.html': linksTo('a.html'), 'a.html': offerUntil(0), 'b.html': 'B' });
    expect(await site.pages()).to.deep.equal(['/', '/b.html']);
    expect(await site.read('a.html')).to.include({ status: 'absent', reason: 'noindex' });
  });

  it('leaves a folder untouched, across a restart, for each set of rules', async () => {
    const site = await host({ 'index.html': linksTo('a.html'), 'a.html': offerUntil(60_000) });
    const visitors = [site.visitor(), site.visitor({ ignore: ['nav'] })];
    for (const visitor of visitors) expect((await visitor.pass()).added).to.include('/a.html');
    await site.restart();
    site.time = 60_000;
    for (const visitor of visitors) expect((await visitor.pass()).removed).to.deep.equal(['/a.html']);
  });

  it("leaves by a web server's header", async () => {
    const site = await serve({ '/': linksTo('a'), '/a': page('Offer', { 'x-robots-tag': rule(60_000) }) });
    const visitor = site.visitor();
    expect((await visitor.pass()).added).to.include('/a');
    site.time = 60_000;
    expect((await visitor.pass()).removed).to.deep.equal(['/a']);
  });

  it('leaves a crawl when the date comes, with no request', async () => {
    const crawl = await setUp({ '/': linksTo('a'), '/a': (...args) => page(offerUntil(Date.now() + 4000))(...args) });
    await crawl.watch({ schedule: 'auto' });
    await eventually(async () => expect(await crawl.changes()).to.include('removed /a'));
    expect(crawl.asked().filter((request) => request.startsWith('/a '))).to.have.length(1);
  });
});
