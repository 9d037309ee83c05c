import type { PageFailure } from '../../../../lib/digest.ts';
import type { PageContent } from '../../../../lib/services/site.ts';
import type { PackedDigest } from '../../../sites/digests/codec.ts';
import type { Block } from '../../repository/blocks.ts';
import { type ContentRow, toContent } from '../../repository/contents.ts';
import type {
  ApplyOutcome,
  ChangeKind,
  Delivery,
  FeedEntry,
  FeedPosition,
  HeldPage,
  Hold,
  PageStanding,
  PageUpdate,
  Repository,
  SiteRecord,
  StoredPage,
  Watch,
  WatchState,
} from '../../repository/repository.ts';
import { MAX_NAMED_FAILURES } from '../../repository/rules.ts';
import type { Database, Queries } from './database.ts';
import { headOf, readUpdates, SELECT_ENTRIES } from './feed-reads.ts';
import { OriginWriter } from './origin-writer.ts';
import { PostgresActivity } from './postgres-activity.ts';
import { PostgresHistory } from './postgres-history.ts';
import { PostgresWatchTable } from './postgres-watch-table.ts';
import { ensureRepositoryTables } from './repository-schema.ts';
import { blocksAt, countsOf, failuresOf, fallbacksOf, readPages, standingOf, urlsUnder } from './site-reads.ts';
import { withAnyText } from './stored-text.ts';

/** A repository that any number of processes may read and write at once. */
export class PostgresRepository implements Repository {
  readonly history: PostgresHistory;
  readonly activity: PostgresActivity;
  readonly #database: Database;
  readonly #queries: Queries;
  readonly #watches: PostgresWatchTable;

  private constructor(database: Database) {
    this.#database = database;
    this.#queries = withAnyText(database);
    this.#watches = new PostgresWatchTable(this.#queries);
    this.history = new PostgresHistory(database);
    this.activity = new PostgresActivity(this.#queries);
  }

  static async open(database: Database): Promise<PostgresRepository> {
    await ensureRepositoryTables(database);
    return new PostgresRepository(database);
  }

  proposeWatch(watch: Omit<Watch, 'epoch'>, leastEpoch = 1): Promise<Watch> {
    return OriginWriter.run(this.#database, watch.site, ({ watches }) => watches.propose(watch, leastEpoch));
  }

  abandonWatch(site: string, epoch: number): Promise<void> {
    return OriginWriter.run(this.#database, site, ({ watches }) => watches.dropProposal({ site, epoch }));
  }

  restoreWatch(watch: Watch): Promise<Watch[]> {
    return OriginWriter.run(this.#database, watch.site, (writer) => writer.restore(watch));
  }

  unwatch(site: string, { keepPages }: { keepPages: boolean }): Promise<{ watches: Watch[]; removed: number }> {
    return OriginWriter.run(this.#database, site, (writer) => writer.unwatch(site, keepPages));
  }

  apply(packed: PackedDigest, from: Delivery): Promise<ApplyOutcome> {
    return OriginWriter.run(this.#database, packed.digest.site, (writer) => writer.apply(packed, from));
  }

  releaseRemovals(site: string): Promise<number> {
    return OriginWriter.run(this.#database, site, (writer) => writer.releaseRemovals(site));
  }

  blocks(root: string): Promise<Block[]> {
    return blocksAt(this.#queries, root);
  }

  setBlocks(root: string, blocks: Block[]): Promise<Record<ChangeKind, number>> {
    return OriginWriter.run(this.#database, root, (writer) => writer.setBlocks(root, blocks));
  }

  urlsUnder(prefix: string): Promise<string[]> {
    return urlsUnder(this.#queries, prefix);
  }

  nextRequest(site: string): Promise<number> {
    return this.#watches.nextRequest(site, Date.now());
  }

  watches(): Promise<WatchState[]> {
    return this.#watches.allInForce();
  }

  watch(site: string): Promise<WatchState | undefined> {
    return this.#watches.inForce(site);
  }

  async site(url: string): Promise<SiteRecord | undefined> {
    const state = await this.#watches.inForce(url);
    if (!state) return undefined;
    const counts = await countsOf(this.#queries, url);
    const failures = counts.failureCount > 0 ? await failuresOf(this.#queries, url, MAX_NAMED_FAILURES) : [];
    const fallbacks = state.watch.rules.content && (await fallbacksOf(this.#queries, url));
    return { ...state, ...counts, failures, ...(fallbacks && { fallbacks }) };
  }

  inventory(site: string): Promise<{ url: string; version: string }[]> {
    const sql = `SELECT url, CASE WHEN is_gone THEN '' ELSE version END AS version
      FROM copies WHERE site = $1 AND NOT is_hidden ORDER BY url`;
    return this.#queries.query(sql, [site]);
  }

  async content(site: string, version: string): Promise<PageContent | undefined> {
    const sql = 'SELECT * FROM contents WHERE id = (SELECT id FROM copies WHERE site = $1 AND version = $2 LIMIT 1)';
    const [row] = await this.#queries.query<ContentRow>(sql, [site, version]);
    return row && toContent(row);
  }

  standing(site: string, url: string): Promise<PageStanding> {
    return standingOf(this.#queries, site, url);
  }

  holds(): Promise<Hold[]> {
    return this.#queries.query(
      `SELECT site, "heldRemovals", copies AS pages
       FROM (SELECT site, count(*) AS "heldRemovals" FROM copies WHERE is_held GROUP BY site) AS held
       JOIN copy_counts USING (site) ORDER BY site`,
    );
  }

  heldPages(site: string): Promise<HeldPage[]> {
    return this.#queries.query(
      `SELECT url, is_withdrawn AS "isWithdrawn",
         CASE WHEN is_hidden OR is_blocked THEN '' ELSE (SELECT title FROM contents WHERE contents.id = copies.id) END AS title
       FROM copies WHERE site = $1 AND is_held ORDER BY url`,
      [site],
    );
  }

  unreadablePages(site: string): Promise<PageFailure[]> {
    return failuresOf(this.#queries, site);
  }

  pages(range: Parameters<Repository['pages']>[0]): Promise<StoredPage[]> {
    return readPages(this.#database, range);
  }

  changes({ since, limit }: { since: number; limit: number }): Promise<FeedEntry[]> {
    return this.#queries.query(`${SELECT_ENTRIES} WHERE seq > $1 ORDER BY seq LIMIT $2`, [since, limit]);
  }

  feedHead(): Promise<FeedPosition> {
    return headOf(this.#queries);
  }

  updates(range: Parameters<Repository['updates']>[0]): Promise<PageUpdate[]> {
    return readUpdates(this.#queries, range);
  }

  /** The database stays open. */
  async close(): Promise<void> {
    this.history.close();
  }
}
