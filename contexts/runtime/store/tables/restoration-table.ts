import type { Activity } from './aglet-table.ts';
import { Table } from './table.ts';

/** An aglet that came out of a backup, and may have lived on elsewhere since. */
export interface RestoredAglet {
  id: string;
  className: string;
  owner: string;
  /** What it was doing at the time of the backup. */
  was: Activity;
  wakeAt: number | null;
  /** Where it was being sent then, if it was. */
  destination: string | null;
  /** For a posted one: its port, and the port's address if it was still in the outbox. */
  port: string | null;
  address: string | null;
}

/** CROSS makes SQLite begin with the few that are restored, and not read every aglet. */
const HELD = `SELECT id, class_name AS className, owner, was, restored.wake_at AS wakeAt, restored.destination, port, address
              FROM restored CROSS JOIN aglets USING (id)`;

/** What sets a store that came out of a backup apart from the one that it was. */
export class RestorationTable extends Table {
  /** Make this a new store, with every aglet in quarantine. Open it again to work with it. */
  begin(newId: string): void {
    // Peers file their verdicts under the old id. Asked under the new one, they would deny aglets that they took.
    // So no transfer can be resolved any more, not even one that an operator has counted as moved.
    this.db.run(`UPDATE aglets SET status = 'leaving', hop = hop - 1 WHERE status = 'gone' AND snapshot IS NOT NULL`);
    this.db.run(
      `INSERT OR IGNORE INTO restored (id, was, wake_at, destination, port, address)
       SELECT aglets.id, iif(activity = 'posted' AND coalesce(outbox.port, posts.port) IS NULL, 'inactive', activity),
         wake_at, iif(status = 'leaving', destination, NULL), coalesce(outbox.port, posts.port), outbox.address
       FROM aglets LEFT JOIN outbox ON outbox.aglet = aglets.id LEFT JOIN posts ON posts.aglet = aglets.id
       WHERE status IN ('here', 'leaving')`,
    );
    this.db.run(
      `UPDATE aglets SET status = 'here', activity = 'quarantined', wake_at = NULL WHERE status IN ('here', 'leaving')`,
    );
    for (const table of ['settlements', 'receipts', 'peers']) this.db.runUncaching(`DELETE FROM ${table}`);
    this.#rename(newId);
  }

  /** The id that this store had when it gave a post that number, if not its present one. Ports tell repeats by it. */
  formerIdFor(seq: number): string | undefined {
    return this.db.value<string>('SELECT id FROM former_stores WHERE below > ? ORDER BY below LIMIT 1', seq);
  }

  held(): RestoredAglet[] {
    return this.db.all(`${HELD} ORDER BY aglets.rowid`);
  }

  get(id: string): RestoredAglet | undefined {
    return this.db.get(`${HELD} WHERE id = ?`, id);
  }

  /** Unlike a disposal, this leaves the way open for the aglet's true self, should it come by. */
  discard({ id, destination }: RestoredAglet): void {
    const trace = `status = 'gone', hop = hop + 1, snapshot = NULL, subscriptions = NULL`;
    this.db.run(`UPDATE aglets SET ${trace} WHERE id = ?`, id);
    if (!destination) this.db.run('DELETE FROM aglets WHERE id = ?', id);
  }

  forget(id: string): void {
    this.db.run('DELETE FROM restored WHERE id = ?', id);
  }

  #rename(newId: string): void {
    this.db.run(
      `UPDATE self SET next_seq = 1 + max(next_seq, coalesce((SELECT seq FROM sqlite_sequence WHERE name = 'outbox'), 0))`,
    );
    this.db.run(`DELETE FROM sqlite_sequence WHERE name = 'outbox'`);
    this.db.run(`INSERT INTO sqlite_sequence SELECT 'outbox', next_seq FROM self`);
    this.db.run('INSERT INTO former_stores SELECT store_id, next_seq FROM self');
    this.db.run('UPDATE outbox SET offered_to = replace(offered_to, (SELECT store_id FROM self), ?)', newId);
    this.db.run('UPDATE self SET store_id = ?', newId);
  }
}
