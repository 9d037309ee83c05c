import fs from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { expect } from 'chai';
import { aglets } from '../../../support/command.ts';
import { useWebServers } from '../../../support/indexing.ts';
import { eventually, scratchFolder, writeFiles } from '../../../support/scratch.ts';
import type { TestServer } from '../../../support/servers.ts';
import { linksTo } from '../../sites/crawler/crawled-site.ts';
import { page, reply } from '../../sites/web-server.ts';
import { ask, sync, takenOverBy, useClusters } from './members.ts';

describe("a cluster's site that changes hands", () => {
  const { start, newCluster, newHost } = useClusters();
  const listen = useWebServers();
  const stateIs = (member: TestServer, state: string) =>
    eventually(async () => expect((await ask(member, 'status'))[0]).to.include({ state }));

  it("keeps to its host's pages, and then to its host's refusal", async () => {
    const { first, join } = await newCluster({ crawl: { delay: 0 } });
    const root = scratchFolder({ 'index.html': linksTo('a.html', 'draft.html'), 'a.html': 'a', 'draft.html': 'draft' });
    const requested = new Set<string>();
    const web = createServer((request, response) => {
      requested.add(request.url ?? '');
      const file = path.join(root, request.url === '/' ? 'index.html' : (request.url ?? ''));
      (fs.existsSync(file) ? page(fs.readFileSync(file, 'utf8')) : reply(404))(request, response);
    });
    const site = `${await listen(web)}/`;
    const host = await start({ sites: [{ url: site, source: root, exclude: ['/draft'] }] });
    await host.trust(first, { domain: 'trusted' });
    await ask(first, 'watch', { sites: [site], via: host.url, maxDelayMs: 1000 });
    await sync(first);
    await host.stop();
    requested.clear();
    await sync(first);
    await stateIs(first, 'standing-in');

    const second = await join();
    await first.stop();
    await takenOverBy(second);
    writeFiles(root, { 'a.html': 'edited' });
    await sync(second);
    expect((await ask(second, 'pages')).map(({ text }) => text)).to.eql(['a.html draft.html', 'edited']);
    expect([...requested].sort()).to.eql(['/', '/a.html', '/robots.txt']);

    await aglets('untrust', first.server.id, '--keep', '--data', host.options.data);
    await host.start();
    await sync(second);
    await host.stop();
    const third = await join();
    await second.stop();
    requested.clear();
    await takenOverBy(third);
    expect((await sync(third))[0].error).to.include('does not trust');
    await stateIs(third, 'refused');
    expect([...requested]).to.eql([]);
  }).timeout(90_000);

  it('keeps its failed sync, and has its new rules questioned at any member', async () => {
    const { first, join } = await newCluster();
    const { host, sites } = await newHost(first, 1);
    await ask(first, 'watch', { sites, via: host.url, schedule: 'manual' });
    await sync(first);
    const second = await join();
    for (const member of [first, second]) {
      const [{ error }] = await ask(member, 'watch', { sites, schedule: 'manual', rules: { ignore: ['body'] } });
      expect(error).to.include('no text on 3 of the 3 pages');
    }
    await host.stop();
    await sync(second);
    await first.stop();
    await takenOverBy(second);
    await stateIs(second, 'unreachable');
    await host.start();
    await sync(second);
    await stateIs(second, 'manual');
  }).timeout(90_000);
});
