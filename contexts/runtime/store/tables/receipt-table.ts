import { Table } from './table.ts';

/** A permanent answer to one attempt at a hand-over. */
export type Verdict = { verdict: 'accepted' } | { verdict: 'refused'; reason: string };

/** Names one attempt. `floor` is the sender's lowest number that it has not settled. */
export interface Attempt {
  origin: string;
  seq: number;
  floor: number;
}

/** The receiving side's memory of hand-overs. A receipt goes only when its sender has settled it, never by age. */
export class ReceiptTable extends Table {
  /** Whether that store has ever been admitted. It stays known, so that its transfers can always be resolved. */
  knows(origin: string): boolean {
    return this.db.getCached('SELECT 1 FROM peers WHERE origin = ?', origin) !== undefined;
  }

  addPeer(origin: string): void {
    this.db.runUncaching('INSERT OR IGNORE INTO peers (origin, floor) VALUES (?, 0)', origin);
  }

  /** Step 3 of a hand-over: `judge` is asked at most once for an attempt, and its verdict repeated ever after. */
  decide({ origin, seq, floor }: Attempt, judge: () => Verdict): Verdict | 'stale' {
    const known = this.db.get<{ floor: number; receipt: number | null; refusal: string | null }>(
      `SELECT floor, seq AS receipt, refusal FROM peers
       LEFT JOIN receipts ON receipts.origin = ?1 AND seq = ?2 WHERE peers.origin = ?1`,
      origin,
      seq,
    );
    if (!known) throw new Error(`The store ${origin} has not been admitted.`);
    if (floor > known.floor) {
      this.db.run('UPDATE peers SET floor = ? WHERE origin = ?', floor, origin);
      this.db.run('DELETE FROM receipts WHERE origin = ? AND seq < ?', origin, floor);
    }
    if (seq < Math.max(floor, known.floor)) return 'stale';
    if (known.refusal !== null) return { verdict: 'refused', reason: known.refusal };
    if (known.receipt !== null) return { verdict: 'accepted' };

    const decided = judge();
    const refusal = decided.verdict === 'refused' ? decided.reason : null;
    this.db.run('INSERT INTO receipts (origin, seq, refusal) VALUES (?, ?, ?)', origin, seq, refusal);
    return decided;
  }
}
