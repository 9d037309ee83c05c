import { expect } from 'chai';
import { control } from '../../../../contexts/tools/control/control-client.ts';
import { aglets } from '../../../support/command.ts';
import { siteFiles } from '../../../support/indexing.ts';
import { eventually, scratchFolder } from '../../../support/scratch.ts';
import { reply } from '../web-server.ts';
import { linksTo } from './crawled-site.ts';
import { FRESH, IMPATIENT, useHostedSites } from './hosted-site.ts';
import { LOOPBACK } from './support.ts';

describe("a site's route", () => {
  const { setUp, start, siteWithHost } = useHostedSites();

  it('goes to push when an aglet server appears and admits the indexer, unless --pull was given', async () => {
    const { watch, syncedChanges, offer, routeIs, host, indexer, asked } = await siteWithHost();
    await watch({ pull: false });
    expect(await syncedChanges()).to.have.length(3);
    await routeIs('crawl', 'offers no aglet server');
    offer();
    await syncedChanges();
    await routeIs('crawl', `aglets trust ${indexer.server.id}`);
    await host.trust(indexer);
    await syncedChanges();
    await routeIs('push', 'the site offers');
    asked();
    expect(await syncedChanges()).to.eql([]);
    expect(asked()).to.eql([]);
    await watch();
    expect(await syncedChanges()).to.eql([]);
    await routeIs('crawl', '--pull');
  });

  it('gives a trust command that can be copied, and moves at once on a second watch', async () => {
    const { offer, routeIs, host, indexer, site } = await siteWithHost();
    const watch = () => aglets('watch', site, '--data', indexer.options.data);
    offer();
    expect((await watch()).stdout).to.include(`aglets trust ${indexer.server.id}\n`);
    await host.trust(indexer);
    await watch();
    await routeIs('push', 'the site offers');
  });

  it('stays a crawl, and loses nothing, if the aglet server cannot see a page that the crawl has', async () => {
    const { watch, syncedChanges, offer, routeIs, host, indexer, publish, routes, operator } = await siteWithHost();
    await watch({ pull: false });
    await syncedChanges();
    publish({ 'index.html': linksTo('p0.html') });
    expect(await syncedChanges()).to.eql(['modified /']);
    offer();
    await host.trust(indexer);
    for (const _pass of ['crawl', 'push']) expect(await syncedChanges()).to.eql([]);
    await routeIs('crawl', 'does not offer');
    const { agletId } = await operator.status();
    expect(await syncedChanges()).to.eql([]);
    expect(await operator.status()).to.include({ agletId, pages: 3 });
    routes['/p1.html'] = undefined;
    expect(await syncedChanges()).to.eql(['removed /p1.html']);
    await routeIs('push', 'the site offers');
  });

  it('falls back to a crawl when the contract is broken, and returns, with only the true changes', async () => {
    const { watch, syncedChanges, routeIs, host, indexer, publish, routes } = await siteWithHost(IMPATIENT);
    // While robots.txt fails there is no crawl to fall back to, should a busy machine make the host seem silent.
    routes['/robots.txt'] = reply(503);
    await host.trust(indexer);
    await watch({ ...FRESH, via: host.url });
    await syncedChanges();
    publish({ 'index.html': 'no links' });
    await syncedChanges();
    await host.stop();
    await routeIs('push', 'cannot be crawled instead');
    routes['/robots.txt'] = undefined;
    publish({ 'p0.html': 'edited' });
    await routeIs('crawl', '');
    expect(await syncedChanges()).to.eql(['modified /p0.html']);
    routes['/robots.txt'] = reply(503);
    await host.start();
    await routeIs('push', 'you named');
    expect(await syncedChanges()).to.eql([]);
  });

  it('sends no request or query under --no-crawl, on a manual schedule, or for a made-up name', async () => {
    const lookups: string[] = [];
    const resolver = { ...LOOPBACK, resolve: (name: string) => LOOPBACK.resolve().finally(() => lookups.push(name)) };
    const { site: free, indexer, operator, watch, requests } = await setUp({ '/': 'home' }, { resolver }, IMPATIENT);
    const named = (name: string) => free.replace('127.0.0.1', name);
    const bound = {
      [named('forbidden.localhost')]: { forbidsCrawl: true },
      [named('manual.localhost')]: { schedule: 'manual', maxDelayMs: undefined },
      [named('www.example.org')]: {},
    };
    const all = Object.entries({ ...bound, [free]: {} });
    const host = await start({ sites: all.map(([url]) => ({ url, source: scratchFolder(siteFiles(2)) })) });
    await host.trust(indexer);
    for (const [site, options] of all) await watch({ ...FRESH, sites: [site], via: host.url, ...options });
    await operator.sync();
    await host.stop();
    // The last is free to fall back, and shows that the others' time has come.
    await eventually(async () => expect(await operator.status(free)).to.include({ route: 'crawl' }));
    await control(operator.folder, 'sync', { sites: Object.keys(bound), allowRemovals: false });
    for (const site of Object.keys(bound)) expect(await operator.status(site)).to.include({ route: 'push' });
    const addressed = [...requests.map(({ request }) => request.headers.host), ...lookups];
    expect(addressed.filter((name) => !name?.startsWith('127.0.0.1'))).to.eql([]);
  });
});
