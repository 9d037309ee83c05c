import type { Database } from '../../../common/sqlite/database.ts';

/** Where a port is that several servers of one owner share. */
export interface PortAddresses {
  addresses: readonly string[];
  /** Those of servers that are gone. They are never dialled, but posts may still name them. */
  former: readonly string[];
}

/** What owners have announced of their ports. A trigger removes an owner's rows when trust in it is withdrawn. */
export class SharedPortTable {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  get(owner: string, port: string): PortAddresses | undefined {
    const sql = 'SELECT record FROM shared_ports WHERE owner = ? AND port = ?';
    const row = this.#db.get<{ record: string }>(sql, owner, port);
    return row && JSON.parse(row.record);
  }

  add(owner: string, port: string, whereabouts: PortAddresses): void {
    this.#db.run('INSERT INTO shared_ports VALUES (?, ?, ?)', owner, port, JSON.stringify(whereabouts));
  }

  remove(owner: string, port: string): void {
    this.#db.run('DELETE FROM shared_ports WHERE owner = ? AND port = ?', owner, port);
  }

  countOwnedBy(owner: string): number {
    const sql = 'SELECT count(*) AS count FROM shared_ports WHERE owner = ?';
    return (this.#db.get(sql, owner) as { count: number }).count;
  }
}
