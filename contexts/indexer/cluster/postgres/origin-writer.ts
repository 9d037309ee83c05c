import type { PackedDigest } from '../../../sites/digests/codec.ts';
import { ALL_SITES } from '../../repository/activity.ts';
import { type Block, blockedBy, rootOf } from '../../repository/blocks.ts';
import { passEndOf } from '../../repository/holds.ts';
import type { ApplyOutcome, ChangeKind, Delivery, Watch, WatchState } from '../../repository/repository.ts';
import { findFault, findRefusal, RESTORED_FAULT, staleRefusal } from '../../repository/rules.ts';
import { siteRange } from '../../repository/site-range.ts';
import { cededBy, encloses } from '../../repository/territory.ts';
import type { Database, Queries } from './database.ts';
import { forgetActivity } from './postgres-activity.ts';
import { PostgresWatchTable } from './postgres-watch-table.ts';
import { Publication } from './publication.ts';
import { blocksAt, countHeld } from './site-reads.ts';
import { SiteWriter } from './site-writer.ts';
import { withAnyText } from './stored-text.ts';

/** A transaction that has one origin to itself. Only sites of one origin can overlap, so others go on meanwhile. */
export class OriginWriter {
  readonly watches: PostgresWatchTable;
  readonly #tx: Queries;
  readonly #publication = new Publication();

  private constructor(tx: Queries) {
    this.#tx = tx;
    this.watches = new PostgresWatchTable(tx);
  }

  /** `site` may be anything that a digest claims. */
  static run<Result>(
    database: Database,
    site: string,
    work: (writer: OriginWriter) => Promise<Result>,
  ): Promise<Result> {
    return database.transaction(async (plain) => {
      const tx = withAnyText(plain);
      await tx.query('SELECT pg_advisory_xact_lock(hashtextextended($1, 0))', [`origin ${URL.parse(site)?.origin}`]);
      const writer = new OriginWriter(tx);
      const result = await work(writer);
      await writer.#publication.write(tx);
      return result;
    });
  }

  async apply(packed: PackedDigest, from: Delivery): Promise<ApplyOutcome> {
    const { digest } = packed;
    const state = await this.watches.find(digest);
    if (!state) return staleRefusal(digest);
    const outcome = findRefusal(digest, from.agletId, state) ?? (await this.#take(packed, from, state));
    if (outcome.fault && !state.fault) await this.watches.noteFault(digest, outcome.fault);
    return outcome;
  }

  async restore(watch: Watch): Promise<Watch[]> {
    const displaced = await this.watches.restore(watch);
    await this.watches.noteFault(watch, RESTORED_FAULT);
    await this.#redrawBorders(watch.site);
    return displaced;
  }

  async unwatch(site: string, keepPages: boolean): Promise<{ watches: Watch[]; removed: number }> {
    const pages = this.#pagesOf(site);
    await pages.forgetFailures();
    if (!keepPages) {
      await pages.removeAll();
      this.#publication.addActivity(ALL_SITES, Date.now(), pages.tally);
      await forgetActivity(this.#tx, site);
      await this.watches.forgetFreshness(site);
    }
    const watches = await this.watches.drop(site);
    await this.#redrawBorders(site);
    return { watches, removed: pages.tally.removed };
  }

  async releaseRemovals(site: string): Promise<number> {
    const pages = this.#pagesOf(site);
    await pages.removeHeld();
    this.#publication.addActivity(site, Date.now(), pages.tally);
    return pages.tally.removed;
  }

  async setBlocks(root: string, blocks: Block[]): Promise<Record<ChangeKind, number>> {
    const upsert = 'INSERT INTO blocks VALUES ($1, $2) ON CONFLICT (root) DO UPDATE SET list = excluded.list';
    await this.#tx.query(upsert, [root, JSON.stringify(blocks)]);
    const total = { added: 0, modified: 0, removed: 0 };
    const sql = 'SELECT site FROM sites WHERE site BETWEEN $1 AND $2 ORDER BY site DESC';
    for (const { site } of await this.#tx.query<{ site: string }>(sql, siteRange(root))) {
      const pages = this.#pagesOf(site);
      await pages.block(blockedBy(blocks));
      this.#publication.addActivity(site, Date.now(), pages.tally);
      total.added += pages.tally.added;
      total.removed += pages.tally.removed;
    }
    return total;
  }

  async #take(packed: PackedDigest, from: Delivery, { watch, seq, checksum }: WatchState): Promise<ApplyOutcome> {
    const { digest } = packed;
    const pages = this.#pagesOf(watch.site, checksum);
    let replaced: Watch[] = [];
    let fault: string | undefined;
    if (seq === 0 && digest.status !== 'ready') await this.watches.dropProposal(watch);
    else {
      if (seq === 0) {
        replaced = await this.watches.drop(watch.site, watch.epoch);
        await pages.forgetFailures();
        // A detector that took over no inventory has the checksum 0, or none.
        if (digest.checksum) await pages.inherit(watch.epoch);
      }
      fault = await this.#record(packed, watch, pages, from.at);
      await this.watches.advance(digest, pages.checksum, from);
      this.#publication.addActivity(watch.site, from.at, { ...pages.tally, bytes: from.bytes });
      if (seq === 0) await this.#redrawBorders(watch.site);
    }
    return { applied: true, ...pages.tally, heldRemovals: await countHeld(this.#tx, watch.site), replaced, fault };
  }

  /** Returns the fault that the digest shows, if any. */
  async #record(packed: PackedDigest, watch: Watch, pages: SiteWriter, now: number): Promise<string | undefined> {
    const { changes, status } = packed.digest;
    const neighbours = changes.length > 0 ? await this.watches.onOriginOf(watch.site) : [];
    const blocks = changes.length > 0 ? await blocksAt(this.#tx, rootOf(watch.site)) : [];
    await pages.record(packed, { isCeded: cededBy(watch, neighbours), isBlocked: blockedBy(blocks) });
    const fault = findFault(packed, pages.checksum);
    if (status === 'done' && !fault) await pages.settleRemovals(passEndOf(watch, packed.digest, now));
    return fault;
  }

  /** The site has got or lost a host, which changes what it and the sites around it may show. */
  async #redrawBorders(site: string): Promise<void> {
    const watches = await this.watches.onOriginOf(site);
    for (const outer of watches.filter((watch) => encloses(watch.site, site))) {
      const pages = this.#pagesOf(outer.site);
      await pages.cede(cededBy(outer, watches));
      this.#publication.addActivity(outer.site, Date.now(), pages.tally);
    }
  }

  #pagesOf(site: string, checksum?: number): SiteWriter {
    return new SiteWriter(this.#tx, this.#publication, site, checksum);
  }
}
