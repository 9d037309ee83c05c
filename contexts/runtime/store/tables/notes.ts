import type { Database } from '../../../common/sqlite/database.ts';

const VALUE = 'SELECT value FROM notes WHERE topic = ? AND key = ?';

/** What `Notes` can do, wherever they are kept. */
export type Notebook<Value> = Pick<Notes<Value>, 'get' | 'all' | 'under' | 'set' | 'delete'>;

/** A few JSON values that a server's role keeps on one topic. No aglet can reach them, and they never expire. */
export class Notes<Value> {
  readonly #db: Database;
  readonly #topic: string;

  constructor(db: Database, topic: string) {
    this.#db = db;
    this.#topic = topic;
  }

  get(key: string): Value | undefined {
    return parsed(this.#db.get(VALUE, this.#topic, key));
  }

  /** As `get`, for a small value that is read at every message. */
  getCached(key: string): Value | undefined {
    return parsed(this.#db.getCached(VALUE, this.#topic, key));
  }

  all(): [string, Value][] {
    return this.#db
      .all<{ key: string; value: string }>('SELECT key, value FROM notes WHERE topic = ?', this.#topic)
      .map(({ key, value }) => [key, JSON.parse(value)]);
  }

  /** Those whose keys begin with `prefix`. */
  under(prefix: string): [string, Value][] {
    const sql = 'SELECT key, value FROM notes WHERE topic = ? AND key >= ? AND key < ?';
    return this.#db
      .all<{ key: string; value: string }>(sql, this.#topic, prefix, `${prefix}\u{10ffff}`)
      .map(({ key, value }) => [key, JSON.parse(value)]);
  }

  async set(key: string, value: Value): Promise<void> {
    await this.#db.commit(() =>
      this.#db.runUncaching('REPLACE INTO notes VALUES (?, ?, ?)', this.#topic, key, JSON.stringify(value)),
    );
  }

  async delete(key: string): Promise<void> {
    await this.#db.commit(() =>
      this.#db.runUncaching('DELETE FROM notes WHERE topic = ? AND key = ?', this.#topic, key),
    );
  }
}

function parsed<Value>(row: { value: string } | undefined): Value | undefined {
  return row && JSON.parse(row.value);
}
