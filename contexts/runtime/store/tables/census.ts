import type { Database } from '../../../common/sqlite/database.ts';

export interface Backlog {
  count: number;
  size: number;
}

/** Counts of what a store holds, for metrics. */
export class Census {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  agletsByState(): { state: string; count: number }[] {
    return this.#db.all(
      `SELECT iif(status = 'leaving', status, activity) AS state, count(*) AS count
       FROM aglets WHERE status IN ('here', 'leaving') GROUP BY state`,
    );
  }

  outbox(): Backlog {
    return this.#db.get('SELECT count(*) AS count, total(size) AS size FROM outbox') as Backlog;
  }

  posts(): Backlog {
    return this.#db.get('SELECT count(*) AS count, total(size) AS size FROM posts') as Backlog;
  }

  ports(): number {
    return this.#db.get<{ count: number }>('SELECT count(*) AS count FROM ports')?.count ?? 0;
  }
}
