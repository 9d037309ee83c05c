import type { PageFailure } from '../../../lib/digest.ts';
import type { PageContent } from '../../../lib/services/site.ts';
import { Database } from '../../common/sqlite/database.ts';
import type { PackedDigest } from '../../sites/digests/codec.ts';
import { type Block, blockedBy, rootOf } from '../repository/blocks.ts';
import { TEXT_COLUMNS, type TextRow, toText } from '../repository/contents.ts';
import { passEndOf } from '../repository/holds.ts';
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
} from '../repository/repository.ts';
import { contentFor, findFault, findRefusal, RESTORED_FAULT, staleRefusal } from '../repository/rules.ts';
import { siteRange } from '../repository/site-range.ts';
import { cededBy, encloses } from '../repository/territory.ts';
import { MIGRATIONS } from './repository-schema.ts';
import { SitePages } from './site-pages.ts';
import { SqliteActivity } from './sqlite-activity.ts';
import { fallbacksOf, loadContent } from './sqlite-contents.ts';
import { SqliteHistory } from './sqlite-history.ts';
import { SqliteWatchTable } from './sqlite-watch-table.ts';

export class SqliteRepository implements Repository {
  readonly history: SqliteHistory;
  readonly activity: SqliteActivity;
  readonly #database: Database;
  readonly #watches: SqliteWatchTable;

  constructor(file: string) {
    this.#database = new Database(file, { migrations: MIGRATIONS });
    this.history = new SqliteHistory(this.#database);
    this.activity = new SqliteActivity(this.#database);
    this.#watches = new SqliteWatchTable(this.#database);
  }

  proposeWatch(watch: Omit<Watch, 'epoch'>, leastEpoch = 1): Promise<Watch> {
    return this.#database.commit(() => this.#watches.propose(watch, leastEpoch));
  }

  abandonWatch(site: string, epoch: number): Promise<void> {
    return this.#database.commit(() => this.#watches.dropProposal({ site, epoch }));
  }

  restoreWatch(watch: Watch): Promise<Watch[]> {
    return this.#database.commit(() => {
      const displaced = this.#watches.restore(watch);
      this.#watches.noteFault(watch, RESTORED_FAULT);
      this.#redrawBorders(watch.site);
      return displaced;
    });
  }

  unwatch(site: string, { keepPages }: { keepPages: boolean }): Promise<{ watches: Watch[]; removed: number }> {
    return this.#database.commit(() => {
      const pages = this.#pagesOf(site);
      pages.forgetFailures();
      if (!keepPages) {
        pages.removeAll();
        this.activity.record(site, Date.now(), pages.tally);
        this.activity.forget(site);
        this.#watches.forgetFreshness(site);
      }
      const watches = this.#watches.drop(site);
      this.#redrawBorders(site);
      return { watches, removed: pages.tally.removed };
    });
  }

  async watches(): Promise<WatchState[]> {
    return this.#watches.allInForce();
  }

  async watch(site: string): Promise<WatchState | undefined> {
    return this.#watches.inForce(site);
  }

  async site(url: string): Promise<SiteRecord | undefined> {
    const state = this.#watches.inForce(url);
    const pages = this.#pagesOf(url);
    if (!state) return undefined;
    const fallbacks = state.watch.rules.content && fallbacksOf(this.#database, url);
    const counts = { pages: pages.count() - pages.countWithheld(), heldRemovals: pages.countHeld() };
    return { ...state, ...counts, ...pages.failures(), ...(fallbacks && { fallbacks }) };
  }

  nextRequest(site: string): Promise<number> {
    return this.#database.commit(() => this.#watches.nextRequest(site, Date.now()));
  }

  async inventory(site: string): Promise<{ url: string; version: string }[]> {
    return this.#pagesOf(site).inventory();
  }

  async content(site: string, version: string): Promise<PageContent | undefined> {
    return loadContent(this.#database, site, 'version', version);
  }

  async standing(site: string, url: string): Promise<PageStanding> {
    return this.#pagesOf(site).standing(url);
  }

  apply(packed: PackedDigest, from: Delivery): Promise<ApplyOutcome> {
    return this.#database.commit(() => {
      const { digest } = packed;
      const state = this.#watches.find(digest);
      if (state?.watch.site !== digest.site) return staleRefusal(digest);
      const outcome = findRefusal(digest, from.agletId, state) ?? this.#take(packed, from, state);
      if (outcome.fault && !state.fault) this.#watches.noteFault(digest, outcome.fault);
      return outcome;
    });
  }

  async holds(): Promise<Hold[]> {
    const sql = 'SELECT site, count(*) AS heldRemovals FROM copies WHERE is_held GROUP BY site ORDER BY site';
    const holds = this.#database.all<Omit<Hold, 'pages'>>(sql);
    return holds.map((hold) => ({ ...hold, pages: this.#pagesOf(hold.site).count() }));
  }

  async heldPages(site: string): Promise<HeldPage[]> {
    return this.#pagesOf(site).held();
  }

  async unreadablePages(site: string): Promise<PageFailure[]> {
    return this.#pagesOf(site).failures(Number.MAX_SAFE_INTEGER).failures;
  }

  releaseRemovals(site: string): Promise<number> {
    return this.#database.commit(() => {
      const pages = this.#pagesOf(site);
      pages.removeHeld();
      this.activity.record(site, Date.now(), pages.tally);
      return pages.tally.removed;
    });
  }

  async blocks(root: string): Promise<Block[]> {
    return this.#blocksAt(root);
  }

  setBlocks(root: string, blocks: Block[]): Promise<Record<ChangeKind, number>> {
    return this.#database.commit(() => {
      this.#database.run('REPLACE INTO blocks VALUES (?, ?)', root, JSON.stringify(blocks));
      const total = { added: 0, modified: 0, removed: 0 };
      const sql = 'SELECT site FROM sites WHERE site BETWEEN ? AND ? ORDER BY site DESC';
      for (const { site } of this.#database.all<{ site: string }>(sql, ...siteRange(root))) {
        const pages = this.#pagesOf(site);
        pages.block(blockedBy(blocks));
        this.activity.record(site, Date.now(), pages.tally);
        total.added += pages.tally.added;
        total.removed += pages.tally.removed;
      }
      return total;
    });
  }

  async urlsUnder(prefix: string): Promise<string[]> {
    const sql = 'SELECT DISTINCT url FROM copies WHERE url BETWEEN ? AND ? ORDER BY url';
    return this.#database.all<{ url: string }>(sql, ...siteRange(prefix)).map(({ url }) => url);
  }

  async pages({ site, after = '', limit, withHtml }: Parameters<Repository['pages']>[0]): Promise<StoredPage[]> {
    const [first, last] = siteRange(site);
    // One lower bound, so that SQLite seeks to it instead of scanning from the start of the site.
    return this.#database.all<StoredPage>(
      `SELECT url, title, text${withHtml ? ', html' : ''} FROM pages JOIN contents USING (id)
       WHERE url BETWEEN max(?, ?) AND ? AND url <> ? ORDER BY url LIMIT ?`,
      first,
      after,
      last,
      after,
      limit,
    );
  }

  async changes({ since, limit }: { since: number; limit: number }): Promise<FeedEntry[]> {
    return this.#database.all<FeedEntry>(
      'SELECT seq, url, change, site, at FROM entries WHERE seq > ? ORDER BY seq LIMIT ?',
      since,
      limit,
    );
  }

  async feedHead(): Promise<FeedPosition> {
    const sql = 'SELECT id AS feed, (SELECT coalesce(max(seq), 0) FROM changes) AS seq FROM feed';
    return this.#database.get(sql) as FeedPosition;
  }

  async updates({ since, limit, characters, withLinks }: Parameters<Repository['updates']>[0]): Promise<PageUpdate[]> {
    const entries = this.#database.all<{ seq: number; url: string }>(
      `SELECT seq, url FROM changes
       WHERE seq > ? AND NOT EXISTS (SELECT 1 FROM changes AS later WHERE later.url = changes.url AND later.seq > changes.seq)
       ORDER BY seq LIMIT ?`,
      since,
      limit,
    );
    const updates: PageUpdate[] = [];
    let size = 0;
    for (const { seq, url } of entries) {
      const sql = `SELECT ${TEXT_COLUMNS} FROM pages JOIN contents USING (id) WHERE url = ?`;
      const row = this.#database.get<TextRow>(sql, url);
      const content = row && toText(row);
      const linksSql = 'SELECT links FROM pages JOIN contents USING (id) WHERE url = ?';
      const links = withLinks ? this.#database.get<{ links: string }>(linksSql, url)?.links : undefined;
      updates.push({ seq, url, content, ...(links && { links: JSON.parse(links) }) });
      size += (content?.text.length ?? 0) + (links?.length ?? 0);
      if (size >= characters) break;
    }
    return updates;
  }

  async close(): Promise<void> {
    this.#database.close();
  }

  #take(packed: PackedDigest, from: Delivery, { watch, seq, checksum }: WatchState): ApplyOutcome {
    const { digest } = packed;
    const pages = this.#pagesOf(digest.site, checksum);
    let replaced: Watch[] = [];
    let fault: string | undefined;
    if (seq === 0 && digest.status !== 'ready') this.#watches.dropProposal(watch);
    else {
      if (seq === 0) {
        replaced = this.#watches.drop(watch.site, watch.epoch);
        pages.forgetFailures();
        // A detector that took over no inventory has the checksum 0, or none.
        if (digest.checksum) pages.inherit(watch.epoch);
      }
      fault = this.#record(packed, watch, pages, from.at);
      this.#watches.advance(digest, pages.checksum, from);
      this.activity.record(watch.site, from.at, { ...pages.tally, bytes: from.bytes });
      if (seq === 0) this.#redrawBorders(watch.site);
    }
    return { applied: true, ...pages.tally, heldRemovals: pages.countHeld(), replaced, fault };
  }

  /** Returns the fault that the digest shows, if any. */
  #record(packed: PackedDigest, watch: Watch, pages: SitePages, now: number): string | undefined {
    const { epoch, site } = watch;
    const { digest, unfit = [] } = packed;
    const hasChanges = digest.changes.length > 0;
    const bounds = {
      isCeded: hasChanges ? cededBy(watch, this.#watches.onOriginOf(site)) : undefined,
      isBlocked: blockedBy(hasChanges ? this.#blocksAt(rootOf(site)) : []),
    };
    for (const page of digest.changes) {
      if (page.change === 'removed') pages.markGone(page.url, epoch, page.cause);
      else pages.put(page.url, page.version, contentFor(packed, page), epoch, bounds);
    }
    pages.excuseExclusions();
    for (const failure of digest.failures) pages.markUnreadable(failure);
    for (const url of unfit) pages.markUnfit(url);
    const fault = findFault(packed, pages.checksum);
    // Only `done` ends a pass: after `failed`, the next one goes on from where that one stopped.
    if (digest.status === 'done' && !fault) pages.settleRemovals(passEndOf(watch, digest, now));
    return fault;
  }

  /** The site has got or lost a host, which changes what it and the sites around it may show. */
  #redrawBorders(site: string): void {
    const watches = this.#watches.onOriginOf(site);
    for (const outer of watches.filter((watch) => encloses(watch.site, site))) {
      const pages = this.#pagesOf(outer.site);
      pages.cede(cededBy(outer, watches));
      this.activity.record(outer.site, Date.now(), pages.tally);
    }
  }

  #blocksAt(root: string): Block[] {
    return JSON.parse(
      this.#database.get<{ list: string }>('SELECT list FROM blocks WHERE root = ?', root)?.list ?? '[]',
    );
  }

  #pagesOf(site: string, checksum?: number): SitePages {
    return new SitePages(this.#database, this.history, site, checksum);
  }
}
