import { setImmediate as giveWay } from 'node:timers/promises';
import { MAX_SCANNED } from '../repository/feed-places.ts';
import type { FeedEntry, RecentRange } from '../repository/history.ts';
import { siteRange } from '../repository/site-range.ts';
import { entriesWhere, headOfFeed, SqlHistory } from '../repository/sql/sql-history.ts';
import { numberFrom, query } from '../repository/sql/statements.ts';
import { oldestKeptAt } from '../repository/undos.ts';

const MOST_SORTED = 2000;

export class SqliteHistory extends SqlHistory {
  readonly #listeners = new Set<() => void>();
  #isNoticeDue = false;

  async recent({ limit, site, change, minor, before = Number.MAX_SAFE_INTEGER }: RecentRange): Promise<FeedEntry[]> {
    const [first, last] = siteRange(site);
    // A plus sign keeps SQLite from going by that column.
    const between = (by: 'url' | 'seq', from: number, until: number, most: number): Promise<FeedEntry[]> => {
      const [url, seq] = by === 'url' ? ['url', '+seq'] : ['+url', 'seq'];
      const sql = `${url} BETWEEN ? AND ? AND ${seq} >= ? AND ${seq} < ? AND change = coalesce(?, change)
        AND is_minor = coalesce(?, is_minor) ORDER BY ${seq} DESC LIMIT ?`;
      return this.runner.read(entriesWhere(sql, first, last, from, until, change ?? null, minor ?? null, most));
    };
    // By their URLs, all of a site's entries must be read to find the newest.
    const count = 'SELECT count(*) AS value FROM (SELECT 1 FROM changes WHERE url BETWEEN ? AND ? LIMIT ?)';
    if (site !== undefined && (await this.runner.read(numberFrom(count, first, last, MOST_SORTED))) < MOST_SORTED)
      return between('url', 0, before, limit);

    const entries: FeedEntry[] = [];
    for (let until = Math.min(before, (await this.runner.read(headOfFeed())).seq + 1); ; until -= MAX_SCANNED) {
      entries.push(...(await between('seq', until - MAX_SCANNED, until, limit - entries.length)));
      if (entries.length >= limit || until <= MAX_SCANNED) return entries;
      await giveWay();
    }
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
