import { DatabaseSync } from '@photostructure/sqlite';
import type { Connection, SqlValue } from '../../contexts/common/sqlite/database.ts';
import { Store } from '../../contexts/runtime/store/store.ts';

/** How a COMMIT ends. The last two report a fault of the disk, and differ in whether the data is there. */
export type CommitFate = 'stored' | 'full' | 'error, stored' | 'error, not stored';

const FAULTS = {
  full: { message: 'database or disk is full', errcode: 13 },
  error: { message: 'disk I/O error', errcode: 1034 },
};

/** A host's SQLite database, in memory. It outlives the stores that are opened on it, as a file would. */
export class Disk {
  /** Migrating and preparing take longer than a short simulation, so disks are wiped and used again. */
  static readonly #spare: Disk[] = [];
  fate: () => CommitFate = () => 'stored';
  /** Called when a transaction has been stored. */
  onChange: () => void = () => {};
  readonly #sqlite = new DatabaseSync(':memory:');
  readonly #statements = new Map<string, ReturnType<Connection['prepare']>>();
  readonly #wipe: string;

  private constructor() {
    new Store('disk', { connect: this.connect });
    const tables = this.all<{ name: string }>("SELECT name FROM sqlite_schema WHERE type = 'table'");
    const deletions = tables.map(({ name }) => `DELETE FROM ${name};`).join('');
    // Twice, since triggers answer some deletions with new rows.
    this.#wipe = `PRAGMA foreign_keys = OFF; BEGIN; ${deletions} ${deletions} COMMIT`;
  }

  static take(): Disk {
    const disk = Disk.#spare.pop() ?? new Disk();
    disk.#sqlite.exec(disk.#wipe);
    return disk;
  }

  giveBack(): void {
    this.fate = () => 'stored';
    this.onChange = () => {};
    Disk.#spare.push(this);
  }

  readonly connect = (): Connection => {
    const sqlite = this.#sqlite;
    return {
      isOpen: true,
      get isTransaction() {
        return sqlite.isTransaction;
      },
      prepare: (sql) => this.#prepare(sql),
      exec: (sql) => (sql === 'COMMIT' ? this.#commit() : sqlite.exec(sql)),
      close: () => {},
    };
  };

  all<Row>(sql: string, ...parameters: SqlValue[]): Row[] {
    return this.#prepare(sql).all(...parameters) as Row[];
  }

  #commit(): void {
    const fate = this.fate();
    const isStored = fate === 'stored' || fate === 'error, stored';
    this.#prepare(isStored ? 'COMMIT' : 'ROLLBACK').run();
    if (isStored) this.onChange();
    if (fate !== 'stored') throw Object.assign(new Error(), fate === 'full' ? FAULTS.full : FAULTS.error);
  }

  #prepare(sql: string): ReturnType<Connection['prepare']> {
    const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
