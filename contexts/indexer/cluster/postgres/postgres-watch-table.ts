import type { Digest } from '../../../../lib/digest.ts';
import { URL_LENGTH_LIMIT } from '../../../sites/basics/limits.ts';
import type { Delivery, Watch, WatchState } from '../../repository/repository.ts';
import { originRange } from '../../repository/site-range.ts';
import { newsIn, SELECT_STATES, type StateRow, toState, type WatchKey } from '../../repository/watch-rows.ts';
import type { Queries } from './database.ts';

/** The watches, proposed and in force, and each site's counters. Changing a watch needs the lock on its origin. */
export class PostgresWatchTable {
  readonly #queries: Queries;

  constructor(queries: Queries) {
    this.#queries = queries;
  }

  async find({ site, epoch }: WatchKey): Promise<WatchState | undefined> {
    return (await this.#states('site = $1 AND epoch = $2', site, epoch))[0];
  }

  async inForce(site: string): Promise<WatchState | undefined> {
    return (await this.#states('site = $1 AND seq > 0', site))[0];
  }

  allInForce(): Promise<WatchState[]> {
    return this.#states('seq > 0 ORDER BY site');
  }

  /** The watches in force that may overlap this site. */
  onOriginOf(site: string): Promise<Watch[]> {
    const sql = 'SELECT watch FROM watches WHERE site BETWEEN $1 AND $2 AND seq > 0 ORDER BY site';
    return this.#watches(sql, ...originRange(site));
  }

  async propose(proposal: Omit<Watch, 'epoch'>, leastEpoch: number): Promise<Watch> {
    const watch = { ...proposal, epoch: await this.#raise(proposal.site, 'last_epoch', leastEpoch) };
    await this.#insert(watch, 0);
    return watch;
  }

  /** Puts the watch in force in place of all others, and returns those. */
  async restore(watch: Watch): Promise<Watch[]> {
    const dropped = await this.drop(watch.site);
    await this.#raise(watch.site, 'last_epoch', watch.epoch);
    await this.#insert(watch, 1);
    return dropped;
  }

  async dropProposal({ site, epoch }: WatchKey): Promise<void> {
    await this.#queries.query('DELETE FROM watches WHERE site = $1 AND epoch = $2 AND seq = 0', [site, epoch]);
  }

  /** Drops the site's watches, or those before an epoch, and returns them. */
  drop(site: string, beforeEpoch = Number.MAX_SAFE_INTEGER): Promise<Watch[]> {
    const sql = `WITH dropped AS (DELETE FROM watches WHERE site = $1 AND epoch < $2 RETURNING epoch, watch)
                 SELECT watch FROM dropped ORDER BY epoch`;
    return this.#watches(sql, site, beforeEpoch);
  }

  nextRequest(site: string, least: number): Promise<number> {
    return this.#raise(site, 'last_request', least);
  }

  async advance(digest: Digest, checksum: number, from: Delivery): Promise<void> {
    const { status, contract, error, currentAt } = newsIn(digest, from);
    await this.#queries.query(
      `WITH advanced AS (
         UPDATE watches SET seq = seq + 1, status = coalesce($3, status), checksum = $4,
           contract = coalesce($5, contract), error = $6 WHERE site = $1 AND epoch = $2
       )
       UPDATE sites SET bytes_received = bytes_received + $7, last_contact = $8, current_at = coalesce($9, current_at)
       WHERE site = $1`,
      [digest.site, digest.epoch, status, checksum, contract, error, from.bytes, from.at, currentAt],
    );
  }

  /** The index no longer has the site as it was at any known time. */
  async forgetFreshness(site: string): Promise<void> {
    await this.#queries.query('UPDATE sites SET current_at = NULL WHERE site = $1', [site]);
  }

  async noteFault({ site, epoch }: WatchKey, fault: string): Promise<void> {
    await this.#queries.query('UPDATE watches SET fault = $1 WHERE site = $2 AND epoch = $3', [fault, site, epoch]);
  }

  async #states(condition: string, ...values: unknown[]): Promise<WatchState[]> {
    return (await this.#queries.query<StateRow>(`${SELECT_STATES} WHERE ${condition}`, values)).map(toState);
  }

  async #watches(sql: string, ...values: unknown[]): Promise<Watch[]> {
    return (await this.#queries.query<{ watch: string }>(sql, values)).map(({ watch }) => JSON.parse(watch));
  }

  async #insert(watch: Watch, seq: number): Promise<void> {
    const sql = 'INSERT INTO watches (site, epoch, watch, seq) VALUES ($1, $2, $3, $4)';
    await this.#queries.query(sql, [watch.site, watch.epoch, JSON.stringify(watch), seq]);
  }

  async #raise(site: string, counter: 'last_epoch' | 'last_request', least: number): Promise<number> {
    // Unlike its pages' URLs, a site's is a key of B-trees.
    if (site.length > URL_LENGTH_LIMIT) {
      throw new Error(`A site's URL may have ${URL_LENGTH_LIMIT} characters, and this one has ${site.length}.`);
    }
    const [row] = await this.#queries.query<{ value: number }>(
      `INSERT INTO sites (site, ${counter}) VALUES ($1, $2) ON CONFLICT (site)
       DO UPDATE SET ${counter} = greatest(sites.${counter} + 1, excluded.${counter}) RETURNING ${counter} AS value`,
      [site, least],
    );
    return (row as { value: number }).value;
  }
}
