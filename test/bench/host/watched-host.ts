import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Run } from '../../support/command.ts';
import { scratchFolder } from '../../support/scratch.ts';
import type { Build } from '../builds.ts';
import { AFTERMATH_MS } from '../contest/contender.ts';
import { cpuOf } from '../cpu.ts';
import { residentMbOf } from '../memory.ts';
import { percentile, timeOf } from '../timing.ts';

const POLL_MS = 5;
const PATIENCE_MS = 30_000;
/** Edits that are closer together would pass for a deploy, or for a page that never rests. */
const EDIT_GAP_MS = 2000;

/** A web host and an indexer that watches its site, with default settings. It uses only commands that every build has. */
export class WatchedHost {
  readonly #build: Build;
  readonly #data = { host: scratchFolder(), indexer: scratchFolder() };
  #runs: Run[] = [];
  #watch: string[] = [];
  #startPage = '';
  #searchUrl = '';

  constructor(build: Build) {
    this.#build = build;
  }

  async start(site: string, root: string): Promise<void> {
    const { host, indexer } = this.#data;
    this.#build.output('trust', this.#ask('id'), '--data', host);
    this.#runs = [
      ['serve', '--data', host, '--site', `${site}=${root}`],
      ['indexer', '--data', indexer],
    ].map((args) => new Run([...args, '--port', '0'], {}, this.#build.command));
    const [port, indexerPort] = await Promise.all(this.#runs.map((run) => run.listening()));
    this.#watch = ['watch', site, '--via', `atp://127.0.0.1:${port}`];
    this.#startPage = path.join(root, 'index.html');
    this.#searchUrl = `http://127.0.0.1:${indexerPort}/api/search`;
    this.#ask(...this.#watch, '--schedule', 'manual');
  }

  /** The host's CPU seconds for one pass. Rejects unless the indexer then has this many pages. */
  async pass(pages: number): Promise<number> {
    const before = cpuOf(this.#pid);
    const sync = await new Run(['sync', '--allow-removals', '--data', this.#data.indexer], {}, this.#build.command)
      .ended;
    if (sync.status !== 0) throw new Error(`${this.#build.name} could not sync: ${sync.stderr}`);
    await sleep(AFTERMATH_MS);
    const seconds = cpuOf(this.#pid) - before;
    const listing = await new Run(['pages', '--json', '--data', this.#data.indexer], {}, this.#build.command).ended;
    const held = JSON.parse(listing.stdout).length;
    if (held < pages) throw new Error(`${this.#build.name} has ${held} of ${pages} pages.`);
    return seconds;
  }

  /** The median time from a save until search shows it, once the site is watched anew on the default schedule. */
  async editMs(edits: number): Promise<number> {
    this.#ask('unwatch', this.#watch[1]);
    await new Run([...this.#watch, '--data', this.#data.indexer], {}, this.#build.command).ended;
    await this.pass(1);
    const times: number[] = [];
    while (times.length < edits) {
      await sleep(EDIT_GAP_MS);
      const word = `edit${Date.now()}`;
      const page = fs.readFileSync(this.#startPage, 'latin1').replace(/<\/p>|$/i, ` ${word} $&`);
      fs.writeFileSync(this.#startPage, page, 'latin1');
      times.push(await timeOf(() => this.#untilFound(word)));
    }
    return percentile(times, 0.5);
  }

  async #untilFound(word: string): Promise<void> {
    for (const end = performance.now() + PATIENCE_MS; performance.now() < end; await sleep(POLL_MS)) {
      const { total } = await (await fetch(`${this.#searchUrl}?q=%22${word}%22`)).json();
      if (total > 0) return;
    }
    throw new Error(`${this.#build.name} does not find an edit.`);
  }

  residentMb(): number {
    return residentMbOf(this.#pid);
  }

  async stop(): Promise<void> {
    await Promise.all(this.#runs.map((run) => run.kill()));
  }

  get #pid(): number | undefined {
    return this.#runs[0]?.child.pid;
  }

  #ask(...args: string[]): string {
    return this.#build.output(...args, '--data', this.#data.indexer);
  }
}
