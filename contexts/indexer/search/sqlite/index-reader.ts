import { DatabaseSync } from '@photostructure/sqlite';
import { siteRange } from '../../repository/site-range.ts';
import { find, matchOfSubject } from '../finding/find.ts';
import type { ParsedQuery } from '../query.ts';
import type { RatedPage, SearchResults, Subject } from '../search-index.ts';
import { HiddenRanges } from './hidden-ranges.ts';
import { expressionOf, IS_MATCH, SqliteEngine } from './sqlite-engine.ts';

const BUSY_TIMEOUT_MS = 1000;

/** The reading end of a search index's file. It blocks, so it belongs on a worker. Make one call at a time. */
export class IndexReader {
  readonly #connection: InstanceType<typeof DatabaseSync>;
  readonly #hidden: HiddenRanges;
  readonly #now: () => number;
  #deadline = 0;

  constructor(file: string, now: () => number = Date.now) {
    this.#now = now;
    this.#connection = new DatabaseSync(file, { readOnly: true, timeout: BUSY_TIMEOUT_MS });
    this.#hidden = new HiddenRanges(this.#connection);
    // Nothing outside can stop a thread that is inside SQLite, so a search stops itself: it calls this between matches.
    this.#connection.function('check_deadline', () => {
      if (this.#isLate()) throw new Error('The deadline has passed.');
      return 1;
    });
  }

  /** Gives up at `deadline`, in milliseconds since 1970, and then gives undefined. */
  search(query: ParsedQuery, deadline: number): Promise<SearchResults | undefined> {
    if (query.within) this.#hidden.hideAllBut(query.within);
    // Reading huge pages is slow, and results in a rougher order are better than none.
    const readsUntil = (this.#now() + deadline) / 2;
    return this.#read(deadline, () => {
      const hasHiddenPages = query.within !== undefined && this.#hidden.holdPages();
      const hasTimeToRead = (): boolean => this.#now() < readsUntil;
      // Often there is but one site, and to test each page for it would only take time.
      const sites = query.sites.some((site) => this.#hasOnly(site)) ? [] : query.sites;
      return find(
        { ...query, sites },
        new SqliteEngine({ connection: this.#connection, hasHiddenPages, hasTimeToRead }),
      );
    });
  }

  /** Gives up as `search` does. */
  rate(urls: string[], subjects: Subject[], deadline: number): Promise<RatedPage[] | undefined> {
    return this.#read(deadline, async () => this.#rate(urls, subjects));
  }

  close(): void {
    this.#connection.close();
  }

  async #read<Answer>(deadline: number, work: () => Promise<Answer>): Promise<Answer | undefined> {
    this.#deadline = deadline;
    if (this.#isLate()) return undefined;
    // One transaction, so that the total, the ranking and the texts are of one moment.
    this.#connection.exec('BEGIN');
    try {
      return await work();
    } catch (error) {
      if (this.#isLate()) return undefined;
      throw error;
    } finally {
      if (this.#connection.isTransaction) this.#connection.exec('ROLLBACK');
    }
  }

  #rate(urls: string[], subjects: Subject[]): RatedPage[] {
    const lookUp = this.#connection.prepare(
      'SELECT id, url, title FROM documents JOIN originals USING (id) WHERE url = ?',
    );
    const pages = urls.flatMap((url) => lookUp.all(url) as { id: number; url: string; title: string }[]);
    const ids = JSON.stringify(pages.map(({ id }) => id));
    // The `+` makes it one match that is filtered. A match for each page would count the subject's pages each time.
    const score = this.#connection.prepare(
      `SELECT terms.rowid AS id, -bm25(terms) AS score FROM terms
       WHERE ${IS_MATCH} AND +terms.rowid IN (SELECT value FROM json_each(?))`,
    );
    const columns = subjects.map((subject) => {
      const rows = score.all(expressionOf(matchOfSubject(subject)), ids) as { id: number; score: number }[];
      return new Map(rows.map(({ id, score }) => [id, score]));
    });
    return pages.map(({ id, url, title }) => ({ url, title, scores: columns.map((column) => column.get(id) ?? 0) }));
  }

  #hasOnly(site: string): boolean {
    const sql = 'SELECT 1 FROM documents WHERE url < ? UNION ALL SELECT 1 FROM documents WHERE url > ? LIMIT 1';
    return this.#connection.prepare(sql).get(...siteRange(site)) === undefined;
  }

  #isLate(): boolean {
    return this.#now() >= this.#deadline;
  }
}
