import type { FeedEntry, History } from '../repository/history.ts';
import { siteRange } from '../repository/site-range.ts';
import { SELECT_ENTRIES, SqlHistory } from '../repository/sql/sql-history.ts';
import { query } from '../repository/sql/statements.ts';
import { oldestKeptAt } from '../repository/undos.ts';

export class SqliteHistory extends SqlHistory {
  readonly #listeners = new Set<() => void>();
  #isNoticeDue = false;

  recent({ limit, site, change, before }: Parameters<History['recent']>[0]): Promise<FeedEntry[]> {
    const [where, bounds] = site === undefined ? ['', []] : ['AND url BETWEEN ? AND ?', siteRange(site)];
    const sql = `${SELECT_ENTRIES} WHERE seq < ? AND change = coalesce(?, change) ${where} ORDER BY seq DESC LIMIT ?`;
    return this.runner.read(query(sql, before ?? Number.MAX_SAFE_INTEGER, change ?? null, ...bounds, limit));
  }

  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  async expire(now: number): Promise<void> {
    const sql = 'DELETE FROM undos WHERE (SELECT at FROM changes WHERE changes.seq = undos.seq) < ?';
    await this.runner.write(query(sql, oldestKeptAt(now)));
  }

  /** For a transaction that adds to the feed. Transactions are synchronous, so it has ended when listeners hear. */
  noticeSoon(): void {
    if (this.#isNoticeDue) return;
    this.#isNoticeDue = true;
    queueMicrotask(() => {
      this.#isNoticeDue = false;
      for (const listener of this.#listeners) listener();
    });
  }
}
