import { TEXT_COLUMNS, toWording, type WordingRow } from '../../repository/contents.ts';
import { cursorAfter, endOfStretch } from '../../repository/feed-places.ts';
import {
  type FeedCursor,
  type FeedEntry,
  type FeedStretch,
  type History,
  RETENTION,
  type Revision,
  type Wording,
} from '../../repository/history.ts';
import { siteRange } from '../../repository/site-range.ts';
import { oldestKeptAt, type Step, textsAt } from '../../repository/undos.ts';
import type { Database, Queries } from './database.ts';
import { FeedListeners } from './feed-listeners.ts';
import { headOf, isSameUrl, SELECT_ENTRIES } from './feed-reads.ts';
import { hostOf } from './repository-schema.ts';
import { withAnyText } from './stored-text.ts';

const EXPIRY_BATCH = 5000;
const OF_PAGE = isSameUrl('url', '$1');

/** Reads what `Publication` writes. */
export class PostgresHistory implements History {
  readonly #database: Database;
  readonly #queries: Queries;
  readonly #listeners: FeedListeners;

  constructor(database: Database) {
    this.#database = database;
    this.#queries = withAnyText(database);
    this.#listeners = new FeedListeners(database);
  }

  async after({ since, limit, site }: Parameters<History['after']>[0]): Promise<FeedStretch> {
    const end = endOfStretch(since, (await headOf(this.#queries)).seq);
    const entries = await this.#queries.query<FeedEntry>(
      `${SELECT_ENTRIES} WHERE seq > $1 AND seq <= $2 AND url BETWEEN $3 AND $4 ORDER BY seq LIMIT $5`,
      [since, end, ...siteRange(site), limit],
    );
    return { entries, next: entries[limit - 1]?.seq ?? end };
  }

  async cursorAt(seq = Number.MAX_SAFE_INTEGER): Promise<FeedCursor> {
    const sql = 'SELECT * FROM changes WHERE seq <= $1 ORDER BY seq DESC LIMIT 1';
    const [entry] = await this.#queries.query<FeedEntry>(sql, [seq]);
    return cursorAfter((await headOf(this.#queries)).feed, entry);
  }

  recent({ limit, site, change, before }: Parameters<History['recent']>[0]): Promise<FeedEntry[]> {
    let scan = 'seq < $1 ORDER BY seq DESC';
    if (site) scan = backwardsThrough(hostOf('url'), hostOf('$3'));
    else if (change) scan = backwardsThrough('change', '$2');
    return this.#queries.query(
      `${SELECT_ENTRIES} WHERE ($2::text IS NULL OR change = $2) AND url BETWEEN $3 AND $4 AND ${scan} LIMIT $5`,
      [before ?? Number.MAX_SAFE_INTEGER, change, ...siteRange(site), limit],
    );
  }

  ofPage(url: string): Promise<FeedEntry[]> {
    const sql = `${SELECT_ENTRIES} WHERE ${OF_PAGE} ORDER BY seq DESC LIMIT $2`;
    return this.#queries.query(sql, [url, RETENTION.changes]);
  }

  revision(url: string, seq?: number): Promise<Revision | undefined> {
    return this.#database.transaction(async (plain) => {
      const tx = withAnyText(plain);
      // The undos must be those of the text that is read.
      await tx.query('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY');
      const [entry] = await tx.query<FeedEntry>(
        `${SELECT_ENTRIES} WHERE ${OF_PAGE} AND ($2::bigint IS NULL OR seq = $2) ORDER BY seq DESC LIMIT 1`,
        [url, seq],
      );
      if (!entry) return undefined;
      const steps = await tx.query<Step>(
        `SELECT seq, change, version, edits FROM entries LEFT JOIN undos USING (seq)
         WHERE ${OF_PAGE} AND seq >= $2 ORDER BY seq DESC LIMIT $3`,
        [url, entry.seq, RETENTION.changes],
      );
      return { ...entry, texts: textsAt(entry.seq, await wordingOf(tx, url), steps) };
    });
  }

  wording(url: string): Promise<Wording | undefined> {
    return wordingOf(this.#queries, url);
  }

  listen(listener: () => void): () => void {
    return this.#listeners.add(listener);
  }

  /** From the oldest on, until it meets one that is kept. It passes over those that another process is dropping. */
  async expire(now: number): Promise<void> {
    for (let dropped = EXPIRY_BATCH; dropped === EXPIRY_BATCH; ) {
      const rows = await this.#queries.query(
        `DELETE FROM undos WHERE seq = ANY(ARRAY(SELECT seq FROM undos ORDER BY seq LIMIT $1 FOR UPDATE SKIP LOCKED))
           AND (SELECT at FROM changes WHERE changes.seq = undos.seq) < $2 RETURNING seq`,
        [EXPIRY_BATCH, oldestKeptAt(now)],
      );
      dropped = rows.length;
    }
  }

  close(): void {
    this.#listeners.close();
  }
}

async function wordingOf(queries: Queries, url: string): Promise<Wording | undefined> {
  const sql = `SELECT ${TEXT_COLUMNS}, links FROM pages JOIN contents USING (id) WHERE url = $1`;
  const [row] = await queries.query<WordingRow>(sql, [url]);
  return row && toWording(row);
}

/**
 * The entries before `$1` whose `key` has this value, newest first, in terms that only the index on (key, seq) can
 * serve. Given an equality, the planner may walk back through the whole feed, in the hope of meeting them soon.
 */
function backwardsThrough(key: string, value: string): string {
  return `${key} >= ${value} AND (${key}, seq) < (${value}, $1) ORDER BY ${key} DESC, seq DESC`;
}
