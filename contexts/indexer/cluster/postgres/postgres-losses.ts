import { type Loss, lossHorizons, type Situation } from '../../repository/holds.ts';
import { columnsOf } from './batches.ts';
import type { Queries } from './database.ts';

/** As `SqliteLosses`, in a transaction that holds the lock on the site's origin. */
export class PostgresLosses {
  readonly #tx: Queries;
  readonly #site: string;

  constructor(tx: Queries, site: string) {
    this.#tx = tx;
    this.#site = site;
  }

  async recall(now: number, pages: number): Promise<Pick<Situation, 'losses' | 'heldSince'>> {
    const { spanStart, burstStart } = lossHorizons(now);
    await this.#tx.query(
      `DELETE FROM losses WHERE site = $1 AND (at < $2 OR at < $3 AND pages <= $4
         OR $1 IN (SELECT site FROM copies WHERE copies.url = losses.url OFFSET 0))`,
      [this.#site, spanStart, burstStart, pages],
    );
    const sql = 'SELECT held_since AS since FROM sites WHERE site = $1';
    const [hold] = await this.#tx.query<{ since: number }>(sql, [this.#site]);
    const losses = await this.#tx.query<Loss>('SELECT url, at, pages FROM losses WHERE site = $1', [this.#site]);
    return { losses, heldSince: hold?.since ?? 0 };
  }

  async note(lost: { url: string }[], at: number, pages: number): Promise<void> {
    const sql = 'INSERT INTO losses SELECT $1, unnest($2::text[]), $3, $4';
    if (lost.length > 0) await this.#tx.query(sql, [this.#site, ...columnsOf(lost, 'url'), at, pages]);
  }

  async excuse(count: number): Promise<void> {
    if (count > 0) await this.#tx.query('UPDATE losses SET pages = pages - $1 WHERE site = $2', [count, this.#site]);
  }

  async beginHold(now: number): Promise<void> {
    await this.#tx.query('UPDATE sites SET held_since = $1 WHERE site = $2', [now, this.#site]);
  }

  async forget(): Promise<void> {
    await this.#tx.query('DELETE FROM losses WHERE site = $1', [this.#site]);
  }
}
