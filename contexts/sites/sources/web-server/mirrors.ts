import fs from 'node:fs';
import { Mirror } from './mirror.ts';
import type { ServedSite } from './served-site.ts';

/** The mirrors of a host's sites. Nothing in their folder outlasts a run. */
export class Mirrors {
  readonly #folder: string;
  readonly #now: () => number;

  constructor(folder: string, now: () => number) {
    this.#folder = folder;
    this.#now = now;
    this.discard();
  }

  open(site: ServedSite): Mirror {
    fs.mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    return new Mirror(site, fs.mkdtempSync(`${this.#folder}/site-`), this.#now);
  }

  discard(): void {
    fs.rmSync(this.#folder, { recursive: true, force: true });
  }
}
