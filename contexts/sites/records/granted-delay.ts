import type { Database } from '../../common/sqlite/database.ts';

/** The shortest delay that a visitor was ever granted with live watching. It outlasts a restart, as contracts do. */
export class GrantedDelay {
  readonly #database: Database;
  readonly #site: number;

  constructor(database: Database, site: number) {
    this.#database = database;
    this.#site = site;
  }

  get delayMs(): number | undefined {
    const sql = 'SELECT live_delay AS delay FROM sites WHERE id = ?';
    return this.#database.get<{ delay: number | null }>(sql, this.#site)?.delay ?? undefined;
  }

  async tighten(delayMs: number): Promise<void> {
    const sql = 'UPDATE sites SET live_delay = min(coalesce(live_delay, ?1), ?1) WHERE id = ?2';
    await this.#database.commit(() => this.#database.run(sql, delayMs, this.#site));
  }
}
