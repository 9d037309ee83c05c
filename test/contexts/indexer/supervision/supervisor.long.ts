import fs from 'node:fs';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect } from 'chai';
import { DETECTOR_BUNDLE } from '../../../../contexts/indexer/detectors/detector-bundle.ts';
import { makeBundle, readBundle } from '../../../../contexts/runtime/bundler/bundle.ts';
import { DataFolder } from '../../../../contexts/server/data-folder.ts';
import { control } from '../../../../contexts/tools/control/control-client.ts';
import { idsOn, SITE, siteFiles, startPair } from '../../../support/indexing.ts';
import { eventually, scratchFolder, writeFiles } from '../../../support/scratch.ts';
import { type TestServer, useServers } from '../../../support/servers.ts';
import { startTrustingPair } from '../trusting-pair.ts';

const LONG_TEXT = Array.from({ length: 300 }, (_, number) => `word${number}`).join(' ');
const FILES = { ...siteFiles(2), 'p0.html': LONG_TEXT };

const fileOf = ({ options }: TestServer, name: string) => new DataFolder(options.data).file(name);
const linesOf = ({ events }: TestServer, words: string) => events.filter(({ text }) => text?.includes(words));

async function whileStopped(server: TestServer, work: () => unknown) {
  await server.stop();
  await work();
  await server.start();
}

function tamper(server: TestServer, name: string, sql: string) {
  return whileStopped(server, () => {
    const database = new DatabaseSync(fileOf(server, name));
    database.exec(sql);
    database.close();
  });
}

function lose(server: TestServer, name: string) {
  for (const suffix of ['', '-wal', '-shm']) fs.rmSync(fileOf(server, name + suffix), { force: true });
}

/** Copies the server's data folder, and returns how to put the copy back. */
async function backUp(server: TestServer) {
  const [{ data }, backup] = [server.options, scratchFolder()];
  await whileStopped(server, () => fs.cpSync(data, backup, { recursive: true }));
  return () =>
    whileStopped(server, () => {
      fs.rmSync(data, { recursive: true });
      fs.cpSync(backup, data, { recursive: true });
    });
}

describe('the supervisor', () => {
  const start = useServers();
  type Pair = Awaited<ReturnType<typeof startPair>>;

  async function synced(options: Parameters<typeof startPair>[2] = {}, schedule = 'manual') {
    const pair = await startTrustingPair(start, FILES, { firstRetryMs: 50, ...options });
    const { agletId = '' } = await pair.operator.watch(pair.host.url, { schedule, ignore: ['aside'] });
    await pair.operator.sync();
    return { ...pair, agletId };
  }

  const dispose = async ({ host }: Pair) =>
    control(new DataFolder(host.options.data), 'request', { id: (await idsOn(host))[0], request: { op: 'dispose' } });

  const MISHAPS: [string, (pair: Pair) => Promise<unknown>][] = [
    ['a digest was lost', ({ indexer }) => tamper(indexer, 'index.db', 'UPDATE watches SET seq = seq - 1')],
    [
      'did not fit',
      ({ indexer }) => tamper(indexer, 'index.db', "UPDATE contents SET text = 'x' WHERE text LIKE 'word0%'"),
    ],
    ['does not hold the pages', ({ indexer }) => tamper(indexer, 'index.db', 'UPDATE watches SET checksum = 1')],
    ['its host has lost its records', ({ host }) => whileStopped(host, () => lose(host, 'sites.db'))],
    ['its detector is gone', dispose],
    [
      'its detector is quarantined',
      ({ host }) => tamper(host, 'aglets.db', "UPDATE aglets SET activity = 'quarantined'"),
    ],
  ];
  for (const [reason, mishap] of MISHAPS) {
    it(`lets a sync end with the right result after "${reason}"`, async () => {
      const pair = await synced();
      const { root, host, indexer, operator, agletId } = pair;
      await mishap(pair);
      writeFiles(root, { 'p0.html': `${LONG_TEXT} quokka <aside>wombat</aside>` });
      fs.rmSync(`${root}/p1.html`);

      expect(await operator.sync())
        .to.include({ added: 0, modified: 1, removed: 1, pages: 2 })
        .and.not.have.property('error');
      expect(await operator.changes(3)).to.eql(['modified p0.html', 'removed p1.html']);
      expect((await control(operator.folder, 'pages', {}))[1].text).to.equal(`${LONG_TEXT} quokka`);
      expect(linesOf(indexer, reason)).to.have.length(1);
      expect(await idsOn(host))
        .to.have.length(1)
        .and.not.include(agletId);
    });
  }

  it('sends an upgraded detector by itself, and no page travels again', async () => {
    const options: Parameters<typeof startPair>[2] = {};
    const { host, indexer, operator } = await startPair(start, siteFiles(200), options);
    const { agletId } = await operator.watch(host.url);
    const first = await operator.sync();
    const { code, map } = readBundle(fs.readFileSync(DETECTOR_BUNDLE, 'utf8'));
    await whileStopped(indexer, () => Object.assign(options, { bundle: makeBundle(`${code}\n`, map) }));

    await eventually(async () =>
      expect(await idsOn(host))
        .to.have.length(1)
        .and.not.include(agletId),
    );
    const second = await operator.sync();
    expect(second).to.include({ added: 0, modified: 0, removed: 0, pages: 201 });
    expect(second.bytes).to.be.below(first.bytes / 3);
  });

  it('sends a new detector when the indexer has a new address', async () => {
    const { root, indexer, operator } = await synced();
    await whileStopped(indexer, () => Object.assign(indexer.options, { port: 0 }));
    writeFiles(root, { 'p1.html': 'quokka' });
    expect(await operator.sync()).to.include({ added: 0, modified: 1, removed: 0 });
  });

  it('converges when the inventory is too large to send', async () => {
    const pair = await synced({ inventorySize: 10 });
    await dispose(pair);
    fs.rmSync(`${pair.root}/p1.html`);
    expect(await pair.operator.sync()).to.include({ added: 0, modified: 0, removed: 1 });
  });

  it('keeps its watches when index.db is lost, and waits for a host that is down', async () => {
    const { host, indexer, operator } = await synced({}, 'auto');
    await host.stop();
    await whileStopped(indexer, () => lose(indexer, 'index.db'));
    expect(await operator.status()).to.include({ state: 'repairing', pages: 0 });
    await eventually(() => expect(linesOf(indexer, 'Alert:')).to.have.length(1));

    await host.start();
    await eventually(async () => expect(await operator.status()).to.include({ state: 'quiet', pages: 3 }));
    expect((await operator.status()).command).to.include('--ignore aside');
    await eventually(async () => expect(await idsOn(host)).to.have.length(1));
  });

  it('catches up from an old backup of index.db, under the newest orders', async () => {
    const { root, indexer, operator } = await synced();
    const backup = `${scratchFolder()}/index.db`;
    const restore = () =>
      whileStopped(indexer, () => {
        lose(indexer, 'index.db');
        fs.copyFileSync(backup, fileOf(indexer, 'index.db'));
      });
    await whileStopped(indexer, () => fs.copyFileSync(fileOf(indexer, 'index.db'), backup));
    writeFiles(root, { 'p1.html': 'quokka' });
    await operator.sync();

    await restore();
    expect(await operator.sync()).to.include({ modified: 1 });
    await operator.watch(undefined, { exclude: ['/p0'] });
    await restore();
    expect(await operator.sync()).to.include({ pages: 2 });
    expect(await operator.search('quokka')).to.eql([`${SITE}p1.html`]);
    await operator.unwatch();
    await restore();
    expect([await operator.status(), await operator.search('first')]).to.eql([undefined, []]);
  });

  it('disposes of a detector that a data folder from a backup has never heard of', async () => {
    const { host, indexer, operator } = await synced();
    const restore = await backUp(indexer);
    const { agletId = '' } = await operator.watch(host.url);
    await restore();

    await host.context.getAgletProxy(host.url, agletId).sendMessage('tick');
    await eventually(async () => expect(await idsOn(host)).to.eql([]));
  });

  for (const side of ['host', 'indexer'] as const) {
    it(`catches up at once when the ${side}'s data folder is restored from a backup`, async () => {
      const pair = await synced();
      const { root, host, operator } = pair;
      const restore = await backUp(pair[side]);
      for (const _time of [1, 2]) await operator.watch(host.url);
      await operator.sync();
      await restore();
      writeFiles(root, { 'p1.html': 'quokka' });
      expect(await operator.sync()).to.include({ modified: 1 });
    });
  }

  it('misses no edit when sites.db is restored from a backup', async () => {
    const { root, host, operator } = await synced();
    const backup = `${scratchFolder()}/sites.db`;
    await whileStopped(host, () => fs.copyFileSync(fileOf(host, 'sites.db'), backup));
    writeFiles(root, { 'p1.html': 'wombat' });
    await operator.sync();
    await whileStopped(host, () => {
      lose(host, 'sites.db');
      fs.copyFileSync(backup, fileOf(host, 'sites.db'));
      writeFiles(root, { 'p0.html': 'quokka', 'p1.html': 'quokka' });
    });
    await operator.sync();
    expect(await operator.search('quokka')).to.have.length(2);
  });

  it('shows a site as repairing while its lost detector cannot be replaced', async () => {
    const pair = await synced();
    await dispose(pair);
    await pair.host.trust(pair.indexer, { aglets: 0 });
    expect((await pair.operator.sync()).error).to.include('a new detector could not be sent');
    expect(await pair.operator.status()).to.include({ state: 'repairing' });
  });

  it('notices by itself that a detector is gone', async () => {
    const pair = await synced({ missedHeartbeats: 0.01 }, 'auto');
    await dispose(pair);
    writeFiles(pair.root, { 'p1.html': 'quokka' });
    await eventually(async () => expect(await pair.operator.search('quokka')).to.have.length(1));
  });

  it('raises one alert for a silent host and one at its return, across a restart', async () => {
    const options = { firstRetryMs: 20, missedHeartbeats: 2.5 };
    const { host, indexer, operator } = await startTrustingPair(start, FILES, options);
    await operator.watch(host.url, { schedule: 'auto' });
    await operator.sync();
    await host.stop();
    await whileStopped(indexer, () => Object.assign(options, { missedHeartbeats: 0 }));
    await eventually(() => expect(linesOf(indexer, 'Alert:')).to.have.length(1));
    await whileStopped(indexer, () => {});
    expect(await operator.status())
      .to.include({ state: 'silent' })
      .and.have.property('problem')
      .that.includes('is silent');

    await whileStopped(indexer, () => Object.assign(options, { missedHeartbeats: 2.5 }));
    await host.start();
    await operator.sync();
    await eventually(() => expect(linesOf(indexer, 'Alert')).to.have.length(2));
    expect(linesOf(indexer, 'Alert over:')).to.have.length(1);
  });

  it('raises one alert while a site cannot be looked at, and one at the end', async () => {
    const { root, indexer, operator } = await synced();
    fs.renameSync(root, `${root}-away`);
    for (const _time of [1, 2]) await operator.sync();
    expect(await operator.status()).to.include({ state: 'failing' });
    fs.renameSync(`${root}-away`, root);
    for (const _time of [1, 2]) await operator.sync();
    expect([linesOf(indexer, 'Alert:').length, linesOf(indexer, 'Alert over:').length]).to.eql([1, 1]);
  });
});
