import type { Database } from '../../../common/sqlite/database.ts';

/** Aglets' code, by hash. */
export class BundleTable {
  readonly #db: Database;
  readonly #now: () => number;

  constructor(db: Database, now: () => number) {
    this.#db = db;
    this.#now = now;
  }

  has(hash: string): boolean {
    return this.#db.get('SELECT 1 FROM bundles WHERE hash = ?', hash) !== undefined;
  }

  text(hash: string): string | undefined {
    return this.#db.get<{ text: string }>('SELECT text FROM bundles WHERE hash = ?', hash)?.text;
  }

  put({ hash, text }: { hash: string; text: string }): void {
    this.#db.run('REPLACE INTO bundles (hash, text, stored_at) VALUES (?, ?, ?)', hash, text, this.#now());
  }

  forgetUnused(before: number): void {
    this.#db.run('DELETE FROM bundles WHERE stored_at < ? AND hash NOT IN (SELECT bundle FROM aglets)', before);
  }
}
