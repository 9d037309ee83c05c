import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { control } from '../../../../contexts/tools/control/control-client.ts';
import { aglets } from '../../../support/command.ts';
import { eventually, rejectionOf } from '../../../support/scratch.ts';
import { linksTo } from '../../sites/crawler/crawled-site.ts';
import { FRESH, IMPATIENT, useHostedSites } from '../../sites/crawler/hosted-site.ts';
import { reply } from '../../sites/web-server.ts';

describe('a crawl of a site that has a host', () => {
  const { siteWithHost } = useHostedSites();
  /** Twice what an impatient indexer takes to fall back. */
  const FALLBACK_MS = 2500;
  const GIVEN = ['/', '/p0.html', '/p1.html'];

  /** Its start page and its sitemap lead to a draft, which its host excludes. */
  async function siteWithDraft(limits = {}) {
    const hosted = await siteWithHost(limits, ['/drafts/']);
    const { site, publish, routes, operator, requests } = hosted;
    publish({ 'index.html': linksTo('p0.html', 'p1.html', 'drafts/a.html'), 'drafts/a.html': 'unannounced' });
    routes['/sitemap.xml'] = reply(200, {}, `<urlset><url><loc>${site}drafts/a.html</loc></url></urlset>`);
    return {
      ...hosted,
      indexed: async () => (await control(operator.folder, 'pages', {})).map(({ url }) => new URL(url).pathname),
      stateIs: (state: string) => eventually(async () => expect(await operator.status()).to.include({ state })),
      /** The pages that were requested since it was last called. */
      fetched: () =>
        [...new Set(requests.splice(0).map(({ request }) => request.url ?? ''))]
          .filter((path) => !['/robots.txt', '/.well-known/aglets'].includes(path))
          .sort(),
    };
  }

  async function pushedSite(by: 'name' | 'offer' = 'name', limits = {}) {
    const pushed = await siteWithDraft(limits);
    const { host, indexer, offer, watch, syncedChanges, routes } = pushed;
    if (by === 'offer') offer();
    await host.trust(indexer);
    // A busy machine must not make it fall back before the test does.
    routes['/robots.txt'] = reply(503);
    await watch({ ...FRESH, via: by === 'name' ? host.url : undefined });
    expect(await syncedChanges()).to.have.length(GIVEN.length);
    const allowCrawling = () => delete routes['/robots.txt'];
    async function fallBack() {
      await host.stop();
      pushed.fetched();
      allowCrawling();
      // It fails, and so begins the outage.
      await pushed.operator.sync();
      await pushed.stateIs('standing-in');
    }
    return { ...pushed, allowCrawling, fallBack };
  }

  it('takes a bot check for an outage, though the host had never given the start page', async () => {
    const { host, indexer, site, publish, routes, operator, watch, syncedChanges } = await siteWithHost({}, ['/$']);
    const pages = ['p0.html', 'p1.html'];
    publish({
      'sitemap.xml': `<urlset>${pages.map((name) => `<url><loc>${site}${name}</loc></url>`).join('')}</urlset>`,
    });
    await host.trust(indexer);
    await watch({ ...FRESH, via: host.url });
    expect(await syncedChanges()).to.eql(['added /p0.html', 'added /p1.html']);
    await host.stop();
    for (const name of pages) routes[`/${name}`] = 'Checking your browser';
    await eventually(async () => expect((await operator.sync()).error).to.include('looks like an outage'));
    expect(await syncedChanges()).to.eql([]);
  });

  for (const by of ['name', 'offer'] as const) {
    it(`requests only the pages that a host found by ${by} had given, until that is back`, async () => {
      const { host, indexer, site, operator, publish, syncedChanges, fetched, watch, fallBack } = await pushedSite(by);
      await fallBack();
      publish({ 'p0.html': linksTo('new.html'), 'new.html': 'new' });
      expect(await syncedChanges()).to.eql(['modified /p0.html']);
      for (const page of ['drafts/a.html', 'drafts/unlinked.html']) {
        const { message } = await rejectionOf(control(operator.folder, 'preview', { url: site + page }));
        expect(message).to.include('new pages wait for its host');
      }
      await indexer.stop();
      await indexer.start();
      expect(await syncedChanges()).to.eql([]);
      await watch(FRESH);
      expect(await syncedChanges()).to.eql([]);
      expect((await aglets('status', '--data', indexer.options.data)).stdout).to.include('New pages wait for its host');
      expect(fetched()).to.eql(GIVEN);
      await host.start();
      expect(await syncedChanges()).to.eql(['added /new.html']);
    });
  }

  type Pushed = Awaited<ReturnType<typeof pushedSite>>;
  const detectorOf = async ({ operator }: Pushed) => (await operator.status()).agletId as string;
  const waysOut: Record<string, (pushed: Pushed) => Promise<unknown>> = {
    untrust: ({ host, indexer }) => host.server.untrust(indexer.server.id),
    'untrust --keep': ({ host, indexer }) => host.server.untrust(indexer.server.id, { keep: true }),
    'evict --keep': async (pushed) => pushed.host.server.evict(await detectorOf(pushed), { keep: true }),
    'a grant of another site': async ({ host, indexer, operator }) => {
      await host.trust(indexer, { sites: [] });
      await operator.sync();
    },
  };
  for (const [way, turnOut] of Object.entries(waysOut)) {
    it(`does not begin after ${way}, even with the host down, until the operator says so`, async () => {
      const pushed = await pushedSite('name', IMPATIENT);
      const { host, indexer, operator, stateIs, fetched, watch, syncedChanges, allowCrawling } = pushed;
      await turnOut(pushed);
      await stateIs('refused');
      await host.stop();
      await indexer.stop();
      fetched();
      allowCrawling();
      await indexer.start();
      await sleep(FALLBACK_MS);
      const status = await operator.status();
      expect(status).to.include({ state: 'refused', route: 'push' });
      expect(status.crawlCommand).to.include('--pull');
      expect(fetched()).to.eql([]);
      await watch();
      expect(await syncedChanges()).to.eql(['added /drafts/a.html']);
      await stateIs('manual');
    });
  }

  it('does not begin when the host goes down before an evicted detector is replaced', async () => {
    const pushed = await pushedSite();
    const { host, operator, stateIs, fetched, allowCrawling } = pushed;
    await host.server.evict(await detectorOf(pushed));
    await stateIs('refused');
    await host.stop();
    fetched();
    allowCrawling();
    await operator.sync();
    await sleep(FALLBACK_MS);
    expect(fetched()).to.eql([]);
    await host.start();
    await operator.sync();
    await stateIs('quiet');
  });

  it('ends when the host turns out to have turned the indexer out meanwhile, and goes back when it relents', async () => {
    const { host, indexer, operator, fetched, routeIs, fallBack } = await pushedSite();
    await fallBack();
    await aglets('untrust', indexer.server.id, '--data', host.options.data);
    await host.start();
    expect((await operator.sync()).error).to.match(/does not trust|sent its detector home/);
    await host.stop();
    await indexer.stop();
    await indexer.start();
    fetched();
    await sleep(FALLBACK_MS);
    expect(fetched()).to.eql([]);
    expect(await operator.status()).to.include({ state: 'refused', pages: GIVEN.length });
    await host.start();
    await host.trust(indexer);
    expect(await operator.sync()).to.not.have.property('error');
    await routeIs('push', 'you named');
    expect(await operator.status()).to.not.have.property('crawlCommand');
  });

  it('takes the whole site once the operator asks for --pull', async () => {
    const { watch, syncedChanges, changes, fallBack } = await pushedSite();
    await fallBack();
    await syncedChanges();
    await watch({ schedule: 'auto' });
    await eventually(async () => expect(await changes()).to.eql(['added /drafts/a.html']));
  });

  for (const [state, isDown] of [['refused', false] as const, ['waiting', true] as const]) {
    it(`fetches nothing for a first watch that the offered host leaves ${state}`, async () => {
      const { host, indexer, offer, watch, operator, stateIs, fetched, indexed } = await siteWithDraft();
      offer();
      if (isDown) await host.stop();
      expect((await watch(FRESH)).waiting).to.include('It is not crawled');
      expect(await operator.sync()).to.have.property('error');
      await stateIs(state);
      expect(fetched()).to.eql([]);
      if (isDown) await host.start();
      await host.trust(indexer);
      await operator.sync();
      expect(await indexed()).to.eql(GIVEN);
    });
  }

  it('gives up what a new host excludes, and keeps what that merely lacks', async () => {
    const { host, indexer, offer, watch, routes, syncedChanges, routeIs, indexed, fetched } = await siteWithDraft();
    Object.assign(routes, {
      '/p0.html': linksTo('dynamic', 'drafts/b.html'),
      '/dynamic': 'made on request',
      '/drafts/b.html': 'no file links here',
    });
    await watch({ pull: false });
    expect(await syncedChanges()).to.include('added /drafts/a.html');
    offer();
    await host.trust(indexer);
    for (const _pass of ['crawl', 'push']) await syncedChanges();
    await routeIs('crawl', 'does not offer');
    fetched();
    await syncedChanges();
    expect(await indexed()).to.eql([...GIVEN, '/dynamic'].sort());
    expect(fetched()).to.eql([...GIVEN, '/dynamic'].sort());
  });
});
