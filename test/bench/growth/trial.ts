import { execFile } from 'node:child_process';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { SearchResults } from '../../../contexts/indexer/search/search-index.ts';
import { control } from '../../../contexts/tools/control/control-client.ts';
import { Dice } from '../../simulation/dice.ts';
import { spawnAglets } from '../../support/command.ts';
import { eventually } from '../../support/scratch.ts';
import { MARKER, wordOfRank } from '../cluster/generated-sites.ts';
import { QUERY_KINDS } from './queries.ts';
import { Server } from './server.ts';
import type { TreeSite } from './site.ts';

export interface Effort {
  edits: number;
  searchesOfEachKind: number;
  commandRuns: number;
}

export interface Cost {
  ms: number;
  hostCpuMs: number;
  indexerCpuMs: number;
  bytes: number;
}

export interface Figures {
  pages: number;
  /** Until searchable, in the first pass. */
  page: Cost;
  /** The median. */
  edit: Cost;
  /** The times of each kind of query. */
  searchMs: Record<string, number[]>;
  /** The median of each command. */
  commandMs: Record<string, number>;
  /** Of Node with nothing to do, which is part of each command. */
  nodeMs: number;
  peakMb: { host: number; indexer: number };
  /** Before any visitor has come. */
  freshHostMb: number;
}

const COMMANDS = [['id'], ['list'], ['status'], ['search', wordOfRank(1000)]];
/** Long enough for a change's last acknowledgements, and for the servers to be quiet before the next. */
const SETTLE_MS = 500;

export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
}

/** One site, from a web host into an embedded indexer, both with their default settings. */
export class Trial {
  readonly #site: TreeSite;
  readonly #effort: Effort;
  readonly #host: Server;
  readonly #indexer: Server;
  #lastEditAt = 0;

  constructor(site: TreeSite, root: string, webPort: number, effort: Effort) {
    this.#site = site;
    this.#effort = effort;
    const offer = ['--site', `${site.url}=${site.folder}`, '--web-server', `http://127.0.0.1:${webPort}`];
    this.#host = new Server(path.join(root, 'host'), ['serve', ...offer]);
    this.#indexer = new Server(path.join(root, 'indexer'), ['indexer']);
  }

  async measure(): Promise<Figures> {
    await Promise.all([this.#host.port(), this.#indexer.port()]);
    await command(this.#host, 'trust', await command(this.#indexer, 'id'));
    const freshHostMb = this.#host.residentMb();
    const page = await this.#firstPass();
    const edit = await this.#edits();
    this.#lastEditAt = performance.now();
    const searchMs = await this.#searches();
    const commandMs = await this.#commands();
    const nodeMs = await this.#medianTimeOf(() => promisify(execFile)(process.execPath, ['--eval', '0']));
    const peakMb = { host: this.#host.peakMb(), indexer: this.#indexer.peakMb() };
    return { pages: this.#site.size, page, edit, searchMs, commandMs, nodeMs, peakMb, freshHostMb };
  }

  /** The host's memory once its detector has had nothing to do for so long. */
  async hostMbAfter(restMs: number): Promise<number> {
    await sleep(Math.max(0, this.#lastEditAt + restMs - performance.now()));
    return this.#host.residentMb();
  }

  async stop(): Promise<void> {
    await Promise.all([this.#host.stop(), this.#indexer.stop()]);
  }

  async #firstPass(): Promise<Cost> {
    const { url, size } = this.#site;
    const { folder } = this.#indexer;
    const cost = await this.#costOf(async () => {
      const [watch] = await control(folder, 'watch', {
        sites: [url],
        via: `atp://127.0.0.1:${await this.#host.port()}`,
      });
      const [{ error }] = watch.error ? [watch] : await control(folder, 'sync', { sites: [url], allowRemovals: false });
      if (error) throw new Error(`The first pass failed: ${error}`);
    });
    const { total } = await this.#search(MARKER);
    if (total !== size) throw new Error(`Search shows ${total} of ${size} pages.`);
    return costBy((part) => cost[part] / size);
  }

  async #edits(): Promise<Cost> {
    const dice = new Dice(1);
    const costs: Cost[] = [];
    for (let edit = 0; edit < this.#effort.edits; edit++) {
      const word = `edit${edit}`;
      const cost = await this.#costOf(async () => {
        this.#site.addSentence(dice.between(1, this.#site.size - 1), `This sentence came with ${word}.`);
        await eventually(async () => {
          if ((await this.#search(word)).total !== 1) throw new Error(`Search does not show ${word}.`);
        });
      });
      costs.push(cost);
    }
    const valuesOf = (part: keyof Cost): number[] => costs.map((cost) => cost[part]);
    return costBy((part) => percentile(valuesOf(part), 0.5));
  }

  async #searches(): Promise<Figures['searchMs']> {
    const dice = new Dice(2);
    const times: Figures['searchMs'] = Object.fromEntries(Object.keys(QUERY_KINDS).map((kind) => [kind, []]));
    for (let round = 0; round < this.#effort.searchesOfEachKind; round++) {
      for (const [kind, draw] of Object.entries(QUERY_KINDS))
        times[kind].push(await timeOf(() => this.#search(draw(dice))));
    }
    return times;
  }

  async #commands(): Promise<Figures['commandMs']> {
    const medians: Figures['commandMs'] = {};
    for (const args of COMMANDS) medians[args[0]] = await this.#medianTimeOf(() => command(this.#indexer, ...args));
    return medians;
  }

  async #medianTimeOf(work: () => Promise<unknown>): Promise<number> {
    const times: number[] = [];
    while (times.length < this.#effort.commandRuns) times.push(await timeOf(work));
    return percentile(times, 0.5);
  }

  async #costOf(work: () => Promise<void>): Promise<Cost> {
    const bytesBefore = await this.#bytesReceived();
    const [hostBefore, indexerBefore] = [this.#host.cpuMs(), this.#indexer.cpuMs()];
    const ms = await timeOf(work);
    await sleep(SETTLE_MS);
    const [hostCpuMs, indexerCpuMs] = [this.#host.cpuMs() - hostBefore, this.#indexer.cpuMs() - indexerBefore];
    return { ms, hostCpuMs, indexerCpuMs, bytes: (await this.#bytesReceived()) - bytesBefore };
  }

  async #bytesReceived(): Promise<number> {
    const [status] = await control(this.#indexer.folder, 'status', {});
    return status?.bytesReceived ?? 0;
  }

  async #search(q: string): Promise<SearchResults> {
    const response = await fetch(
      `http://127.0.0.1:${await this.#indexer.port()}/api/search?${new URLSearchParams({ q })}`,
    );
    if (!response.ok) throw new Error(`The search for ${q} failed: ${await response.text()}`);
    return (await response.json()) as SearchResults;
  }
}

function costBy(value: (part: keyof Cost) => number): Cost {
  return { ms: value('ms'), hostCpuMs: value('hostCpuMs'), indexerCpuMs: value('indexerCpuMs'), bytes: value('bytes') };
}

async function timeOf(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

async function command({ folder }: Server, ...args: string[]): Promise<string> {
  const { status, stdout, stderr } = await spawnAglets(...args, '--data', folder.path);
  if (status !== 0) throw new Error(`aglets ${args[0]} failed: ${stderr}`);
  return stdout.trim();
}
