import type { Database } from '../../common/sqlite/database.ts';
import { type Loss, lossHorizons, type Situation } from '../repository/holds.ts';

/** What one site has lost lately, and when its hold began. All methods belong inside a commit. */
export class SqliteLosses {
  readonly #database: Database;
  readonly #site: string;

  constructor(database: Database, site: string) {
    this.#database = database;
    this.#site = site;
  }

  /** First forgets those that no longer count, for a site that has so many pages now. */
  recall(now: number, pages: number): Pick<Situation, 'losses' | 'heldSince'> {
    const { spanStart, burstStart } = lossHorizons(now);
    this.#database.run(
      `DELETE FROM losses WHERE site = ?1 AND (at < ?2 OR at < ?3 AND pages <= ?4
         OR EXISTS (SELECT 1 FROM copies WHERE copies.url = losses.url AND copies.site = ?1))`,
      ...[this.#site, spanStart, burstStart, pages],
    );
    const hold = this.#database.get<{ since: number }>(
      'SELECT held_since AS since FROM sites WHERE site = ?',
      this.#site,
    );
    const losses = this.#database.all<Loss>('SELECT url, at, pages FROM losses WHERE site = ?', this.#site);
    return { losses, heldSince: hold?.since ?? 0 };
  }

  note(lost: { url: string }[], at: number, pages: number): void {
    for (const { url } of lost)
      this.#database.run('INSERT INTO losses VALUES (?, ?, ?, ?)', this.#site, url, at, pages);
  }

  /** So many pages have left on purpose, which must not look like shrinking. */
  excuse(count: number): void {
    if (count > 0) this.#database.run('UPDATE losses SET pages = pages - ? WHERE site = ?', count, this.#site);
  }

  beginHold(now: number): void {
    this.#database.run('UPDATE sites SET held_since = ? WHERE site = ?', now, this.#site);
  }

  forget(): void {
    this.#database.run('DELETE FROM losses WHERE site = ?', this.#site);
  }
}
