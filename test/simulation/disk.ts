import { DatabaseSync } from '@photostructure/sqlite';
import type { Connection, SqlValue } from '../../contexts/common/sqlite/database.ts';
import { Store } from '../../contexts/runtime/store/store.ts';

/** How a COMMIT ends. The last two report a fault of the disk, and differ in whether the data is there. */
export type CommitFate = 'stored' | 'full' | 'error, stored' | 'error, not stored';

const FAULTS = {
  full: { message: 'database or disk is full', errcode: 13 },
  error: { message: 'disk I/O error', errcode: 1034 },
};

/**
 * A host's SQLite database, in memory. It outlives the stores that are opened on it, as a file would.
 *
 * A store's transaction is a savepoint here. The real transaction round it stays open while commits are unflushed, so
 * that a power failure can undo them.
 */
export class Disk {
  /** Migrating and preparing take longer than a short simulation, so disks are wiped and used again. */
  static readonly #spare: Disk[] = [];
  fate: () => CommitFate = () => 'stored';
  /** Called when a transaction has been stored. */
  onChange: () => void = () => {};
  readonly #sqlite = new DatabaseSync(':memory:');
  readonly #statements = new Map<string, ReturnType<Connection['prepare']>>();
  readonly #wipe: string;
  #isInTransaction = false;
  #flushes = true;
  /** The connection's count of changed rows after the last commit, if that is unflushed. */
  #unflushedAt?: number;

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
    this.flush();
    Disk.#spare.push(this);
  }

  readonly connect = (): Connection => {
    const isInTransaction = (): boolean => this.#isInTransaction;
    return {
      isOpen: true,
      get isTransaction() {
        return isInTransaction();
      },
      prepare: (sql) => this.#prepare(sql),
      exec: (sql) => this.#exec(sql),
      close: () => {},
    };
  };

  all<Row>(sql: string, ...parameters: SqlValue[]): Row[] {
    return this.#prepare(sql).all(...parameters) as Row[];
  }

  flush(): void {
    this.#unflushedAt = undefined;
    if (this.#sqlite.isTransaction) this.#prepare('COMMIT').run();
  }

  /** Undoes the commits that are unflushed, and tells whether there were any. */
  losePower(): boolean {
    this.#flushIfWritten();
    if (this.#unflushedAt === undefined) return false;
    this.#unflushedAt = undefined;
    this.#prepare('ROLLBACK').run();
    this.onChange();
    return true;
  }

  get #changedRows(): number {
    return this.all<{ rows: number }>('SELECT total_changes() AS rows')[0].rows;
  }

  /** A flush takes all earlier commits with it, but there is none for a transaction that only reads. */
  #flushIfWritten(): void {
    if (this.#unflushedAt !== this.#changedRows) this.flush();
  }

  #exec(sql: string): void {
    const synchronous = /^PRAGMA synchronous = (\w+)$/.exec(sql)?.[1];
    if (synchronous) this.#flushes = synchronous === 'FULL';
    else if (sql === 'BEGIN IMMEDIATE') this.#begin();
    else if (sql === 'COMMIT') this.#commit();
    else if (sql === 'ROLLBACK') this.#end(false);
    else {
      // Settings cannot be changed within a transaction.
      if (sql.includes('PRAGMA') && !this.#isInTransaction) this.flush();
      this.#sqlite.exec(sql);
    }
  }

  #begin(): void {
    this.#flushIfWritten();
    if (!this.#sqlite.isTransaction) this.#prepare('BEGIN').run();
    this.#prepare('SAVEPOINT by_store').run();
    this.#isInTransaction = true;
  }

  #end(isStored: boolean): void {
    if (!isStored) this.#prepare('ROLLBACK TO by_store').run();
    this.#prepare('RELEASE by_store').run();
    this.#isInTransaction = false;
    const staysUnflushed = isStored ? !this.#flushes : this.#unflushedAt !== undefined;
    if (staysUnflushed) this.#unflushedAt = this.#changedRows;
    else this.#flushIfWritten();
  }

  #commit(): void {
    const fate = this.fate();
    const isStored = fate === 'stored' || fate === 'error, stored';
    this.#end(isStored);
    if (isStored) this.onChange();
    if (fate !== 'stored') throw Object.assign(new Error(), fate === 'full' ? FAULTS.full : FAULTS.error);
  }

  #prepare(sql: string): ReturnType<Connection['prepare']> {
    const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}
