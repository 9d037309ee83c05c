import http from 'node:http';
import { expect } from 'chai';
import { DataFolder } from '../../../../../contexts/server/data-folder.ts';
import { control } from '../../../../../contexts/tools/control/control-client.ts';
import { indexerRole } from '../../../../../contexts/tools/indexer/indexer-role.ts';
import type { ScoutSettings } from '../../../../../lib/services/routes.ts';
import { HOUR_MS } from '../../../../../lib/time-units.ts';
import { aglets } from '../../../../support/command.ts';
import { siteFiles, useWebServers } from '../../../../support/indexing.ts';
import { eventually } from '../../../../support/scratch.ts';
import { useServers } from '../../../../support/servers.ts';
import { LOOPBACK } from '../../../sites/crawler/support.ts';

const PAGES = 21;

describe('scouts and foragers on an indexer', () => {
  const listen = useWebServers();
  const start = useServers();

  /** The site leaves the requests that `web.hangs` picks unanswered. */
  async function setUp(scouts: Partial<ScoutSettings>) {
    const files: Record<string, string> = siteFiles(PAGES - 1);
    const web = { paths: [] as string[], hangs: (_path: string) => false };
    const server = http.createServer(({ url: path = '' }, response) => {
      web.paths.push(path);
      const body = files[path.slice(1) || 'index.html'];
      if (!web.hangs(path)) response.writeHead(body ? 200 : 404, { 'content-type': 'text/html' }).end(body);
    });
    const site = `${await listen(server)}/`;
    const crawl = { delay: 0, connectionsPerHost: 1, timeout: 500 };
    const indexer = await start({ resolver: LOOPBACK, crawl, scouts: { interval: 0, ...scouts } }, indexerRole);
    const folder = new DataFolder(indexer.options.data);
    const status = async () => (await control(folder, 'status', {}))[0];
    const route = async () => (await control(folder, 'scouts', {}))[0];
    const until = (verdict: string) => eventually(async () => expect((await route())?.verdict).to.equal(verdict));
    const congest = async () => {
      web.hangs = (path) => path.startsWith('/p');
      await control(folder, 'watch', { sites: [site], pull: true });
      await until('congested');
    };
    const alerts = () => indexer.events.filter(({ text }) => text?.startsWith('Alert'));
    return { web, site, indexer, folder, status, route, until, congest, alerts };
  }

  it('pause a site that times out, without a false word, and go on when it is well', async () => {
    const { web, folder, status, until, congest, alerts } = await setUp({ retry: 200 });
    await congest();
    web.hangs = () => false;
    await until('passed');
    await eventually(async () => expect((await status()).state).to.equal('incomplete'));
    const { pages, failures } = await status();
    // Only requests that were sent have failed.
    expect(failures.every(({ reason }) => reason.includes('within 0.5 s'))).to.equal(true);
    expect(failures.length).to.be.below(PAGES / 2);
    expect(pages + failures.length).to.equal(PAGES);
    expect((await control(folder, 'changes', { since: 0 })).map(({ change }) => change)).to.deep.equal(
      Array(pages).fill('added'),
    );
    expect(alerts()).to.deep.equal([]);
  });

  it('keep a pause across a restart, show it, lift it for a sync, and forget an unwatched site', async () => {
    const { web, site, indexer, folder, status, route, until, congest, alerts } = await setUp({ retry: HOUR_MS });
    await congest();
    const before = await route();
    await indexer.stop();
    web.hangs = () => false;
    web.paths.length = 0;
    await indexer.start();
    const data = ['--data', indexer.options.data];
    const [table, shown, unknown] = await Promise.all([
      aglets('scouts', `${site}p1.html`, ...data),
      aglets('status', ...data),
      aglets('scouts', 'example.org', ...data),
    ]);
    expect(table.stdout).to.match(/2 of \d+ +- +congested +in .* 2 timed out/);
    expect(shown.stdout).to.match(/Scouts +congested: .* Its crawl is paused/);
    expect(unknown).to.include({ status: 1, stdout: '' });
    expect(await route()).to.deep.equal(before);
    expect(web.paths).to.deep.equal([]);
    expect(await status()).to.include({ state: 'reading' });

    const [synced] = await control(folder, 'sync', { sites: [], allowRemovals: false });
    expect(synced).to.include({ pages: PAGES, removed: 0, modified: 0, failureCount: 0 });
    await until('passed');
    expect(alerts()).to.deep.equal([]);
    await control(folder, 'unwatch', { sites: [site], keepPages: false });
    expect(await route()).to.equal(undefined);
  });

  it('crawl a site that probes have found only when it has passed a round', async () => {
    const { web, site, folder, status, route, until } = await setUp({ retry: 200 });
    // The probe gets its page, and the first scout does not.
    web.hangs = (path) => path === '/' && web.paths.filter((each) => each === '/').length === 2;
    await control(folder, 'seed', { seeds: [['http', new URL(site).host, '/']] });
    await eventually(async () => expect(await status()).to.include({ pages: PAGES }));
    await until('passed');
    const early = web.paths.slice(0, web.paths.indexOf('/p0.html')).filter((path) => path === '/');
    expect(early, 'the probe, the lost sample, a round, and the crawl').to.have.length.at.least(1 + 1 + 8 + 1);
    expect((await route()).failures).to.be.at.least(1);
    expect((await control(folder, 'candidates', {})).candidates[0].state).to.equal('crawled');
  });

  it('do not hide that a paused site has stopped answering altogether', async () => {
    const { web, status, congest, alerts } = await setUp({ retry: 100, longestRetry: 100 });
    await congest();
    web.hangs = () => true;
    await eventually(() => expect(alerts()[0]?.text).to.include('it has stopped answering'));
    expect(await status()).to.include({ state: 'failing', heldRemovals: 0 });
  });

  it('let go of a paused site when they are turned off', async () => {
    const { web, indexer, status, congest } = await setUp({ retry: HOUR_MS });
    await congest();
    web.hangs = () => false;
    await indexer.server.reload({ ...indexer.options, scouts: { enabled: false } });
    await eventually(async () => expect(await status()).to.include({ state: 'incomplete' }));
    expect((await status()).scouts).to.equal(undefined);
  });
});
