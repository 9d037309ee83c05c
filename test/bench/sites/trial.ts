import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, scratchFolder } from '../../support/scratch.ts';
import type { Build } from '../builds.ts';
import { GeneratedSite, MARKER } from '../cluster/generated-sites.ts';
import type { WebServer } from '../contest/web-server.ts';
import { Server } from '../growth/server.ts';
import { addSentence } from '../growth/site.ts';
import { timeOf } from '../timing.ts';

export const PAGES = 5;
const STALL_MS = 180_000;
const SETTLE_MS = 500;
const ROLES = ['host', 'indexer'] as const;
type Role = (typeof ROLES)[number];

/** One web host and one indexer with default settings, used through the command and the search API. */
export class Trial {
  readonly figures = new Map<string, number>();
  readonly #build: Build;
  readonly #data = scratchFolder();
  readonly #sites: { url: string; folder: string }[];
  readonly #args: Record<Role, string[]>;
  readonly #servers: Record<Role, Server>;
  #edits = 0;

  /** Each site's folder is put in `root`, under its host's name. `series` keeps those of several trials apart. */
  constructor(build: Build, count: number, { root, port }: { root: string } & WebServer, series: number) {
    this.#build = build;
    this.#sites = Array.from({ length: count }, (_, number) => {
      const host = `127.${series + 1}.${number >> 8}.${number & 255}`;
      const folder = path.join(root, host);
      fs.renameSync(new GeneratedSite(number, PAGES).writeUnder(root), folder);
      return { url: `http://${host}:${port}/`, folder };
    });
    const host = ['serve', ...this.#sites.flatMap(({ url, folder }) => ['--site', `${url}=${folder}`])];
    // The release asks no web server.
    if (build.output('serve', '--help').includes('--web-server')) host.push('--web-server', `http://127.0.0.1:${port}`);
    this.#args = { host, indexer: ['indexer'] };
    this.#servers = { host: this.#start('host'), indexer: this.#start('indexer') };
  }

  async work(): Promise<void> {
    const { host, indexer } = this.#servers;
    const [port] = await Promise.all([host.port(), indexer.port()]);
    await host.command('trust', await indexer.command('id'));
    await this.#step('`watch`, until all is searchable', async () => {
      await indexer.command('watch', ...this.#sites.map(({ url }) => url), '--via', `atp://127.0.0.1:${port}`);
      await this.#untilFound(MARKER, this.#sites.length * PAGES);
    });
    await this.#step('`sync`', () => indexer.command('sync'));
    await this.#step('`status`', () => indexer.command('status'));
    await this.#step('An edit, until searchable', () => this.#edit());
    for (const role of ROLES) this.figures.set(`Peak memory of the ${role}, MB`, this.#servers[role].peakMb());
    for (const role of ROLES) {
      await this.#step(`Restarting the ${role}, until an edit is searchable`, async () => {
        await this.#servers[role].stop();
        this.#servers[role] = this.#start(role);
        await this.#servers[role].port();
        await this.#edit();
      });
    }
  }

  idle(ms: number): Promise<void> {
    return this.#step('Idle', () => sleep(ms));
  }

  async stop(): Promise<void> {
    await Promise.all(ROLES.map((role) => this.#servers[role].stop()));
  }

  #start(role: Role): Server {
    return new Server(path.join(this.#data, role), this.#args[role], this.#build);
  }

  async #step(title: string, work: () => Promise<unknown>): Promise<void> {
    const before = new Map(Object.values(this.#servers).map((server) => [server, server.cpuMs()]));
    this.figures.set(`${title}, s`, (await timeOf(work)) / 1000);
    await sleep(SETTLE_MS);
    for (const [role, server] of Object.entries(this.#servers))
      this.figures.set(`${title}: CPU of the ${role}, s`, (server.cpuMs() - (before.get(server) ?? 0)) / 1000);
  }

  /** In one of the last sites, which a restarted host looks at last. */
  #edit(): Promise<void> {
    const word = `edit${++this.#edits}`;
    addSentence(this.#sites[this.#sites.length - this.#edits].folder, 0, word);
    return this.#untilFound(word, 1);
  }

  async #untilFound(word: string, pages: number): Promise<void> {
    const url = `http://127.0.0.1:${await this.#servers.indexer.port()}/api/search?limit=1&q="${word}"`;
    await eventually(async () => {
      const { total } = (await (await fetch(url)).json()) as { total: number };
      if (total !== pages) throw new Error(`${this.#build.name} finds ${word} in ${total} of ${pages} pages.`);
    }, STALL_MS);
  }
}
