import { randomBytes } from 'node:crypto';
import { Database, type DatabaseOptions } from '../../common/sqlite/database.ts';
import { MIGRATIONS } from './schema.ts';
import { AgletTable } from './tables/aglet-table.ts';
import { AuditTable } from './tables/audit-table.ts';
import { BundleTable } from './tables/bundle-table.ts';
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
import { LARGE_STATE, StateTable } from './tables/state-table.ts';
import { StorageTable } from './tables/storage-table.ts';
import { TrustTable } from './tables/trust-table.ts';

/** Otherwise a large group of commits spills to a temporary file. */
const TUNING = 'PRAGMA temp_store = MEMORY';

export interface StoreOptions extends Pick<DatabaseOptions, 'defer' | 'connect'> {
  now?: () => number;
  /** The id to give the store if it is new. */
  newId?: string;
  /** From how many characters on a state is stored and sent as deltas. */
  largeState?: number;
}

/** All that a server keeps, in one database so that any of it can be committed together. Write inside `commit`. */
export class Store extends Database {
  readonly id: string;
  readonly now: () => number;
  readonly aglets: AgletTable;
  readonly audit = new AuditTable(this);
  readonly bundles = new BundleTable(this);
  readonly classroom = new ClassroomTable(this);
  readonly logs = new LogTable(this);
  readonly marks = new MarkTable(this);
  readonly names = new NameTable(this);
  readonly outbox = new OutboxTable(this);
  readonly passports = new PassportTable(this);
  readonly ports = new PortTable(this);
  readonly receipts = new ReceiptTable(this);
  readonly restoration = new RestorationTable(this);
  readonly settlements = new SettlementTable(this);
  readonly sharedPorts = new SharedPortTable(this);
  readonly states = new StateTable(this);
  readonly storage = new StorageTable(this);
  readonly trust = new TrustTable(this);

  constructor(file: string, options: StoreOptions = {}) {
    const { now = Date.now, newId = randomBytes(12).toString('hex'), largeState = LARGE_STATE, ...rest } = options;
    super(file, { migrations: MIGRATIONS, tuning: TUNING, ...rest });
    this.aglets = new AgletTable(this, this.states, largeState);
    const storedId = (): string | undefined => this.value('SELECT store_id FROM self');
    if (!storedId()) this.run('INSERT INTO self SELECT ?, 1 WHERE NOT EXISTS (SELECT 1 FROM self)', newId);
    this.id = storedId() as string;
    this.now = now;
  }

  /**
   * Peers take a transfer or post with a number that they have seen for a repeat. A store that is restored from a
   * backup does not know which it has used since, but they are all below the time in microseconds.
   */
  skipUsedNumbers(now: number): Promise<void> {
    return this.commit(() => {
      const least = now * 1000;
      this.run('UPDATE self SET next_seq = max(next_seq, ?)', least);
      const sql = "UPDATE sqlite_sequence SET seq = max(seq, CAST(? AS INTEGER)) WHERE name = 'outbox'";
      if (this.run(sql, least) === 0)
        this.run("INSERT INTO sqlite_sequence VALUES ('outbox', CAST(? AS INTEGER))", least);
    });
  }

  notes<Value>(topic: string): Notes<Value> {
    return new Notes(this, topic);
  }
}
