import fs from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { expect } from 'chai';
import { keyAddress, withIds } from '../../../../atp/addresses/key-address.ts';
import type { RuntimeEvent } from '../../../../contexts/runtime/core/events.ts';
import { DataFolder } from '../../../../contexts/server/data-folder.ts';
import { indexerRole } from '../../../../contexts/tools/indexer/indexer-role.ts';
import { aglets, useRuns } from '../../../support/command.ts';
import { Operator, SITE, siteFiles, startPair, useWebServers } from '../../../support/indexing.ts';
import { rejectionOf, scratchFolder } from '../../../support/scratch.ts';
import { type TestServer, useServers } from '../../../support/servers.ts';
import { startVisit } from '../../runtime/services/policy/support.ts';

const warningsOf = ({ events }: TestServer): string[] =>
  events.filter(({ level }: RuntimeEvent) => level === 'warn').map(({ text = '' }) => text);

describe('what operators are told', () => {
  const start = useServers();
  const run = useRuns();
  const listen = useWebServers();

  it('finds a host that dials in by its well-known document, and names it by its id', async () => {
    const indexer = await start({}, () => indexerRole());
    let document = '';
    const site = `${await listen(createServer((_request, response) => response.end(document)))}/`;
    const data = scratchFolder();
    const id = new DataFolder(data).identity().owner;
    await aglets('trust', indexer.server.id, '--data', data);
    const offer = ['--site', `${site}=${scratchFolder(siteFiles(1))}`];
    const host = run(['serve', '--data', data, '--listen', 'none', '--collect-from', indexer.url, ...offer]);
    await host.untilPrinted(/listening on atp:\/\//);
    await host.untilPrinted(/Collecting from/);
    document = (await aglets('well-known', '--data', data)).stdout;
    expect(document).to.include(keyAddress(id));

    const there = (...args: string[]) => aglets(...args, '--data', indexer.options.data);
    expect((await there('watch', site)).stdout).to.include(`The site names ${id} as`);
    const [{ agletId }] = (await there('status', '--json')).json;
    const [where, logs, audit, forPrograms] = await Promise.all([
      there('where', agletId, '--from', id),
      there('logs', agletId),
      aglets('audit', '--data', data),
      there('where', agletId, '--json'),
    ]);
    for (const { stdout } of [where, logs]) expect(stdout).to.include(id).and.not.include('.invalid');
    expect(audit.stdout).to.include(`to ${indexer.server.id} port digests`);
    expect(forPrograms.json.host).to.equal(`${keyAddress(id)}/`);
    expect(withIds(`${keyAddress(id)}/lab`)).to.equal(`${id}/lab`);
  });

  it('shows at once that a detector was sent home, then why no new one can go, and raises the alert as a warning', async () => {
    const { host, indexer, operator } = await startPair(start);
    await operator.watch(host.url);
    await host.server.untrust(indexer.server.id);
    expect((await operator.status()).problem).to.include('its detector is here, in quarantine');
    await operator.sync();
    expect(await operator.status()).to.include({ state: 'refused' });
    expect((await operator.status()).problem).to.include(`aglets trust ${indexer.server.id}`);
    expect(warningsOf(indexer).join()).to.include(`Alert: ${SITE}`);
    await host.trust(indexer);
    expect(await operator.sync()).to.not.have.property('error');
  });

  it('logs a stranger once, however often it comes', async () => {
    const [host, indexer] = await Promise.all([start(), start({}, () => indexerRole())]);
    const operator = new Operator(indexer.options.data);
    for (let attempt = 0; attempt < 3; attempt++) await operator.watch(host.url);
    expect(warningsOf(host)).to.have.length(1);
    expect(warningsOf(host)[0]).to.include(`${indexer.server.id} was refused`);
  });

  it('logs a quota that is reached, once', async () => {
    const { host, home, visit } = await startVisit(start, { aglets: 0 });
    for (let attempt = 0; attempt < 2; attempt++) await rejectionOf(visit());
    expect(warningsOf(host)).to.have.length(1);
    expect(warningsOf(host)[0]).to.include(home.server.id).and.include('--aglets');
  });

  it("warns of a granted site that is not offered, and of trust in the server's own id", async () => {
    const [key, data] = [new DataFolder(scratchFolder()).identity().owner, scratchFolder()];
    const here = (...args: string[]) => aglets(...args, '--data', data);
    const settings = { port: 0, sites: [{ url: SITE, source: scratchFolder() }] };
    const trust = [{ key, sites: [SITE, 'https://typo.example/'] }];
    fs.writeFileSync(path.join(data, 'aglets.yaml'), JSON.stringify({ ...settings, trust }));
    expect((await here('trust', key)).stderr).to.include(`${data}, which is not running`);
    const host = run(['serve', '--data', data]);
    await host.listening();
    const slips = await Promise.all([
      here('config'),
      here('reload'),
      here('trust', key, '--site', 'https://typo.example/'),
    ]);
    for (const text of [host.stdout, ...slips.map(({ stderr }) => stderr)])
      expect(text).to.include('https://typo.example/ is granted, but').and.not.include(`${SITE} is granted`);
    expect((await here('trust', key, '--site', SITE)).stderr).to.equal('');
    expect((await here('trust', new DataFolder(data).identity().owner)).stderr).to.include('own id');
  });

  it('does not pass a config file with which no server would start', async () => {
    const check = (text: string) => aglets('config', '--data', scratchFolder({ 'aglets.yaml': text }));
    const faults = await Promise.all([check('tls: {cert: a.pem, key: b.pem}'), check('metrics: {tokenFile: a.token}')]);
    expect(faults.map(({ status }) => status)).to.eql([1, 1]);
    expect(faults.map(({ stderr }) => stderr).join())
      .to.include('a.pem')
      .and.include('a.token');
  });

  it("warns root of files that it leaves in another user's folder", async function () {
    if (process.getuid?.() !== 0) this.skip();
    const data = scratchFolder();
    fs.chownSync(data, 12345, 12345);
    expect((await aglets('id', '--data', data)).stderr).to.include('keys.json. Run: chown -R 12345:12345');
    expect((await aglets('id', '--data', data)).stderr).to.equal('');
  });
});
