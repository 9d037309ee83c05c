import { expect } from 'chai';
import { Run } from '../support/command.ts';
import { freePort } from '../support/free-port.ts';
import { userEnvironment } from '../support/project.ts';
import { blocksOf } from './page.ts';
import { Reader } from './reader.ts';

describe('the opening example', () => {
  const servers: Run[] = [];
  after(() => Promise.all(servers.map((server) => server.kill())));

  it('for web hosts lists the linked pages, and not the draft', async () => {
    const reader = new Reader();
    const [site, dryRun] = blocksOf('docs/guide/web-hosts/hosting.md');
    for (const block of [site, dryRun]) await reader.follow(block);
    expect(await reader.type(dryRun.text.split('\n')[0].slice('$ '.length))).not.to.include('draft');
  });

  it('for indexers finds the page', async () => {
    const reader = new Reader();
    const ports: Record<string, number> = { 4434: await freePort(), 4435: await freePort() };
    const [site, start, search] = blocksOf('docs/guide/indexers/watching.md').map((block) => ({
      ...block,
      text: block.text.replace(/443[45]/g, (port) => `${ports[port]}`),
    }));
    await reader.follow(site);
    for (const command of start.text.trim().split('\n')) {
      const server = new Run(command.split(' ').slice(1), { cwd: reader.folder, env: userEnvironment });
      servers.push(server);
      await server.listening();
    }
    await reader.follow(search);
    expect(reader.printed).to.include('leaves at nine');
  }).timeout(120_000);
});
