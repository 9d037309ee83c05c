import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { expect } from 'chai';
import { DataFolder } from '../../../contexts/server/data-folder.ts';
import { SITE, startPair } from '../../support/indexing.ts';
import { eventually, rejectionOf, scratchFolder } from '../../support/scratch.ts';
import { type TestServer, useServers } from '../../support/servers.ts';

const tokenOf = ({ options }: TestServer) => fs.readFileSync(path.join(options.data, 'metrics.token'), 'utf8').trim();

function call(server: TestServer, route = 'metrics', token = tokenOf(server), method = 'GET') {
  const port = new DataFolder(server.options.data).controlAddress()?.port;
  return fetch(`http://127.0.0.1:${port}/${route}`, {
    method,
    headers: { authorization: `Bearer ${token}`, connection: 'close' },
  });
}

async function scrape(server: TestServer) {
  const lines = (await (await call(server)).text()).split('\n').filter((line) => /^\w/.test(line));
  return Object.fromEntries(lines.map((line) => line.split(/ (?=\S+$)/)).map(([name, value]) => [name, Number(value)]));
}

describe('monitoring', () => {
  const start = useServers();

  it('measures a host and its indexer', async () => {
    const { host, indexer, operator } = await startPair(start);
    await operator.watch(host.url);
    await operator.sync();
    const [atHost, atIndexer] = [await scrape(host), await scrape(indexer)];
    expect(atHost).to.include({
      'aglets_residents{state="active"}': 1,
      'aglets_transfers_total{direction="in"}': 1,
      aglets_transfers_in_doubt: 0,
      aglets_sites: 1,
      [`aglets_owner_used{owner="${indexer.server.id}",resource="aglets"}`]: 1,
      aglets_healthy: 1,
    });
    expect(atIndexer).to.include({
      'aglets_transfers_total{direction="out"}': 1,
      [`aglets_site_pages{site="${SITE}"}`]: 3,
    });
    expect(atIndexer).to.have.property(`aglets_site_lag_seconds{site="${SITE}"}`);
    for (const name of ['aglets_sent_bytes_total', 'aglets_received_bytes_total', 'process_resident_memory_bytes'])
      expect(atHost[name], name).to.be.above(1000);
  });

  it('counts a site as troubled from a failed sync until one works', async () => {
    const { host, indexer, operator } = await startPair(start);
    await operator.watch(host.url);
    for (const [change, troubled] of [['stop', 1] as const, ['start', 0] as const]) {
      await host[change]();
      await operator.sync();
      await eventually(async () =>
        expect(await scrape(indexer)).to.include({ [`aglets_site_troubled{site="${SITE}"}`]: troubled }),
      );
    }
  });

  it('keeps its token and port over a restart, and gives that token the metrics only', async () => {
    const server = await start();
    const [token, port] = [tokenOf(server), new DataFolder(server.options.data).controlAddress()?.port];
    expect((await rejectionOf(start({ control: { port } }))).message).to.include(`control port ${port} is in use`);
    await server.stop();
    server.options.control = { port };
    await server.start();
    expect((await call(server, 'metrics', token)).url).to.equal(`http://127.0.0.1:${port}/metrics`);
    expect((await call(server, 'metrics', token)).status).to.equal(200);
    expect((await call(server, 'metrics', 'wrong')).status).to.equal(401);
    expect((await call(server, 'list', token, 'POST')).status).to.equal(401);
    expect((await fetch(`http://127.0.0.1:${server.server.port}/metrics`)).status).to.equal(404);

    const folder = scratchFolder({ short: 'abc', long: 'a-token-that-is-long-enough\n' });
    expect((await rejectionOf(server.server.reload({ metrics: { tokenFile: `${folder}/short` } }))).message).to.include(
      '16',
    );
    await server.server.reload({ metrics: { tokenFile: `${folder}/long` } });
    expect((await call(server, 'metrics', token)).status).to.equal(401);
    expect((await call(server, 'metrics', 'a-token-that-is-long-enough')).status).to.equal(200);
  });

  it('is unhealthy while writes fail, and says why only in the log', async () => {
    const server = await start();
    const health = async () => {
      const response = await fetch(`http://127.0.0.1:${server.server.port}/healthz`);
      return [response.status, await response.json()];
    };
    const database = new DatabaseSync(path.join(server.options.data, 'aglets.db'));
    database.exec("CREATE TRIGGER fault BEFORE INSERT ON notes BEGIN SELECT raise(FAIL, 'worn out'); END");
    expect(await health()).to.eql([503, { status: 'store-unwritable' }]);
    expect(server.events.at(-1)?.text).to.include('worn out');
    database.exec('DROP TRIGGER fault');
    database.close();
    await eventually(async () => expect(await health()).to.eql([200, { status: 'ok' }]));
  });
});
