import type { Database } from '../../common/sqlite/database.ts';

/** One value that a site's row keeps as JSON. */
export class SiteNote<Value> {
  value: Value | undefined;
  readonly #write: (json: string | null) => unknown;
  readonly #database: Database;

  constructor(database: Database, site: number, column: 'outage' | 'rechecks') {
    const json = database.get<{ json: string | null }>(`SELECT ${column} AS json FROM sites WHERE id = ?`, site)?.json;
    this.value = json ? JSON.parse(json) : undefined;
    this.#database = database;
    this.#write = (text) => database.run(`UPDATE sites SET ${column} = ? WHERE id = ?`, text, site);
  }

  /** `alongside` is part of the same commit. */
  async set(value: Value | undefined, alongside?: () => void): Promise<void> {
    await this.#database.commit(() => {
      this.#write(value === undefined ? null : JSON.stringify(value));
      alongside?.();
      this.value = value;
    });
  }
}
