import type { Database } from '../../common/sqlite/database.ts';
import {
  type Activity,
  type ActivityStep,
  ALL_SITES,
  type Amounts,
  isNothing,
  NOTHING,
  seriesFrom,
  slotsAt,
} from '../repository/activity.ts';

export const ACTIVITY_SCHEMA = `
  -- A ring for each site and span: a step takes the slot of the one a span before it, so nothing needs to expire.
  CREATE TABLE activity (
    site TEXT NOT NULL,                  -- empty for all sites together
    span TEXT NOT NULL,
    slot INTEGER NOT NULL,
    at INTEGER NOT NULL,
    added INTEGER NOT NULL,
    modified INTEGER NOT NULL,
    removed INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    PRIMARY KEY (site, span, slot)
  ) STRICT, WITHOUT ROWID;
`;

const SUMS = Object.keys(NOTHING).map((name) => `${name} = excluded.${name} + iif(at = excluded.at, ${name}, 0)`);
const ADD = `INSERT INTO activity VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET at = excluded.at, ${SUMS}`;

/** The series in the repository's own file, so that a digest is counted exactly once. */
export class SqliteActivity implements Activity {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  /** For the repository, inside its commit. */
  record(site: string, now: number, amounts: Partial<Amounts>): void {
    const all = { ...NOTHING, ...amounts };
    if (isNothing(all)) return;
    for (const { span, slot, at } of slotsAt(now)) {
      for (const whose of [site, ALL_SITES])
        this.#database.run(ADD, whose, span, slot, at, all.added, all.modified, all.removed, all.bytes);
    }
  }

  /** For the repository, inside its commit. The sums of all sites stay. */
  forget(site: string): void {
    this.#database.run('DELETE FROM activity WHERE site = ?', site);
  }

  async series({ span, now, site = ALL_SITES }: Parameters<Activity['series']>[0]): Promise<ActivityStep[]> {
    const sql = 'SELECT at, added, modified, removed, bytes FROM activity WHERE site = ? AND span = ?';
    return seriesFrom(this.#database.all(sql, site, span), span, now);
  }
}
