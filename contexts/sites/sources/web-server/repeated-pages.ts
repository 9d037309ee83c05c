import { randomUUID } from 'node:crypto';
import { withoutQuery } from '../../basics/page-url.ts';
import { hashesOf, type PageHashes } from '../page-hashes.ts';
import type { Answer } from '../page-source.ts';
import { redirectIn, type StoredAnswer } from './stored-answer.ts';

export const START_REDIRECT_LIMIT = 5;

export interface KnownAnswers {
  /** What the server last answered for a URL. */
  seen(url: string): StoredAnswer | undefined;
  fetch(url: string): Promise<Answer>;
}

/** Tells pages from repeats of other pages, on a server that answers for any path. */
export class RepeatedPages {
  readonly #site: string;
  readonly #known: KnownAnswers;
  /** The page that the server answers with for a path that does not exist. */
  #catchAll?: PageHashes;
  #trial?: Promise<void>;

  constructor(site: string, known: KnownAnswers) {
    this.#site = site;
    this.#known = known;
  }

  beginPass(): void {
    this.#trial = undefined;
  }

  /** Whether this is only another page again. */
  async isRepeat(url: string, gist: PageHashes): Promise<boolean> {
    const { seen } = this.#known;
    const start = this.#startPage();
    if (url === start || url === this.#site) return false;
    const home = seen(start)?.gist;
    if (home?.wordsOnly === gist.wordsOnly) {
      // A site may well have a true copy of its start page, so the server is tried with a path that it cannot have.
      this.#trial ??= this.#tryUnknownPath();
      await this.#trial;
      const isTicking = this.#catchAll?.exact !== home.exact;
      if (this.#catchAll?.wordsOnly === home.wordsOnly && (isTicking || gist.exact === home.exact)) return true;
    }
    // As on disk, a path may come back to the same page once.
    return foldersAbove(url).filter((above) => seen(above)?.gist?.exact === gist.exact).length > 1;
  }

  /** Once in a pass. If the server fails just then, its last answer stands. */
  async #tryUnknownPath(): Promise<void> {
    const answer = await this.#known.fetch(this.#site + randomUUID()).catch(() => undefined);
    if (answer) this.#catchAll = answer.status === 'found' ? hashesOf(answer.bytes) : undefined;
  }

  #startPage(): string {
    let url = this.#site;
    for (let redirects = 0; redirects < START_REDIRECT_LIMIT; redirects++) {
      const location = redirectIn(this.#known.seen(url));
      if (!location) break;
      url = location;
    }
    return url;
  }
}

export function foldersAbove(url: string): string[] {
  const address = withoutQuery(url);
  return [...address.slice(0, -1).matchAll(/\//g)].map(({ index }) => address.slice(0, index + 1));
}
