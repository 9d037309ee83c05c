import fs from 'node:fs';
import { AnswerCache } from './answer-cache.ts';
import type { WebServerSite } from './web-server-site.ts';

/** The caches of a host's sites. Nothing in their folder outlasts a run. */
export class AnswerCaches {
  readonly #folder: string;
  readonly #now: () => number;

  constructor(folder: string, now: () => number) {
    this.#folder = folder;
    this.#now = now;
    this.discard();
  }

  open(site: WebServerSite): AnswerCache {
    fs.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    return new AnswerCache(site, fs.mkdtempSync(`${this.#folder}/site-`), this.#now);
  }

  discard(): void {
    fs.rmSync(this.#folder, { recursive: true, force: true });
  }
}
