import { randomBytes } from 'node:crypto';
import { Database, type DatabaseOptions } from '../../common/sqlite/database.ts';
import { MIGRATIONS } from './schema.ts';
import { AgletTable } from './tables/aglet-table.ts';
import { AuditTable } from './tables/audit-table.ts';
import { BundleTable } from './tables/bundle-table.ts';
import { Census } from './tables/census.ts';
import { ClassroomTable } from './tables/classroom-table.ts';
import { LogTable } from './tables/log-table.ts';
import { MarkTable } from './tables/mark-table.ts';
import { NameTable } from './tables/name-table.ts';
import { Notes } from './tables/notes.ts';
import { OutboxTable } from './tables/outbox-table.ts';
import { PassportTable } from './tables/passport-table.ts';
import { PortTable } from './tables/port-table.ts';
import { ReceiptTable } from './tables/receipt-table.ts';
import { RestorationTable } from './tables/restoration-table.ts';
import { SettlementTable } from './tables/settlement-table.ts';
import { SharedPortTable } from './tables/shared-port-table.ts';
import { StorageTable } from './tables/storage-table.ts';
import { TrustTable } from './tables/trust-table.ts';

export interface StoreOptions extends Pick<DatabaseOptions, 'defer' | 'connect'> {
  now?: () => number;
  /** The id to give the store if it is new. */
  newId?: string;
}

/** All that a server keeps, in one database so that any of it can be committed together. Write inside `commit`. */
export class Store {
  readonly id: string;
  readonly aglets: AgletTable;
  readonly audit: AuditTable;
  readonly bundles: BundleTable;
  readonly census: Census;
  readonly classroom: ClassroomTable;
  readonly logs: LogTable;
  readonly marks: MarkTable;
  readonly names: NameTable;
  readonly outbox: OutboxTable;
  readonly passports: PassportTable;
  readonly ports: PortTable;
  readonly receipts: ReceiptTable;
  readonly restoration: RestorationTable;
  readonly settlements: SettlementTable;
  readonly sharedPorts: SharedPortTable;
  readonly storage: StorageTable;
  readonly trust: TrustTable;
  readonly #db: Database;

  constructor(
    file: string,
    { defer, connect, now = Date.now, newId = randomBytes(12).toString('hex') }: StoreOptions = {},
  ) {
    const db = new Database(file, { migrations: MIGRATIONS, defer, connect });
    const storedId = (): string | undefined => db.get<{ store_id: string }>('SELECT store_id FROM self')?.store_id;
    if (!storedId()) db.run('INSERT INTO self SELECT ?, 1 WHERE NOT EXISTS (SELECT 1 FROM self)', newId);
    this.id = storedId() as string;
    this.#db = db;
    this.aglets = new AgletTable(db, now);
    this.audit = new AuditTable(db);
    this.bundles = new BundleTable(db, now);
    this.census = new Census(db);
    this.classroom = new ClassroomTable(db, now);
    this.logs = new LogTable(db, now);
    this.marks = new MarkTable(db);
    this.names = new NameTable(db);
    this.outbox = new OutboxTable(db, now);
    this.passports = new PassportTable(db);
    this.ports = new PortTable(db, now);
    this.receipts = new ReceiptTable(db);
    this.restoration = new RestorationTable(db);
    this.settlements = new SettlementTable(db, now);
    this.sharedPorts = new SharedPortTable(db);
    this.storage = new StorageTable(db, now);
    this.trust = new TrustTable(db, this.classroom);
  }

  /** Run synchronous `work` as a transaction. Resolves once it is on disk. */
  commit<Result>(work: () => Result): Promise<Result> {
    return this.#db.commit(work);
  }

  ifNotStored(amend: () => void): void {
    this.#db.ifNotStored(amend);
  }

  /**
   * Peers take a transfer or post with a number that they have seen for a repeat. A store that is restored from a
   * backup does not know which it has used since, but they are all below the time in microseconds.
   */
  skipUsedNumbers(now: number): Promise<void> {
    return this.commit(() => {
      const least = now * 1000;
      this.#db.run('UPDATE self SET next_seq = max(next_seq, ?)', least);
      const sql = "UPDATE sqlite_sequence SET seq = max(seq, CAST(? AS INTEGER)) WHERE name = 'outbox'";
      if (this.#db.run(sql, least) === 0)
        this.#db.run("INSERT INTO sqlite_sequence VALUES ('outbox', CAST(? AS INTEGER))", least);
    });
  }

  notes<Value>(topic: string): Notes<Value> {
    return new Notes(this.#db, topic);
  }

  close(): void {
    this.#db.close();
  }
}
