import type { Database } from '../../common/sqlite/database.ts';
import { TEXT_COLUMNS, toWording, type WordingRow } from '../repository/contents.ts';
import { cursorAfter, endOfStretch } from '../repository/feed-places.ts';
import {
  type FeedCursor,
  type FeedEntry,
  type FeedStretch,
  type History,
  RETENTION,
  type Revision,
  type RowKind,
  type Wording,
} from '../repository/history.ts';
import { siteRange } from '../repository/site-range.ts';
import { makeUndo, oldestKeptAt, type Step, textsAt } from '../repository/undos.ts';

export const HISTORY_SCHEMA = `
  CREATE TABLE undos (seq INTEGER PRIMARY KEY REFERENCES changes, version TEXT NOT NULL, edits BLOB NOT NULL) STRICT;
`;

const SELECT_ENTRIES = 'SELECT seq, url, change, site, at FROM entries';

/** The history in the repository's own file, so that it commits together with the pages. */
export class SqliteHistory implements History {
  readonly #database: Database;
  readonly #listeners = new Set<() => void>();
  #isNoticeDue = false;

  constructor(database: Database) {
    this.#database = database;
  }

  /** For the repository, inside its commit: what `record` needs to know from before the page is written. */
  snapshot(url: string): Wording | undefined {
    const row = this.#database.get<WordingRow>(
      `SELECT ${TEXT_COLUMNS}, links FROM pages JOIN contents USING (id) WHERE url = ?`,
      url,
    );
    return row && toWording(row);
  }

  /** For the repository, inside its commit, once the page is written: adds the feed's entry. */
  record({ url, change, site }: { url: string; change: RowKind; site: string }, before: Wording | undefined): void {
    const sql = 'INSERT INTO changes (url, change, site, at) VALUES (?, ?, ?, ?) RETURNING seq';
    const { seq } = this.#database.get(sql, url, change, site, new Date().toISOString()) as { seq: number };
    if (before && change !== 'refreshed') {
      const after = this.snapshot(url);
      if (after) this.#keepUndo(seq, before, after);
      // A page that its site has withdrawn leaves no text behind.
      this.#dropUndos(url, after ? RETENTION.changes : 0);
    }
    this.#noticeSoon();
  }

  async after({ since, limit, site }: Parameters<History['after']>[0]): Promise<FeedStretch> {
    const { head } = this.#database.get('SELECT coalesce(max(seq), 0) AS head FROM changes') as { head: number };
    const end = endOfStretch(since, head);
    // The plus sign keeps SQLite from choosing the index on URLs.
    const entries = this.#database.all<FeedEntry>(
      `${SELECT_ENTRIES} WHERE seq > ? AND seq <= ? AND +url BETWEEN ? AND ? ORDER BY seq LIMIT ?`,
      since,
      end,
      ...siteRange(site),
      limit,
    );
    return { entries, next: entries[limit - 1]?.seq ?? end };
  }

  async cursorAt(seq = Number.MAX_SAFE_INTEGER): Promise<FeedCursor> {
    const entry = this.#database.get<FeedEntry>('SELECT * FROM changes WHERE seq <= ? ORDER BY seq DESC LIMIT 1', seq);
    const { id } = this.#database.get('SELECT id FROM feed') as { id: string };
    return cursorAfter(id, entry);
  }

  async recent({ limit, site, change, before }: Parameters<History['recent']>[0]): Promise<FeedEntry[]> {
    const [where, bounds] = site === undefined ? ['', []] : ['AND url BETWEEN ? AND ?', siteRange(site)];
    return this.#database.all(
      `${SELECT_ENTRIES} WHERE seq < ? AND change = coalesce(?, change) ${where} ORDER BY seq DESC LIMIT ?`,
      before ?? Number.MAX_SAFE_INTEGER,
      change ?? null,
      ...bounds,
      limit,
    );
  }

  async ofPage(url: string): Promise<FeedEntry[]> {
    return this.#database.all(`${SELECT_ENTRIES} WHERE url = ? ORDER BY seq DESC LIMIT ?`, url, RETENTION.changes);
  }

  async revision(url: string, seq?: number): Promise<Revision | undefined> {
    const entry = this.#database.get<FeedEntry>(
      `${SELECT_ENTRIES} WHERE url = ? AND seq = coalesce(?, seq) ORDER BY seq DESC LIMIT 1`,
      url,
      seq ?? null,
    );
    return entry && { ...entry, texts: this.#textsOf(entry) };
  }

  async wording(url: string): Promise<Wording | undefined> {
    return this.snapshot(url);
  }

  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  async expire(now: number): Promise<void> {
    const sql = 'DELETE FROM undos WHERE (SELECT at FROM changes WHERE changes.seq = undos.seq) < ?';
    await this.#database.commit(() => this.#database.run(sql, oldestKeptAt(now)));
  }

  #keepUndo(seq: number, before: Wording, after: Wording): void {
    const { version, edits } = makeUndo(before, after);
    this.#database.run('INSERT INTO undos VALUES (?, ?, ?)', seq, version, edits);
  }

  /** No undo is older than the page's last `RETENTION.changes` entries and the one just made. */
  #dropUndos(url: string, kept: number): void {
    this.#database.run(
      'DELETE FROM undos WHERE seq IN (SELECT seq FROM entries WHERE url = ? ORDER BY seq DESC LIMIT ? OFFSET ?)',
      url,
      RETENTION.changes + 1 - kept,
      kept,
    );
  }

  #textsOf({ url, seq }: FeedEntry): Revision['texts'] {
    const steps = this.#database.all<Step>(
      `SELECT seq, change, version, edits FROM entries LEFT JOIN undos USING (seq)
       WHERE url = ? AND seq >= ? ORDER BY seq DESC LIMIT ?`,
      url,
      seq,
      RETENTION.changes,
    );
    return textsAt(seq, this.snapshot(url), steps);
  }

  /** Transactions are synchronous, so this one has ended by then. */
  #noticeSoon(): void {
    if (this.#isNoticeDue) return;
    this.#isNoticeDue = true;
    queueMicrotask(() => {
      this.#isNoticeDue = false;
      for (const listener of this.#listeners) listener();
    });
  }
}
