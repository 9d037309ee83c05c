import type { Database } from '../../../common/sqlite/database.ts';
import { Budget, type Spending } from './budget.ts';
import { parseRate } from './request-rate.ts';
import type { Rhythm } from './rhythm.ts';

interface Records {
  spending: Spending;
  /** Names the interests and the bounds by which every plan was last made. */
  basis: string;
  /** Of the start page and the sitemaps, which are checked together. */
  guides: { rhythm: Rhythm; checkedAt: number };
  /** The limit on bytes, and what the site had when it first reached that. */
  quota: { maxBytes: number; bytes: number };
}

export const WHOLE_INDEXER = 0;

/** The small records of one site's schedule, or of the whole indexer's. */
export class ScheduleNotes {
  readonly #database: Database;
  readonly #site: number;

  constructor(database: Database, site: number) {
    this.#database = database;
    this.#site = site;
  }

  get<Name extends keyof Records>(name: Name): Records[Name] | undefined {
    const sql = 'SELECT value FROM schedule_notes WHERE site = ? AND name = ?';
    const row = this.#database.get<{ value: string }>(sql, this.#site, name);
    return row && JSON.parse(row.value);
  }

  async set<Name extends keyof Records>(name: Name, value: Records[Name]): Promise<void> {
    const sql = 'REPLACE INTO schedule_notes VALUES (?, ?, ?)';
    await this.#database.commit(() => this.#database.run(sql, this.#site, name, JSON.stringify(value)));
  }

  /** With what was spent before, so that neither a restart nor a new rate makes a fresh start. */
  budgetFor(rate: string | undefined): Budget | undefined {
    return rate === undefined ? undefined : new Budget(parseRate(rate), this.get('spending'));
  }

  spend(budget: Budget | undefined, now: number): void {
    if (!budget) return;
    budget.spend(now);
    // On a failing disk the visit cannot be stored either, and that stops the crawl.
    this.set('spending', budget.spending).catch(() => {});
  }
}
