import type { Digest } from '../../../lib/digest.ts';
import type { Database } from '../../common/sqlite/database.ts';
import type { Delivery, Watch, WatchState } from '../repository/repository.ts';
import { originRange } from '../repository/site-range.ts';
import { newsIn, SELECT_STATES, type StateRow, toState, type WatchKey } from '../repository/watch-rows.ts';

/** The watches, proposed and in force, and each site's counters. Methods that write belong inside a commit. */
export class SqliteWatchTable {
  readonly #database: Database;

  constructor(database: Database) {
    this.#database = database;
  }

  find({ site, epoch }: WatchKey): WatchState | undefined {
    const row = this.#database.get<StateRow>(`${SELECT_STATES} WHERE site = ? AND epoch = ?`, site, epoch);
    return row && toState(row);
  }

  inForce(site: string): WatchState | undefined {
    const row = this.#database.get<StateRow>(`${SELECT_STATES} WHERE site = ? AND seq > 0`, site);
    return row && toState(row);
  }

  allInForce(): WatchState[] {
    return this.#database.all<StateRow>(`${SELECT_STATES} WHERE seq > 0 ORDER BY site`).map(toState);
  }

  /** The watches in force that may overlap this site. */
  onOriginOf(site: string): Watch[] {
    const sql = 'SELECT watch FROM watches WHERE site BETWEEN ? AND ? AND seq > 0 ORDER BY site';
    return this.#database.all<{ watch: string }>(sql, ...originRange(site)).map(({ watch }) => JSON.parse(watch));
  }

  propose(proposal: Omit<Watch, 'epoch'>, leastEpoch: number): Watch {
    const watch = { ...proposal, epoch: this.#raise(proposal.site, 'last_epoch', leastEpoch) };
    this.#insert(watch, 0);
    return watch;
  }

  /** Puts the watch in force in place of all others, and returns those. */
  restore(watch: Watch): Watch[] {
    const dropped = this.drop(watch.site);
    this.#raise(watch.site, 'last_epoch', watch.epoch);
    this.#insert(watch, 1);
    return dropped;
  }

  dropProposal({ site, epoch }: WatchKey): void {
    this.#database.run('DELETE FROM watches WHERE site = ? AND epoch = ? AND seq = 0', site, epoch);
  }

  /** Drops the site's watches, or those before an epoch, and returns them. */
  drop(site: string, beforeEpoch = Number.MAX_SAFE_INTEGER): Watch[] {
    return this.#database
      .all<{ watch: string }>('DELETE FROM watches WHERE site = ? AND epoch < ? RETURNING watch', site, beforeEpoch)
      .map(({ watch }) => JSON.parse(watch));
  }

  nextRequest(site: string, least: number): number {
    return this.#raise(site, 'last_request', least);
  }

  advance(digest: Digest, checksum: number, from: Delivery): void {
    const { site, epoch } = digest;
    const { status, contract, error, currentAt } = newsIn(digest, from);
    this.#database.run(
      `UPDATE watches SET seq = seq + 1, status = coalesce(?, status), checksum = ?, contract = coalesce(?, contract),
         error = ? WHERE site = ? AND epoch = ?`,
      status,
      checksum,
      contract,
      error,
      site,
      epoch,
    );
    this.#database.run(
      `UPDATE sites SET bytes_received = bytes_received + ?, last_contact = ?, current_at = coalesce(?, current_at)
       WHERE site = ?`,
      from.bytes,
      from.at,
      currentAt,
      site,
    );
  }

  /** The index no longer has the site as it was at any known time. */
  forgetFreshness(site: string): void {
    this.#database.run('UPDATE sites SET current_at = NULL WHERE site = ?', site);
  }

  noteFault({ site, epoch }: WatchKey, fault: string): void {
    this.#database.run('UPDATE watches SET fault = ? WHERE site = ? AND epoch = ?', fault, site, epoch);
  }

  #insert(watch: Watch, seq: number): void {
    const sql = 'INSERT INTO watches (site, epoch, watch, seq) VALUES (?, ?, ?, ?)';
    this.#database.run(sql, watch.site, watch.epoch, JSON.stringify(watch), seq);
  }

  #raise(site: string, counter: 'last_epoch' | 'last_request', least: number): number {
    const { value } = this.#database.get(
      `INSERT INTO sites (site, ${counter}) VALUES (?, ?)
       ON CONFLICT DO UPDATE SET ${counter} = max(${counter} + 1, excluded.${counter}) RETURNING ${counter} AS value`,
      site,
      least,
    ) as { value: number };
    return value;
  }
}
