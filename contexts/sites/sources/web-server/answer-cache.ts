import { rmSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { HOUR_MS } from '../../../../lib/time-units.ts';
import { reasonOf } from '../../basics/site-error.ts';
import { hashesOf, markOf, type PageHashes } from '../page-hashes.ts';
import type { Answer, Copy, CopySource, Order, SiteExcerpt, Wanted } from '../page-source.ts';
import { RepeatedPages } from './repeated-pages.ts';
import type { WebServerSite } from './web-server-site.ts';

interface Kept {
  copy: Copy;
  /** The last pass in which the web server was asked. */
  pass: number;
  fetchedAt: number;
  entityTag?: string;
  gist?: PageHashes;
}

const ROBOTS_LIFE_MS = 60_000;
/** Some servers leave X-Robots-Tag out of a 304, so every page is fetched whole now and then. */
const ENTITY_TAG_LIFE_MS = HOUR_MS;

/**
 * The last answer of a web server for each URL of a site, so that a pass fetches a page once,
 * however many visitors then read it. Bodies are kept in `folder`. Calls must take turns.
 */
export class AnswerCache implements CopySource {
  readonly url: string;
  readonly #site: WebServerSite;
  readonly #folder: string;
  readonly #now: () => number;
  readonly #kept = { page: new Map<string, Kept>(), sitemap: new Map<string, Kept>() };
  #pass = 0;
  #robots?: { bytes: Uint8Array; fetchedAt: number };
  readonly #repeatedPages: RepeatedPages;

  constructor(site: WebServerSite, folder: string, now: () => number) {
    this.url = site.url;
    this.#site = site;
    this.#folder = folder;
    this.#now = now;
    this.#repeatedPages = new RepeatedPages(site.url, {
      seen: (url) => {
        const { gist, copy } = this.#kept.page.get(url) ?? {};
        return { gist, location: copy && 'location' in copy ? copy.location : undefined };
      },
      fetch: (url) => site.fetch(url, { kind: 'page' }),
    });
  }

  /** No copy counts as current from now on, and those that the last pass had no use for are dropped. */
  async beginPass(): Promise<void> {
    this.#robots = undefined;
    // First, so that an outage drops nothing.
    await this.excerpt();
    for (const kept of Object.values(this.#kept)) {
      for (const [url, { pass, copy }] of kept) {
        if (pass === this.#pass) continue;
        kept.delete(url);
        if (copy.status === 'found') await fs.rm(copy.file, { force: true });
      }
    }
    this.#pass++;
    this.#repeatedPages.beginPass();
  }

  /** The site's robots.txt, and no pages yet. */
  async excerpt(): Promise<SiteExcerpt> {
    if (!this.#robots || this.#now() - this.#robots.fetchedAt > ROBOTS_LIFE_MS) {
      this.#robots = { bytes: await this.#site.fetchRobots(), fetchedAt: this.#now() };
    }
    return { url: this.url, robots: this.#robots.bytes, copies: new Map() };
  }

  async copies({ urls, kind, isFresh, doubted = [] }: Order): Promise<Map<string, Copy>> {
    const kept = this.#kept[kind];
    const due = urls.filter((url) => isFresh || kept.get(url)?.pass !== this.#pass);
    const fetched = await Promise.all(due.map((url) => this.#refresh(url, kind, doubted.includes(url))));
    // If the whole server is down, robots.txt will fail too, and end the pass before every page has timed out.
    if (fetched.length > 1 && fetched.every(({ status }) => status === 'failed')) this.#robots = undefined;
    const copies = new Map<string, Copy>();
    for (const url of urls) {
      const { copy, gist } = kept.get(url) as Kept;
      copies.set(url, gist && (await this.#repeatedPages.isRepeat(url, gist)) ? { status: 'missing' } : copy);
    }
    return copies;
  }

  sample(url: string): Promise<Copy> {
    return this.#site.fetchCopy(url);
  }

  discard(): void {
    rmSync(this.#folder, { recursive: true, force: true });
  }

  async #refresh(url: string, kind: Wanted['kind'], isDoubted: boolean): Promise<Copy> {
    const before = this.#kept[kind].get(url);
    const file = path.join(this.#folder, Buffer.from(markOf(`${kind} ${url}`), 'base64url').toString('hex'));
    const isTrusted = before && !isDoubted && this.#now() - before.fetchedAt < ENTITY_TAG_LIFE_MS;
    const validator = isTrusted ? before.entityTag : undefined;
    let kept: Kept = { copy: { status: 'missing' }, pass: this.#pass, fetchedAt: this.#now() };
    try {
      const answer = await this.#site.fetch(url, { kind, validator });
      if (answer.status === 'unchanged') kept = { ...(before as Kept), pass: this.#pass };
      else if (answer.status === 'found') {
        kept.copy = await store(answer, file, before?.copy);
        kept.entityTag = answer.validator;
        if (kind === 'page') kept.gist = hashesOf(answer.bytes);
      } else kept.copy = answer;
    } catch (error) {
      kept.copy = { status: 'failed', reason: reasonOf(error) };
      // A failing start page must not turn its repeats into pages.
      if (url === this.url) kept.gist = before?.gist;
    }
    if (before?.copy.status === 'found' && kept.copy.status !== 'found') await fs.rm(file, { force: true });
    this.#kept[kind].set(url, kept);
    return kept.copy;
  }
}

async function store(answer: Extract<Answer, { status: 'found' }>, file: string, before?: Copy): Promise<Copy> {
  const { bytes, labels = { noindex: false, nofollow: false } } = answer;
  const validator = markOf(bytes, JSON.stringify(labels));
  if (before?.status === 'found' && before.validator === validator) return before;
  await fs.writeFile(file, bytes);
  return { status: 'found', file, validator, labels };
}
