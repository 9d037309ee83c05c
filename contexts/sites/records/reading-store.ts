import { DIGEST_CONTENT_LIMIT, type PageContent } from '../../../lib/services/site.ts';
import { batchesOf } from '../../common/batches.ts';
import type { Database } from '../../common/sqlite/database.ts';
import { SiteError } from '../basics/site-error.ts';
import type { Verdict } from '../reader/jobs.ts';
import { readsAlike } from '../structure/earlier-reading.ts';

/** How long a page that broke a limit is not tried again unless it changes. It may have cost seconds. */
const FAILURE_MEMORY_MS = 5 * 60 * 1000;
/** Bounds the disk that visitors can fill by varying their rules. */
const RULE_SETS_PER_URL = 8;
/** In place of rules, it begins the name of a visitor that has made content of a reading. */
const MADE = 'made ';
const LOAD_BATCH = 64;

/** What reading one site's pages gave: a verdict for each URL and set of rules, and content by version. */
export class ReadingStore {
  readonly #database: Database;
  readonly #site: number;
  readonly #now: () => number;

  constructor(database: Database, site: number, now: () => number) {
    this.#database = database;
    this.#site = site;
    this.#now = now;
  }

  verdictFor(urlId: number, rules: string): Verdict | undefined {
    const row = this.#database.get<{ verdict: string; reached_at: number }>(
      'SELECT verdict, reached_at FROM verdicts WHERE url = ? AND rules = ?',
      urlId,
      rules,
    );
    if (!row) return undefined;
    const verdict: Verdict = JSON.parse(row.verdict);
    if (verdict.status !== 'failed') return verdict;
    return this.#now() - row.reached_at > (verdict.standsMs ?? FAILURE_MEMORY_MS) ? undefined : verdict;
  }

  /** The newest under any rules. Whether a URL is a page does not depend on them. */
  lastVerdictFor(urlId: number): Verdict | undefined {
    const sql = 'SELECT verdict FROM verdicts WHERE url = ? ORDER BY reached_at DESC LIMIT 1';
    const row = this.#database.get<{ verdict: string }>(sql, urlId);
    return row && JSON.parse(row.verdict);
  }

  /** One for each set of rules that the URL has been read with. Undefined if any is lacking, or may have been dropped. */
  stencilsFor(urlId: number): string[] | undefined {
    const rows = this.#database.all<{ rules: string; stencil: string | null }>(
      'SELECT rules, stencil FROM verdicts LEFT JOIN stencils USING (url, rules) WHERE url = ?',
      urlId,
    );
    const stencils = rows.filter(({ rules }) => !rules.startsWith(MADE)).map(({ stencil }) => stencil);
    const isWhole = rows.length < RULE_SETS_PER_URL && stencils.length > 0;
    return isWhole && stencils.every((stencil) => stencil !== null) ? stencils : undefined;
  }

  /** It goes when its verdict does. Call it inside a commit, after `note`. */
  noteStencil(urlId: number, rules: string, stencil: string): void {
    this.#database.run('REPLACE INTO stencils VALUES (?, ?, ?)', urlId, rules, stencil);
  }

  has(version: string): boolean {
    return (
      this.#database.get('SELECT 1 FROM contents WHERE site = ? AND version = ?', this.#site, version) !== undefined
    );
  }

  /** The versions that earlier extractors made of the body that is at this URL now. */
  earlierVersionsOf(url: string): string[] {
    const sql = `SELECT version FROM urls JOIN earlier_readings ON earlier_readings.url = id
      WHERE site = ? AND urls.url = ? AND instr(fingerprint, hash) = 1`;
    return this.#database.all<{ version: string }>(sql, this.#site, url).map(({ version }) => version);
  }

  /**
   * Lets an earlier reading stand for a body with other bytes, if that has the same words. An indexer cannot tell this,
   * since it never sees the ruby readings and annotations that the new content lacks. Call it inside a commit.
   */
  noteGlossed(urlId: number, fingerprint: string, content: string, text: string): void {
    const sql =
      'SELECT version, content FROM earlier_readings JOIN contents USING (version) WHERE url = ? AND site = ?';
    for (const earlier of this.#database.all<{ version: string; content: string }>(sql, urlId, this.#site)) {
      if (!readsAlike(JSON.parse(earlier.content), { ...JSON.parse(content), text })) continue;
      const update = 'UPDATE earlier_readings SET hash = ? WHERE url = ? AND version = ?';
      this.#database.run(update, fingerprint, urlId, earlier.version);
    }
  }

  /** Call it inside a commit. */
  note(urlId: number, rules: string, verdict: Verdict, content?: string, expiresAt?: number): void {
    const version = verdict.status === 'page' ? verdict.version : null;
    this.#database.run(
      `DELETE FROM verdicts WHERE url = ?1 AND rules IN
         (SELECT rules FROM verdicts WHERE url = ?1 ORDER BY reached_at DESC LIMIT -1 OFFSET ${RULE_SETS_PER_URL - 1})`,
      urlId,
    );
    this.#database.run(
      'INSERT OR REPLACE INTO verdicts (url, rules, verdict, version, reached_at, expires_at) VALUES (?, ?, ?, ?, ?, ?)',
      urlId,
      rules,
      JSON.stringify(verdict),
      version,
      this.#now(),
      expiresAt ?? null,
    );
    if (version && content !== undefined) this.#keep(version, content);
  }

  /**
   * Content that a visitor has made of pages. As a verdict, it stays for as long as its page is unchanged.
   * A preview's page may have no id yet, and its content is a spare.
   */
  noteMade(
    maker: string,
    pages: { id?: number; verdict: Verdict & { status: 'page' }; serialized: string }[],
  ): Promise<void> {
    return this.#database.commit(() => {
      for (const { id, verdict, serialized } of pages) {
        if (id !== undefined) this.note(id, MADE + maker, verdict);
        this.#keep(verdict.version, serialized);
      }
    });
  }

  #keep(version: string, content: string): void {
    this.#database.run(
      `INSERT INTO contents (site, version, content) VALUES (?, ?, ?)
       ON CONFLICT (site, version) DO UPDATE SET unused_since = NULL WHERE unused_since IS NOT NULL`,
      this.#site,
      version,
      content,
    );
  }

  /** In order. Rejects if one is not this site's, or if together they are more than a digest holds. */
  async load(versions: string[]): Promise<PageContent[]> {
    const contents: PageContent[] = [];
    let size = 0;
    for await (const [version, serialized] of this.#find(versions)) {
      if (!serialized) throw new SiteError(`This site has no content of version "${version}". Read the page again.`);
      size += Buffer.byteLength(serialized);
      if (size > DIGEST_CONTENT_LIMIT)
        throw new SiteError(`These pages come to more than ${DIGEST_CONTENT_LIMIT / 1e6} MB. Take fewer at a time.`);
      contents.push(JSON.parse(serialized));
    }
    return contents;
  }

  /** Those that the site still has, by version, as far as they fit in a digest. */
  async loadAvailable(versions: string[]): Promise<Map<string, PageContent>> {
    const contents = new Map<string, PageContent>();
    let size = 0;
    for await (const [version, serialized] of this.#find(versions)) {
      size += serialized?.length ?? 0;
      if (size > DIGEST_CONTENT_LIMIT) break;
      if (serialized) contents.set(version, JSON.parse(serialized));
    }
    return contents;
  }

  /** It gives way to other work after each batch. */
  async *#find(versions: string[]): AsyncGenerator<[version: string, serialized?: string]> {
    const sql = 'SELECT content FROM contents WHERE site = ? AND version = ?';
    for (const batch of batchesOf(versions, LOAD_BATCH)) {
      for (const each of batch) yield [each, this.#database.get<{ content: string }>(sql, this.#site, each)?.content];
      await new Promise(setImmediate);
    }
  }
}
