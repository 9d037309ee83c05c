import type { SqlValue } from '../../../common/sqlite/database.ts';
import type { AuditEntry, AuditEvent, AuditNote } from './audit-entry.ts';
import { Table } from './table.ts';

export interface AuditFilter {
  /** Entries after this `seq`, oldest first. Without it, the newest that match. */
  after?: number;
  before?: number;
  since?: number;
  owner?: string;
  aglet?: string;
  events?: AuditEvent[];
  /** Only the entries that sent this page. */
  page?: string;
  limit: number;
}

/** Each owner has this much for each kind of event, so that no flood can wash out the record of anything else. */
const AUDIT_SHARE_SIZE = 20_000_000;

const ROW_OVERHEAD = 100;

type Row = Pick<AuditEntry, 'seq' | 'at' | 'count'> & { note: string };

export class AuditTable extends Table {
  add(note: AuditNote, at: number, count: number, shareSize = AUDIT_SHARE_SIZE): void {
    // Anyone can make keys, so those who are refused have one share between them.
    const share = note.event === 'refused' ? note.event : `${note.event} ${note.owner}`;
    const text = JSON.stringify(note);
    const earlier = this.db.count('SELECT max(size_so_far) FROM audit WHERE share = ?', share);
    const size = earlier + text.length + ROW_OVERHEAD;
    const sql = 'INSERT INTO audit (at, count, share, size_so_far, note) VALUES (?, ?, ?, ?, ?)';
    this.db.run(sql, at, count, share, size, text);
    if (size > shareSize) this.db.run('DELETE FROM audit WHERE share = ? AND size_so_far < ?', share, size - shareSize);
  }

  list({ after, before, since, owner, aglet, events, page, limit }: AuditFilter): AuditEntry[] {
    const conditions: [string, SqlValue | undefined][] = [
      ['seq > ?', after ?? 0],
      ['seq < ?', before],
      ['at >= ?', since],
      ["note ->> 'owner' = ?", owner],
      ["note ->> 'aglet' = ?", aglet],
      ["note ->> 'event' IN (SELECT value FROM json_each(?))", events && JSON.stringify(events)],
      ["EXISTS (SELECT 1 FROM json_each(note, '$.pages') WHERE value ->> 'url' = ?)", page],
    ];
    const given = conditions.filter((condition): condition is [string, SqlValue] => condition[1] !== undefined);
    const rows = this.db.all<Row>(
      `SELECT seq, at, count, note FROM audit WHERE ${given.map(([sql]) => sql).join(' AND ')}
       ORDER BY seq ${after === undefined ? 'DESC' : 'ASC'} LIMIT ?`,
      ...given.map(([, value]) => value),
      limit,
    );
    const entries = rows.map(entryOf);
    return after === undefined ? entries.reverse() : entries;
  }

  /** The newest first. Quick however long the log is. */
  lastRefusals(limit: number): AuditEntry[] {
    const sql = "SELECT seq, at, count, note FROM audit WHERE share = 'refused' ORDER BY size_so_far DESC LIMIT ?";
    return this.db.all<Row>(sql, limit).map(entryOf);
  }

  lastSeq(): number {
    return this.db.count('SELECT max(seq) AS seq FROM audit');
  }

  forgetOld(before: number): void {
    this.db.run('DELETE FROM audit WHERE at < ?', before);
  }
}

function entryOf({ note, ...row }: Row): AuditEntry {
  return { ...row, ...JSON.parse(note) };
}
