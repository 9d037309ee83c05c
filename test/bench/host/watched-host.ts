import { setTimeout as sleep } from 'node:timers/promises';
import { Run } from '../../support/command.ts';
import { scratchFolder } from '../../support/scratch.ts';
import type { Build } from '../builds.ts';
import { AFTERMATH_MS } from '../contest/contender.ts';
import { cpuOf } from '../cpu.ts';
import { residentMbOf } from '../memory.ts';

/** A web host and an indexer that watches its site, with default settings. It uses only commands that every build has. */
export class WatchedHost {
  readonly #build: Build;
  readonly #data = { host: scratchFolder(), indexer: scratchFolder() };
  #runs: Run[] = [];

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
    const [port] = await Promise.all(this.#runs.map((run) => run.listening()));
    this.#ask('watch', site, '--via', `atp://127.0.0.1:${port}`, '--schedule', 'manual');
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
