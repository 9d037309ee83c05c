import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'chai';
import { deferred } from '../../contexts/common/time/deferred.ts';
import { SqliteRepository } from '../../contexts/indexer/sqlite/sqlite-repository.ts';
import { DataFolder } from '../../contexts/server/data-folder.ts';
import { PAGE_SIZE_LIMIT } from '../../contexts/sites/basics/limits.ts';
import { control } from '../../contexts/tools/control/control-client.ts';
import { Message } from '../../lib/message.ts';
import { startTrustingPair } from '../contexts/indexer/trusting-pair.ts';
import { aglets, useRuns } from '../support/command.ts';
import { freePort } from '../support/free-port.ts';
import { Operator, SITE, siteFiles, startPair, useWebServers } from '../support/indexing.ts';
import { eventually, scratchFolder, writeFiles } from '../support/scratch.ts';
import { type TestServer, useServers } from '../support/servers.ts';
import { SkippingClock } from '../support/skipping-clock.ts';

const HOURLY = '0 * * * *';
const YEARLY = '0 0 1 1 *';

async function digestCount({ folder }: Operator) {
  const repository = new SqliteRepository(folder.file('index.db'));
  return (await repository.site(SITE).finally(() => repository.close()))?.seq;
}

/** Have the detector make a pass as its schedule would. */
async function tick(host: TestServer, agletId = '') {
  const proxy = host.context.getAgletProxy(host.url, agletId);
  await proxy.sendMessage('tick');
  // To confirm nothing changes nothing, and the reply is the state.
  await eventually(async () => expect(await proxy.sendMessage(new Message('confirmPages', 0))).to.equal('waiting'));
}

describe('the change detector', () => {
  const start = useServers();
  const run = useRuns();
  const serve = useWebServers();
  const startBehind = async (answer: http.RequestListener) =>
    startTrustingPair(start, await serve(http.createServer(answer)));

  it('makes its first pass and later ones by itself, in the sandbox', async () => {
    const clock = new SkippingClock();
    const { root, host, operator } = await startPair(start, siteFiles(2), {}, clock);
    const { agletId } = await operator.watch(host.url, { schedule: HOURLY });
    await eventually(async () => expect(await operator.changes()).to.have.length(3));
    writeFiles(root, { 'p0.html': 'quokka' });
    clock.skip(3_600_000);
    await eventually(async () => expect(await operator.search('quokka')).to.eql([`${SITE}p0.html`]));
    expect(await operator.status()).to.include({ agletId });
  });

  it('answers its indexer while a slow web server holds up its survey', async () => {
    const held: http.ServerResponse[] = [];
    let isSlow = false;
    const { host, operator } = await startBehind((request, response) => {
      response.writeHead(request.url === '/' ? 200 : 404, { 'content-type': 'text/html' });
      if (isSlow) held.push(response);
      else response.end('<title>Home</title>');
    });
    const { agletId = '' } = await operator.watch(host.url);

    isSlow = true;
    const syncing = operator.sync();
    await eventually(() => expect(held).to.not.be.empty);
    expect(await host.context.getAgletProxy(host.url, agletId).sendMessage('edited')).to.equal('surveying');
    expect(held[0].destroyed).to.equal(false);
    isSlow = false;
    for (const response of held) response.end();
    expect(await syncing).to.include({ added: 1 });
  });

  it('names a faulty sitemap and a trap until they are mended, and sends nothing for them in a quiet pass', async () => {
    const deep = 'a/a/a/a/a/p.html';
    const files = { 'index.html': `<a href="${deep}">link</a>`, [deep]: 'deep', 'sitemap.xml': '<urlset><url>' };
    const { root, host, operator } = await startTrustingPair(start, files);
    const { agletId } = await operator.watch(host.url);
    const flaws = [
      { url: SITE + deep, reason: 'links such as this are not followed: their paths repeat themselves' },
      { url: `${SITE}sitemap.xml`, reason: 'this sitemap is faulty: it is cut short' },
    ];
    expect(await operator.sync()).to.deep.include({ added: 1, failures: flaws });

    const before = await digestCount(operator);
    await tick(host, agletId);
    expect(await operator.sync()).to.deep.include({ failures: flaws });
    expect(await digestCount(operator)).to.equal(Number(before) + 1);

    writeFiles(root, { 'sitemap.xml': SITE + deep });
    expect(await operator.sync()).to.deep.include({ added: 1, removed: 0, failures: [] });
    expect(await operator.sync()).to.deep.include({ pages: 2, failures: [] });
  });

  it('is still reading after a heartbeat, until a new detector has ended its first pass', async () => {
    let gate = Promise.resolve();
    const { host, operator } = await startBehind(async (request, response) => {
      await gate;
      response.writeHead(request.url === '/' ? 200 : 404, { 'content-type': 'text/html' }).end('Home');
    });
    await operator.watch(host.url);
    await operator.sync();
    const opening = deferred<void>();
    gate = opening.promise;
    const { agletId = '' } = await operator.watch(host.url, { schedule: 'auto' });
    const { lastContact } = await operator.status();
    await host.context.getAgletProxy(host.url, agletId).sendMessage('beat');
    await eventually(async () => expect((await operator.status()).lastContact).not.to.equal(lastContact));
    expect(await operator.status()).to.include({ state: 'reading' });
    opening.resolve();
    await eventually(async () => expect(await operator.status()).to.include({ state: 'quiet' }));
  });

  it('ends with the right text of a page that is put back in the middle of a batch', async () => {
    let text = 'right';
    let announcing: Promise<unknown> | undefined;
    const { host, operator } = await startBehind(async (request, response) => {
      // Only the edited page leads here, so it has been read by now.
      if (request.url === '/lure' && !announcing) {
        text = 'right';
        announcing = control(new DataFolder(host.options.data), 'notify', { urls: [SITE] });
        await sleep(200);
      }
      response.writeHead(request.url === '/' ? 200 : 404, { 'content-type': 'text/html' }).end(text);
    });
    await operator.watch(host.url);
    await operator.sync();
    text = '<a href="lure">wrong</a>';
    await operator.sync();
    expect(announcing).to.not.equal(undefined);
    await announcing;
    await operator.sync();
    expect(await operator.search('right')).to.eql([SITE]);
  });

  it("renews its contract when the host's policy has changed", async () => {
    const { host, operator } = await startTrustingPair(start);
    const { agletId, contract } = await operator.watch(host.url, { schedule: 'auto', maxDelayMs: 60_000 });
    expect(contract).to.include({ delayMs: 60_000 });
    await host.stop();
    host.options.minDelay = 600_000;
    await host.start();
    await eventually(async () => expect((await operator.status()).contract).to.include({ delayMs: 600_000 }));
    expect(await operator.status()).to.include({ agletId });
  });

  it('sends heartbeats that keep the lag of a quiet site known', async () => {
    const { host, operator } = await startTrustingPair(start);
    const { agletId = '' } = await operator.watch(host.url, { schedule: 'auto' });
    await operator.sync();
    const before = await operator.status();
    await host.context.getAgletProxy(host.url, agletId).sendMessage('beat');
    await eventually(async () => expect((await operator.status()).lastContact).not.to.equal(before.lastContact));
    expect(await operator.status()).to.include({ agletId, state: 'quiet', isLate: false });
  });

  it('sends nothing after a pass that finds only new markup', async () => {
    const { root, host, operator } = await startTrustingPair(start, { 'index.html': '<p>Hello' });
    const { agletId } = await operator.watch(host.url);
    await operator.sync();
    const before = await digestCount(operator);

    writeFiles(root, { 'index.html': '<div class="new">Hello</div>' });
    await tick(host, agletId);
    await operator.sync();
    expect(await digestCount(operator), 'only the answer to sync').to.equal(Number(before) + 1);
  });

  it('tells of a page that cannot be read once and whenever it is asked, until it is back as it was', async () => {
    const { root, host, operator } = await startTrustingPair(start);
    const { agletId } = await operator.watch(host.url);
    await operator.sync();
    fs.truncateSync(path.join(root, 'p0.html'), PAGE_SIZE_LIMIT + 1);
    expect(await operator.sync()).to.include({ failureCount: 1, pages: 3 });
    const before = await digestCount(operator);

    await tick(host, agletId);
    expect(await operator.sync()).to.include({ failureCount: 1, pages: 3 });
    expect(await digestCount(operator), 'only the answer to sync').to.equal(Number(before) + 1);

    writeFiles(root, siteFiles(2));
    expect(await operator.sync()).to.include({ failureCount: 0, modified: 0, pages: 3 });
  });

  for (const [how, options] of Object.entries({ with: {}, without: { inventorySize: 0 } })) {
    it(`keeps the pages behind one that stays unreadable for several passes, ${how} an inventory`, async () => {
      const hub = { 'p0.html': '<a href="child.html">child</a>' };
      const { root, host, operator } = await startTrustingPair(
        start,
        { ...siteFiles(2), ...hub, 'child.html': 'child' },
        options,
      );
      await operator.watch(host.url);
      await operator.sync();
      fs.truncateSync(path.join(root, 'p0.html'), PAGE_SIZE_LIMIT + 1);
      const { agletId } = await operator.watch(host.url);
      await operator.sync();

      writeFiles(root, { 'p1.html': 'edited' });
      await tick(host, agletId);
      await eventually(async () => expect(await operator.changes(4)).to.not.be.empty);
      writeFiles(root, hub);
      expect(await operator.sync()).to.include({ failureCount: 0, pages: 4 });
      expect(await operator.changes(4)).to.eql(['modified p1.html']);
    });
  }

  it('looks again when its server starts, and delivers when the indexer is back', async () => {
    const { root, host, indexer, operator } = await startTrustingPair(start);
    await operator.watch(host.url, { schedule: YEARLY });
    await operator.sync();
    await Promise.all([host.stop(), indexer.stop()]);
    writeFiles(root, { 'p0.html': 'edited' });

    await host.start();
    await eventually(() => expect(host.events.map(({ text }) => text).join()).to.include('wait here'));
    await indexer.start();
    await eventually(async () => expect(await operator.changes(3)).to.eql(['modified p0.html']));
  });

  it('reports each change exactly once though the host, and then the indexer, is killed in a pass @long', async () => {
    // So many that the host is still reading when the indexer shows the first of them.
    const count = 2000;
    const root = scratchFolder(siteFiles(count));
    const [hostData, indexerData] = [scratchFolder(), scratchFolder()];
    const [hostPort, indexerPort] = [await freePort(), await freePort()];
    const startHost = () => run(['serve', '--data', hostData, '--port', `${hostPort}`, '--site', `${SITE}=${root}`]);
    const startIndexer = () => run(['indexer', '--data', indexerData, '--port', `${indexerPort}`]);
    await aglets('trust', new DataFolder(indexerData).identity().owner, '--data', hostData);
    const [host, indexer] = [startHost(), startIndexer()];
    await Promise.all([host.listening(), indexer.listening()]);
    const operator = new Operator(indexerData);
    await operator.watch(`atp://127.0.0.1:${hostPort}`);

    const cutShort = await operator.sync({ onProgress: () => host.child.kill('SIGKILL') });
    expect(cutShort.error).to.include('did not answer');
    await startHost().listening();
    expect(await operator.sync()).to.include({ pages: count + 1 });

    writeFiles(root, siteFiles(count, 'second'));
    const lost = await operator.sync({ onProgress: () => indexer.child.kill('SIGKILL') }).catch(String);
    expect(lost).to.include('stopped before it answered');
    await indexer.ended;
    await startIndexer().listening();
    await operator.sync();

    const names = Object.keys(siteFiles(count)).slice(1);
    const expected = ['added ', ...names.flatMap((name) => [`added ${name}`, `modified ${name}`])];
    expect((await operator.changes()).sort()).to.eql(expected.sort());
    expect(await operator.search('first')).to.eql([]);
  });
});
