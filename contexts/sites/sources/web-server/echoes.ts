import { randomUUID } from 'node:crypto';
import type { Answer } from '../page-source.ts';
import { type Gist, gistOf } from './gist.ts';

export const START_REDIRECT_LIMIT = 5;

export interface Witness {
  /** What the server last answered for a URL. */
  seen(url: string): { gist?: Gist; location?: string };
  fetch(url: string): Promise<Answer>;
}

/** Tells pages from their echoes, on a server that answers for any path. */
export class Echoes {
  readonly #site: string;
  readonly #witness: Witness;
  /** The page that the server answers with for a path that does not exist. */
  #standIn?: Gist;
  #trial?: Promise<void>;

  constructor(site: string, witness: Witness) {
    this.#site = site;
    this.#witness = witness;
  }

  beginPass(): void {
    this.#trial = undefined;
  }

  /** Whether this is only another page again. */
  async isEcho(url: string, gist: Gist): Promise<boolean> {
    const { seen } = this.#witness;
    const start = this.#startPage();
    if (url === start || url === this.#site) return false;
    const home = seen(start).gist;
    if (home?.wordsOnly === gist.wordsOnly) {
      // A site may well have a true copy of its start page, so the server is tried with a path that it cannot have.
      this.#trial ??= this.#tryUnknownPath();
      await this.#trial;
      const isTicking = this.#standIn?.exact !== home.exact;
      if (this.#standIn?.wordsOnly === home.wordsOnly && (isTicking || gist.exact === home.exact)) return true;
    }
    // As on disk, a path may come back to the same page once.
    return foldersAbove(url).filter((above) => seen(above).gist?.exact === gist.exact).length > 1;
  }

  /** Once in a pass. If the server fails just then, its last answer stands. */
  async #tryUnknownPath(): Promise<void> {
    const answer = await this.#witness.fetch(this.#site + randomUUID()).catch(() => undefined);
    if (answer) this.#standIn = answer.status === 'found' ? gistOf(answer.bytes) : undefined;
  }

  #startPage(): string {
    let url = this.#site;
    for (let redirects = 0; redirects < START_REDIRECT_LIMIT; redirects++) {
      const { location } = this.#witness.seen(url);
      if (!location) break;
      url = location;
    }
    return url;
  }
}

export function foldersAbove(url: string): string[] {
  const [address = ''] = url.split('?');
  return [...address.slice(0, -1).matchAll(/\//g)].map(({ index }) => address.slice(0, index + 1));
}
