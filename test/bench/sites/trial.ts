import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, scratchFolder } from '../../support/scratch.ts';
import type { Build } from '../builds.ts';
import { GeneratedSite, MARKER } from '../cluster/generated-sites.ts';
import { startWebServer } from '../contest/web-server.ts';
import { Server } from '../growth/server.ts';
import { addSentence } from '../growth/site.ts';
import { timeOf } from '../timing.ts';

export const PAGES = 5;
const STALL_MS = 180_000;
const SETTLE_MS = 1000;

/** One web host and one indexer with default settings, used through the command and the search API. Figures by name. */
export async function measure(build: Build, count: number, idleMs: number): Promise<Map<string, number>> {
  const root = scratchFolder();
  const web = await startWebServer({ root: path.join(root, '$host'), sitemap: path.join(root, 'none') });
  const hosts = Array.from({ length: count }, (_, number) => `127.1.${number >> 8}.${number & 255}`);
  const folders = hosts.map((host) => path.join(root, host));
  for (const [number, folder] of folders.entries())
    fs.renameSync(new GeneratedSite(number, PAGES).writeUnder(root), folder);
  const urls = hosts.map((host) => `http://${host}:${web.port}/`);
  const offers = urls.flatMap((url, number) => ['--site', `${url}=${folders[number]}`]);
  if (build.output('serve', '--help').includes('--web-server'))
    offers.push('--web-server', `http://127.0.0.1:${web.port}`);
  const start = {
    host: () => new Server(`${root}/host`, ['serve', ...offers], build),
    indexer: () => new Server(`${root}/indexer`, ['indexer'], build),
  };
  const servers = { host: start.host(), indexer: start.indexer() };
  const names = ['host', 'indexer'] as const;
  const figures = new Map<string, number>();
  let edits = 0;

  async function step(title: string, work: () => Promise<unknown>): Promise<void> {
    const before = new Map(Object.values(servers).map((server) => [server, server.cpuMs()]));
    figures.set(`${title}, s`, (await timeOf(work)) / 1000);
    await sleep(SETTLE_MS);
    for (const name of names)
      figures.set(`${title}: CPU of the ${name}, s`, (servers[name].cpuMs() - (before.get(servers[name]) ?? 0)) / 1000);
  }

  async function untilFound(word: string, pages: number): Promise<void> {
    const url = `http://127.0.0.1:${await servers.indexer.port()}/api/search?limit=1&q="${word}"`;
    await eventually(async () => {
      const { total } = (await (await fetch(url)).json()) as { total: number };
      if (total !== pages) throw new Error(`${build.name} finds ${word} in ${total} of ${pages} pages.`);
    }, STALL_MS);
  }

  function edit(): Promise<void> {
    addSentence(folders[count - ++edits], 0, `edit${edits}`);
    return untilFound(`edit${edits}`, 1);
  }

  try {
    const [port] = await Promise.all([servers.host.port(), servers.indexer.port()]);
    await servers.host.command('trust', await servers.indexer.command('id'));
    await step('`watch`, until all is searchable', async () => {
      await servers.indexer.command('watch', ...urls, '--via', `atp://127.0.0.1:${port}`);
      await untilFound(MARKER, count * PAGES);
    });
    await step('`sync`', () => servers.indexer.command('sync'));
    await step('`status`', () => servers.indexer.command('status'));
    await step('An edit, until searchable', edit);
    await step('Idle', () => sleep(idleMs));
    for (const name of names) figures.set(`Peak memory of the ${name}, MB`, servers[name].peakMb());
    for (const name of names) {
      await step(`Restarting the ${name}, until an edit is searchable`, async () => {
        await servers[name].stop();
        servers[name] = start[name]();
        await servers[name].port();
        await edit();
      });
    }
    return figures;
  } finally {
    await Promise.all([servers.host.stop(), servers.indexer.stop(), web.close()]);
  }
}
