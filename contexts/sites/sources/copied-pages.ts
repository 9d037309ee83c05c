import fs from 'node:fs';
import zlib from 'node:zlib';
import { SiteError } from '../basics/site-error.ts';
import type { Answer, PageSource, SiteExcerpt, Wanted } from './page-source.ts';

/** A web server's answers, fetched beforehand so that the reader's thread never waits for a network. */
export class CopiedPages implements PageSource {
  readonly #site: SiteExcerpt;

  constructor(site: SiteExcerpt) {
    this.#site = site;
  }

  isCurrent(): boolean {
    return true;
  }

  async fetchRobots(): Promise<Uint8Array> {
    return this.#site.robots;
  }

  async fetch(url: string, wanted: Wanted): Promise<Answer> {
    const copy = this.#site.copies.get(url);
    if (!copy) throw new SiteError('it was not fetched');
    if (copy.status === 'failed') throw new SiteError(copy.reason);
    if (copy.status !== 'found' && copy.status !== 'packed') return copy;
    const { validator, labels } = copy;
    if (validator === wanted.validator) return { status: 'unchanged' };
    const bytes = copy.status === 'found' ? fs.readFileSync(copy.file) : zlib.inflateSync(copy.bytes);
    return { status: 'found', bytes, validator, labels };
  }
}
