import { Table } from './table.ts';

/** Names one offer of a post. A stream's posts are settled one at a time, in the order of their numbers. */
export interface Offer {
  stream: string;
  seq: number;
  /** Rises each time that the sender withdraws the post. */
  attempt: number;
}

/** The newest offer of each stream that is settled. It tells a repeat, or a straggler, from a new post. */
export class MarkTable extends Table {
  /** Nothing, if it is new. Nobody waits any longer for the outcome of an earlier post, so that counts as stored. */
  outcomeOf({ stream, seq, attempt }: Offer): 'stored' | 'withdrawn' | undefined {
    const sql = 'SELECT seq, withdrawn FROM post_marks WHERE stream = ? AND seq >= ?';
    const mark = this.db.get<{ seq: number; withdrawn: number | null }>(sql, stream, seq);
    if (!mark) return undefined;
    if (mark.seq > seq || mark.withdrawn === null) return 'stored';
    return attempt <= mark.withdrawn ? 'withdrawn' : undefined;
  }

  settle({ stream, seq, attempt }: Offer, outcome: 'stored' | 'withdrawn'): void {
    this.db.run('REPLACE INTO post_marks VALUES (?, ?, ?)', stream, seq, outcome === 'stored' ? null : attempt);
  }

  knows(stream: string): boolean {
    return this.db.get('SELECT 1 FROM post_marks WHERE stream = ?', stream) !== undefined;
  }

  countWithdrawn(): number {
    return this.db.count('SELECT count(*) FROM post_marks WHERE withdrawn IS NOT NULL');
  }
}
