import type { Database } from '../../../common/sqlite/database.ts';

/** Where a port lives. */
export interface Registration {
  name: string;
  owner: string;
  /** Of one server, in the order in which to try them. */
  addresses: string[];
  /** Rises when the owner registers the name anew, perhaps on another server. */
  version: number;
  /** When that server last gave its addresses. */
  updatedAt: number;
}

/** The names that other servers have registered with this one, as their name server. */
export class NameTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  get(name: string): Registration | undefined {
    const row = this.#db.get<{ record: string }>('SELECT record FROM port_names WHERE name = ?', name);
    return row && JSON.parse(row.record);
  }

  all(): Registration[] {
    const rows = this.#db.all<{ record: string }>('SELECT record FROM port_names ORDER BY name');
    return rows.map(({ record }) => JSON.parse(record));
  }

  countOwnedBy(owner: string): number {
    const sql = 'SELECT count(*) AS count FROM port_names WHERE owner = ?';
    return (this.#db.get(sql, owner) as { count: number }).count;
  }

  put(record: Registration): void {
    this.#db.run('REPLACE INTO port_names VALUES (?, ?, ?)', record.name, record.owner, JSON.stringify(record));
  }

  remove(name: string): boolean {
    return this.#db.run('DELETE FROM port_names WHERE name = ?', name) > 0;
  }
}
