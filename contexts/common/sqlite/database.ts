import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { migrate } from './migrations.ts';
import { RowCache } from './row-cache.ts';
import { cannotOpen, explained, isDamage, isDiskFault, isDiskFull } from './storage-errors.ts';
import { type Connection, transaction } from './transaction.ts';

export type SqlValue = string | number | bigint | Uint8Array | null;

export type { Connection };

type Statement = ReturnType<Connection['prepare']>;

export interface DatabaseOptions {
  /** One script for each format version, oldest first. Those that the file has not seen yet are run. */
  migrations: readonly string[];
  /** Whether a new file is to give back the room of what is deleted. */
  shrinks?: boolean;
  /** Pragmas for speed and size. They are run before the file is first written, and whenever it is opened. */
  tuning?: string;
  /** Whether the row that a REPLACE takes away fires its table's delete triggers. */
  hasRecursiveTriggers?: boolean;
  /** Hears of damage that is met once the file is open, and says what to do. Default: restore a backup. */
  onDamage?: () => string;
  /** Decides when waiting transactions are committed. Default: `setImmediate`. */
  defer?: (flush: () => void) => void;
  /** Opens the file, at first and after a commit whose outcome is unknown. */
  connect?: (file: string) => Connection;
}

interface WaitingCommit {
  work(): unknown;
  amends: (() => void)[];
  mayBeLost: boolean;
  resolve(value: unknown): void;
  reject(error: unknown): void;
}

const BUSY_TIMEOUT_MS = 10_000;
const REOPEN_RETRY_MS = 1000;
/** With NORMAL, WAL can lose commits on power failure, and hand-over relies on every one. macOS needs `fullfsync` too. */
const SETTINGS =
  'PRAGMA fullfsync = ON; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON';

/** Each transaction that writes leaves its stamp here, by which it can be found after its COMMIT has failed. */
const STAMP_TABLE = 'CREATE TABLE IF NOT EXISTS last_commit (id INTEGER PRIMARY KEY, stamp TEXT NOT NULL)';

/** A SQLite file whose commits survive power loss, and share one disk flush when they come together. */
export class Database {
  #connection: Connection;
  readonly #file: string;
  readonly #settings: string;
  readonly #onDamage: DatabaseOptions['onDamage'];
  readonly #connect: (file: string) => Connection;
  readonly #statements = new Map<string, Statement>();
  readonly #cache = new RowCache(() => this.count('PRAGMA data_version'));
  /** Emptied by every transaction. */
  readonly #lastRead = new RowCache(() => 0);
  readonly #defer: (flush: () => void) => void;
  readonly #writer = randomUUID();
  #stamps = 0;
  #isAbandoned = false;
  #waiting: WaitingCommit[] = [];
  /** Those of the transaction whose work is running. */
  #amends?: (() => void)[];
  /** A group whose COMMIT failed. Until the file has told its outcome, nobody is answered and nothing is written. */
  #doubt?: { stamp: string; error: unknown; conclude(isStored: boolean): void; retry?: NodeJS.Timeout };

  constructor(file: string, options: DatabaseOptions) {
    const { migrations, shrinks, hasRecursiveTriggers = false, defer = setImmediate, connect = openFile } = options;
    this.#settings = `${options.tuning ?? ''}; ${SETTINGS}; PRAGMA recursive_triggers = ${hasRecursiveTriggers}`;
    this.#file = file;
    this.#onDamage = options.onDamage;
    this.#defer = defer;
    this.#connect = connect;
    this.#connection = connect(file);
    try {
      if (shrinks) this.#connection.exec('PRAGMA auto_vacuum = FULL');
      this.#connection.exec(this.#settings);
      migrate(this.#connection, file, migrations);
      this.#connection.exec(STAMP_TABLE);
    } catch (error) {
      this.#connection.close();
      throw cannotOpen(file, error);
    }
  }

  get<Row>(sql: string, ...parameters: SqlValue[]): Row | undefined {
    return this.#execute(sql, (statement) => statement.get(...parameters)) as Row | undefined;
  }

  /** As `get`, but the row is kept in memory and must not be changed. Its table is written with `runUncaching`. */
  getCached<Row>(sql: string, ...parameters: string[]): Row | undefined {
    return this.#cache.get(sql, parameters.join('\0'), () => this.get<Row>(sql, ...parameters));
  }

  /** As `getCached`, for a table that changes often, and that no other connection writes. */
  getUntilCommit<Row>(sql: string, key: string): Row | undefined {
    return this.#amends ? this.get(sql, key) : this.#lastRead.get(sql, key, () => this.get<Row>(sql, key));
  }

  all<Row>(sql: string, ...parameters: SqlValue[]): Row[] {
    return this.#execute(sql, (statement) => statement.all(...parameters)) as Row[];
  }

  /** The first column of the first row. */
  value<Value>(sql: string, ...parameters: SqlValue[]): Value | undefined {
    return Object.values(this.get<Record<string, Value>>(sql, ...parameters) ?? {})[0];
  }

  /** The first column of every row. */
  column<Value = string>(sql: string, ...parameters: SqlValue[]): Value[] {
    return this.all<Record<string, Value>>(sql, ...parameters).map((row) => Object.values(row)[0] as Value);
  }

  /** The number that a query gives, or 0 if it gives none. */
  count(sql: string, ...parameters: SqlValue[]): number {
    return this.value<number | null>(sql, ...parameters) ?? 0;
  }

  /** Returns the number of rows changed. Call it inside `commit`. */
  run(sql: string, ...parameters: SqlValue[]): number {
    return Number(this.#execute(sql, (statement) => statement.run(...parameters)).changes);
  }

  /** As `run`, for a table that is read with `getCached`. */
  runUncaching(sql: string, ...parameters: SqlValue[]): number {
    this.#cache.clear();
    return this.run(sql, ...parameters);
  }

  /**
   * Run synchronous `work` as a transaction. Resolves once it is on disk; if `work` throws, it has no effect.
   * One that `mayBeLost` waits for no flush of the disk, so a power failure can undo it until another commit writes.
   */
  commit<Result>(work: () => Result, { mayBeLost = false } = {}): Promise<Result> {
    return new Promise((resolve, reject) => {
      const amends: (() => void)[] = [];
      const fail = (error: unknown): void => {
        for (const amend of amends) amend();
        reject(error);
      };
      if (this.#waiting.push({ work, amends, mayBeLost, resolve, reject: fail }) === 1)
        this.#defer(() => this.#flush());
    });
  }

  /** Call it inside `commit`, for a change in memory that must be undone if that transaction is not stored. */
  ifNotStored(amend: () => void): void {
    this.#amends?.push(amend);
  }

  /** As in a crash: no commit, waiting or to come, is stored or answered. It must still be closed. */
  abandon(): void {
    this.#isAbandoned = true;
  }

  close(): void {
    this.#flush();
    // Its callers are never answered, as in a crash.
    clearTimeout(this.#doubt?.retry);
    this.#doubt = undefined;
    if (!this.#connection.isOpen) return;
    try {
      // Prepared statements keep SQLite from doing this itself, and a copy of the file alone would be out of date.
      this.#connection.exec('PRAGMA wal_checkpoint(PASSIVE)');
    } catch (error) {
      // The log stays beside the file, with all that is in it.
      if (!isDiskFault(error) && !isDamage(error)) throw error;
    } finally {
      this.#connection.close();
    }
  }

  #flush(): void {
    const group = this.#waiting;
    this.#waiting = [];
    if (group.length === 0 || this.#isAbandoned) return;
    const fail = (error: unknown): void => {
      for (const { reject } of group) reject(this.#explained(error));
    };
    this.#clearDoubt();
    if (this.#doubt) {
      fail(this.#doubt.error);
      return;
    }

    let settlers: (() => void)[] = [];
    let stamp: string | undefined;
    const succeed = (): void => {
      for (const settle of settlers) settle();
    };
    try {
      const isFlushed = !group.every(({ mayBeLost }) => mayBeLost);
      this.#transact(isFlushed, () => {
        this.#cache.doubt();
        const before = this.count('SELECT total_changes()');
        settlers = group.map((commit) => this.#attempt(commit, group.length === 1));
        stamp = this.#stamp(before);
      });
      succeed();
    } catch (error) {
      this.#cache.clear();
      // Without room, the record that ends a transaction is never written. After another fault it may have been.
      if (stamp === undefined || isDiskFull(error) || this.#file === ':memory:') fail(error);
      else this.#doubt = { stamp, error, conclude: (isStored) => (isStored ? succeed() : fail(error)) };
      this.#clearDoubt();
    }
  }

  #transact(isFlushed: boolean, work: () => void): void {
    this.#lastRead.clear();
    if (!isFlushed) this.#connection.exec('PRAGMA synchronous = NORMAL');
    try {
      transaction(this.#connection, work);
    } finally {
      if (!isFlushed) this.#connection.exec('PRAGMA synchronous = FULL');
    }
  }

  #clearDoubt(): void {
    const doubt = this.#doubt;
    if (!doubt) return;
    clearTimeout(doubt.retry);
    let isStored: boolean;
    try {
      this.#reopen();
      isStored = this.get('SELECT 1 FROM last_commit WHERE stamp = ?', doubt.stamp) !== undefined;
    } catch {
      doubt.retry = setTimeout(() => this.#clearDoubt(), REOPEN_RETRY_MS);
      return;
    }
    this.#doubt = undefined;
    if (!isStored) this.#bury();
    doubt.conclude(isStored);
  }

  /** The old connection goes last, so that reading goes on if there is no new one to be had. */
  #reopen(): void {
    const fresh = this.#connect(this.#file);
    try {
      fresh.exec(this.#settings);
    } catch (error) {
      fresh.close();
      throw error;
    }
    const old = this.#connection;
    this.#connection = fresh;
    this.#statements.clear();
    this.#cache.reset();
    this.#lastRead.clear();
    old.close();
  }

  /** A failed commit can lie whole at the end of the log, where recovery from a crash would find it. */
  #bury(): void {
    try {
      transaction(this.#connection, () => this.#stamp());
    } catch {
      // Whichever write comes next takes its place in the log.
    }
  }

  /** Leaves none if the connection has changed no more than `changes` rows by now. */
  #stamp(changes = -1): string | undefined {
    const stamp = `${this.#writer} ${++this.#stamps}`;
    const sql = 'REPLACE INTO last_commit (id, stamp) SELECT 1, ? WHERE total_changes() > ?';
    return this.run(sql, stamp, changes) > 0 ? stamp : undefined;
  }

  /** Returns how to settle the commit's promise once the whole group is on disk. One that is alone needs no savepoint. */
  #attempt({ work, amends, resolve, reject }: WaitingCommit, isAlone: boolean): () => void {
    if (!isAlone) this.run('SAVEPOINT work');
    this.#amends = amends;
    try {
      const result = work();
      if (!isAlone) this.run('RELEASE work');
      return () => resolve(result);
    } catch (error) {
      this.#cache.clear();
      // A full disk can make SQLite abandon the whole transaction, and the group with it.
      if (isAlone || !this.#connection.isTransaction) throw error;
      this.#connection.exec('ROLLBACK TO work; RELEASE work');
      return () => reject(this.#explained(error));
    } finally {
      this.#amends = undefined;
    }
  }

  #execute<Result>(sql: string, use: (statement: Statement) => Result): Result {
    try {
      return use(this.#prepare(sql));
    } catch (error) {
      throw isDamage(error) ? this.#explained(error) : error;
    }
  }

  #explained(error: unknown): unknown {
    return explained(error, path.basename(this.#file), this.#onDamage);
  }

  #prepare(sql: string): Statement {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#connection.prepare(sql);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}

/** SQLite would make a database that all users can read. It gives its other files the mode of this one. */
function openFile(file: string): Connection {
  try {
    // Never open one that exists: closing it would lift the locks that this process holds on it.
    if (file !== ':memory:') fs.closeSync(fs.openSync(file, 'wx', 0o600));
  } catch {
    // It is there already, or opening it as a database will say what is wrong.
  }
  return new DatabaseSync(file, { timeout: BUSY_TIMEOUT_MS });
}
