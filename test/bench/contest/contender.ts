import { setTimeout as sleep } from 'node:timers/promises';
import { cpuOf } from '../cpu.ts';
import { residentMbOf } from '../memory.ts';
import { Link, type LinkTerms } from './link.ts';
import type { Pages } from './pages.ts';
import type { PublishedSite } from './published-site.ts';

/** For the crawler and the pollers. */
export const CONNECTIONS = 16;
/** For acknowledgements and housekeeping that follow a pass. Their bytes and CPU count, but not their time. */
export const AFTERMATH_MS = 400;

/** One way of keeping a copy of a site at the far end of a link. */
export interface Contender {
  /** Resolves when the copy is current. */
  pass(): Promise<void>;
  pages(): Promise<Pages>;
  /** The process that serves the site. */
  hostPid: number | undefined;
  /** The web server that it asks which pages are public, if it is not that itself. */
  askedPid?: number;
  /** Seconds so far. */
  indexerCpu(): number;
}

export interface Ground {
  site: PublishedSite;
  link: Link;
  /** Has something ended when the contender leaves. */
  atEnd(close: () => unknown): void;
}

export interface Entrant {
  name: string;
  start(ground: Ground): Promise<Contender>;
}

export interface Cost {
  bytes: number;
  requests: number;
  hostCpu: number;
  indexerCpu: number;
  seconds: number;
}

/** Starts an entrant on a link of its own. `close` ends all that it has started. */
export class Entry {
  readonly name: string;
  readonly #site: PublishedSite;
  readonly #link: Link;
  readonly #start: () => Promise<Contender>;
  readonly #closers: (() => unknown)[] = [];
  #contender?: Contender;

  constructor({ name, start }: Entrant, site: PublishedSite, terms: LinkTerms) {
    this.name = name;
    this.#site = site;
    this.#link = new Link(terms);
    this.#start = () => start({ site, link: this.#link, atEnd: (close) => this.#closers.unshift(close) });
  }

  /** The cost of one pass. Rejects if that does not end with just the site's pages. */
  async measure(): Promise<Cost> {
    this.#contender ??= await this.#start();
    const contender = this.#contender;
    const link = this.#link;
    const { hostPid, askedPid } = contender;
    const cpu = () => ({ host: cpuOf(hostPid) + (askedPid ? cpuOf(askedPid) : 0), indexer: contender.indexerCpu() });
    const before = { bytes: link.bytes, requests: link.requests, ...cpu(), at: performance.now() };
    await contender.pass();
    const seconds = (performance.now() - before.at) / 1000;
    await sleep(AFTERMATH_MS);
    const { host, indexer } = cpu();
    const traffic = { bytes: link.bytes - before.bytes, requests: link.requests - before.requests };
    this.#check(await contender.pages());
    return { ...traffic, hostCpu: host - before.host, indexerCpu: indexer - before.indexer, seconds };
  }

  hostMb(): number {
    return residentMbOf(this.#contender?.hostPid);
  }

  async close(): Promise<void> {
    for (const close of this.#closers) await close();
    this.#link.close();
  }

  #check(held: Pages): void {
    const { pages } = this.#site;
    const wrong = [...new Set([...pages.keys(), ...held.keys()])].filter((name) => pages.get(name) !== held.get(name));
    if (wrong.length > 0) throw new Error(`${this.name} has ${wrong.length} pages wrong, such as /${wrong[0]}.`);
  }
}
