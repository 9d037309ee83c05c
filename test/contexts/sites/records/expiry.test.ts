import { expect } from 'chai';
import { eventually } from '../../../support/scratch.ts';
import { SITE, useRigs } from '../crawler/schedule/sites.ts';
import { linksTo, useSites } from '../fixture.ts';
import { page, useServedSites } from '../web-server.ts';

const rule = (time: number): string => `unavailable_after: ${new Date(time).toISOString()}`;
const offerUntil = (time: number): string => `<meta name="robots" content="${rule(time)}">Offer ${linksTo('b.html')}`;

describe('A page with unavailable_after', () => {
  const host = useSites();
  const serve = useServedSites();
  const crawl = useRigs();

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
    const rig = crawl({ '': linksTo('a'), a: (now) => offerUntil(now + 4000) });
    await rig.watch(SITE);
    await rig.advance(3999);
    expect(rig.versions).to.include.keys(`${SITE}a`);
    await rig.advance(1);
    await eventually(async () => {
      await rig.settle();
      expect(rig.versions).not.to.include.keys(`${SITE}a`);
    });
    expect(rig.asked().filter((path) => path === 'a')).to.have.length(1);
  });
});
