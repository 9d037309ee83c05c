import { createServer } from 'node:http';
import { expect } from 'chai';
import { control } from '../../../../contexts/cli/control-client.ts';
import { aglets } from '../../../support/command.ts';
import { type Operator, SITE, siteFiles, useWebServers } from '../../../support/indexing.ts';
import { eventually, rejectionOf } from '../../../support/scratch.ts';
import { useServers } from '../../../support/servers.ts';
import { page, reply } from '../../web-host/web-server.ts';
import { startTrustingPair } from '../trusting-pair.ts';

describe("a site's status", () => {
  const start = useServers();
  const listen = useWebServers();

  for (const [schedule, state] of Object.entries({ auto: 'quiet', manual: 'manual' })) {
    it(`shows a failed sync of a watch that is ${schedule}, across a restart, until it is mended`, async () => {
      const { host, indexer, operator } = await startTrustingPair(start);
      await operator.watch(host.url, { schedule });
      await operator.sync();
      await host.stop();
      const { error } = await operator.sync();
      expect(await operator.status()).to.include({ state: 'unreachable', problem: error });
      await indexer.stop();
      await indexer.start();
      const { stdout } = await aglets('status', '--data', indexer.options.data);
      expect(stdout).to.include('unreachable').and.include('and growing').and.not.include('alive');
      await host.start();
      await operator.sync();
      await eventually(async () =>
        expect(await operator.status())
          .to.include({ state })
          .and.not.have.property('problem'),
      );
    });
  }

  const contacts: Record<string, (operator: Operator) => Promise<unknown>> = {
    preview: ({ folder }) => rejectionOf(control(folder, 'preview', { url: SITE })),
    'question about a page': (operator) => operator.status(`${SITE}p0.html`),
    'second watch': (operator) => operator.watch(undefined),
  };
  for (const [name, contact] of Object.entries(contacts)) {
    it(`shows a ${name} that could not reach the host`, async () => {
      const { host, operator } = await startTrustingPair(start);
      await operator.watch(host.url);
      await operator.sync();
      await host.stop();
      await contact(operator);
      expect(await operator.status()).to.include({ state: 'unreachable' });
    });
  }

  it('does not blame the host for a faulty preview', async () => {
    const { host, operator } = await startTrustingPair(start);
    await operator.watch(host.url);
    await operator.sync();
    await rejectionOf(control(operator.folder, 'preview', { url: SITE, rules: { content: '[[' } }));
    expect(await operator.status()).to.include({ state: 'manual' });
  });

  it('is not green while a page cannot be read', async () => {
    const files: Record<string, string> = siteFiles(2);
    let broken = '';
    const web = createServer((request, response) => {
      const html = files[request.url?.slice(1) || 'index.html'];
      (request.url === broken ? reply(500) : html ? page(html) : reply(404))(request, response);
    });
    const { host, operator } = await startTrustingPair(start, await listen(web));
    await operator.watch(host.url, { schedule: 'auto' });
    for (const [path, state] of [['', 'quiet'] as const, ['/p0.html', 'incomplete'], ['', 'quiet']]) {
      broken = path;
      await operator.sync();
      await eventually(async () => expect(await operator.status()).to.include({ state }));
    }
  });

  it('says what its schedule means, in the zone that it was given', async () => {
    const { host, indexer, operator } = await startTrustingPair(start);
    const data = ['--data', indexer.options.data];
    const times = ['--schedule', '0 3 * * mon', '--time-zone', 'Asia/Tokyo'];
    for (const command of [['watch', SITE, '--via', host.url, ...times], ['status']]) {
      const { stdout } = await aglets(...command, ...data);
      expect(stdout).to.match(/At 03:00, only on Monday \(Asia\/Tokyo\); next on Monday.* 03:00/);
    }
    const { schedule, command } = await operator.status();
    expect(schedule?.next).to.include('T18:00:00');
    expect(command).to.include("--schedule 'CRON_TZ=Asia/Tokyo 0 3 * * mon'");
  });
});
