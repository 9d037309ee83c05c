import { addToChecksum, type PageFailure, type RemovalCause } from '../../../lib/digest.ts';
import type { PageContent } from '../../../lib/services/site.ts';
import type { Database } from '../../common/sqlite/database.ts';
import type { Bounds } from '../repository/blocks.ts';
import { textVersionFor, textVersionOf } from '../repository/contents.ts';
import { judge, type PassEnd, sortOut } from '../repository/holds.ts';
import type { ChangeKind, HeldPage, PageStanding } from '../repository/repository.ts';
import { changeBetween, hidesInnerCopies, MAX_NAMED_FAILURES } from '../repository/rules.ts';
import { loadContent, storeContent } from './sqlite-contents.ts';
import type { SqliteHistory } from './sqlite-history.ts';
import { SqliteLosses } from './sqlite-losses.ts';

interface Leaving {
  id: number;
  url: string;
  /** Reported as removed, as opposed to never reported by a new detector. */
  isGone: number;
  isHeld: number;
  isHidden: number;
  isWithdrawn: number;
  isBlocked: number;
}

const SELECT_LEAVING = `SELECT id, url, is_gone AS isGone, is_held AS isHeld, is_hidden AS isHidden,
  is_withdrawn AS isWithdrawn, is_blocked AS isBlocked FROM copies`;

/**
 * One site's copies of its pages, for the length of one transaction.
 *
 * Overlapping sites each keep their own copy, since their ignore rules may differ, and only the innermost is shown.
 * The feed gains an entry exactly when what is shown changes.
 */
export class SitePages {
  /** The feed entries made through this object. */
  readonly tally: Record<ChangeKind, number> = { added: 0, modified: 0, removed: 0 };
  /** Of the pages that the present detector knows the index to have. Methods that take its epoch keep it up. */
  checksum: number;
  readonly losses: SqliteLosses;
  readonly #database: Database;
  readonly #site: string;
  readonly #history: SqliteHistory;
  #excluded = 0;

  constructor(database: Database, history: SqliteHistory, site: string, checksum = 0) {
    this.checksum = checksum;
    this.losses = new SqliteLosses(database, site);
    this.#database = database;
    this.#site = site;
    this.#history = history;
  }

  count(): number {
    return this.#count('SELECT count(*) AS count FROM copies WHERE site = ?');
  }

  countWithheld(): number {
    return this.#count('SELECT count(*) AS count FROM copies WHERE site = ? AND (is_withdrawn OR is_blocked)');
  }

  countHeld(): number {
    return this.#count('SELECT count(*) AS count FROM copies WHERE site = ? AND is_held');
  }

  held(): HeldPage[] {
    const sql = `SELECT url, iif(is_hidden OR is_blocked, '', title) AS title, is_withdrawn AS isWithdrawn
      FROM copies JOIN contents USING (id) WHERE site = ? AND is_held ORDER BY url`;
    const pages = this.#database.all<HeldPage>(sql, this.#site);
    return pages.map((page) => ({ ...page, isWithdrawn: Boolean(page.isWithdrawn) }));
  }

  failures(limit = MAX_NAMED_FAILURES): { failures: PageFailure[]; failureCount: number } {
    const sql = 'SELECT url, reason FROM failures WHERE site = ? ORDER BY url LIMIT ?';
    return {
      failures: this.#database.all<PageFailure>(sql, this.#site, limit),
      failureCount: this.#count('SELECT count(*) AS count FROM failures WHERE site = ?'),
    };
  }

  standing(url: string): PageStanding {
    const find = <Row>(what: string): Row | undefined =>
      this.#database.get<Row>(`SELECT ${what} WHERE url = ? AND site = ?`, url, this.#site);
    const copy = find<Leaving>('is_held AS isHeld, is_withdrawn AS isWithdrawn FROM copies');
    return {
      textVersion: this.#shownVersion(url),
      isHeld: Boolean(copy?.isHeld),
      isWithdrawn: Boolean(copy?.isWithdrawn),
      failure: find<{ reason: string }>('reason FROM failures')?.reason,
    };
  }

  inventory(): { url: string; version: string }[] {
    return this.#database.all(
      "SELECT url, iif(is_gone, '', version) AS version FROM copies WHERE site = ? AND NOT is_hidden ORDER BY url",
      this.#site,
    );
  }

  /** A new detector has taken over the inventory, so those pages count as reported by it. */
  inherit(epoch: number): void {
    const inherited = this.#database.all<{ url: string; version: string }>(
      `UPDATE copies SET reported_in_epoch = ?, is_held = FALSE
       WHERE site = ? AND NOT is_gone AND NOT is_hidden AND version <> '' RETURNING url, version`,
      epoch,
      this.#site,
    );
    for (const { url, version } of inherited) this.checksum = addToChecksum(this.checksum, url, version);
  }

  /** The page exists, which cancels any removal. */
  put(url: string, version: string, content: PageContent, epoch: number, { isCeded, isBlocked }: Bounds): void {
    const isStored = this.#retract(url, epoch) === version;
    this.checksum = addToChecksum(this.checksum, url, version);
    this.#publishing(url, () => {
      const { id } = this.#database.get(
        `INSERT INTO copies (url, site, version, text_version, reported_in_epoch, is_ceded, is_blocked)
         VALUES (?, ?, ?, ?, ?, ?, ?)
         ON CONFLICT DO UPDATE SET version = excluded.version, text_version = excluded.text_version,
           reported_in_epoch = excluded.reported_in_epoch, is_gone = FALSE, is_held = FALSE, is_hidden = FALSE,
           is_withdrawn = FALSE
         RETURNING id`,
        url,
        this.#site,
        version,
        textVersionFor(version, content),
        epoch,
        Number(isCeded?.(url) ?? false),
        Number(isBlocked(url)),
      ) as { id: number };
      if (!isStored) storeContent(this.#database, id, content);
    });
  }

  /** Shows or withholds each copy, now that the sites within this one, or their hosts, have changed. */
  cede(isCeded: ((url: string) => boolean) | undefined): void {
    const copies = this.#database.all<{ id: number; url: string; wasCeded: number }>(
      `SELECT id, url, is_ceded AS wasCeded FROM copies WHERE site = ?${isCeded ? '' : ' AND is_ceded'} ORDER BY url`,
      this.#site,
    );
    for (const { id, url, wasCeded } of copies) {
      if (Boolean(wasCeded) === (isCeded?.(url) ?? false)) continue;
      this.#publishing(url, () => this.#database.run('UPDATE copies SET is_ceded = NOT is_ceded WHERE id = ?', id));
    }
  }

  /** Hides or shows all sites' copies of this site's pages, now that the operator's blocks have changed. */
  block(isBlocked: (url: string) => boolean): void {
    const sql = 'SELECT url, is_blocked AS was FROM copies WHERE site = ? ORDER BY url';
    for (const { url, was } of this.#database.all<{ url: string; was: number }>(sql, this.#site)) {
      if (Boolean(was) === isBlocked(url)) continue;
      this.#publishing(url, () => this.#database.run('UPDATE copies SET is_blocked = ? WHERE url = ?', 1 - was, url));
    }
  }

  /** A missing page stays until `settleRemovals`. A withdrawn one is hidden till then, and an excluded one goes now. */
  markGone(url: string, epoch: number, cause?: RemovalCause): void {
    this.#retract(url, epoch);
    const sql = 'UPDATE copies SET is_gone = TRUE WHERE url = ? AND site = ? RETURNING id, is_ceded AS isCeded';
    const copy = this.#database.get<{ id: number; isCeded: number }>(sql, url, this.#site);
    if (!copy || !cause) return;
    this.#publishing(url, () => {
      const hide = 'UPDATE copies SET is_hidden = TRUE WHERE url = ? AND (site <= ? OR ?)';
      this.#database.run(hide, url, this.#site, Number(hidesInnerCopies(cause, copy.isCeded)));
      if (cause === 'excluded') this.#database.run('DELETE FROM copies WHERE id = ?', copy.id);
      else this.#database.run('UPDATE copies SET is_withdrawn = TRUE WHERE id = ?', copy.id);
    });
    if (cause === 'excluded') this.#excluded++;
  }

  /** Call it after a digest's last `markGone`. */
  excuseExclusions(): void {
    this.losses.excuse(this.#excluded);
    this.#excluded = 0;
  }

  /** The copy is not what its version says, so nothing may build on it. */
  markUnfit(url: string): void {
    const content = loadContent(this.#database, this.#site, 'url', url);
    const sql = "UPDATE copies SET version = '', text_version = ? WHERE url = ? AND site = ?";
    if (content) this.#database.run(sql, textVersionOf(content), url, this.#site);
  }

  /** Until the page is reported again, it does not count as unreported either. */
  markUnreadable({ url, reason }: PageFailure): void {
    this.#database.run('REPLACE INTO failures VALUES (?, ?, ?)', this.#site, url, reason);
    this.#database.run('UPDATE copies SET is_held = FALSE WHERE url = ? AND site = ? AND NOT is_gone', url, this.#site);
  }

  forgetFailures(): void {
    this.#database.run('DELETE FROM failures WHERE site = ?', this.#site);
  }

  /** Removes, or else holds, the pages that are gone and those not reported since `oldestEpochKept` began. */
  settleRemovals({ oldestEpochKept, rules, ...pass }: PassEnd): void {
    const leaving = this.#database.all<Leaving>(
      `${SELECT_LEAVING} WHERE site = ?1 AND is_gone
       UNION ${SELECT_LEAVING} WHERE site = ?1 AND is_held
       UNION ${SELECT_LEAVING} WHERE site = ?1 AND reported_in_epoch < ?2
         AND NOT EXISTS (SELECT 1 FROM failures WHERE failures.site = ?1 AND failures.url = copies.url)
       ORDER BY url`,
      this.#site,
      oldestEpochKept,
    );
    const { unwanted, alreadyHeld, fresh } = sortOut(leaving, rules);
    for (const copy of unwanted) this.#remove({ ...copy, isGone: 0 });
    this.losses.excuse(unwanted.length);
    if (fresh.length === 0) return;
    const pages = this.count();
    const past = this.losses.recall(pass.now, pages);
    const { held, lost } = judge(fresh, { ...pass, ...past, site: this.#site, pages, held: alreadyHeld });
    for (const { id } of held) this.#database.run('UPDATE copies SET is_held = TRUE WHERE id = ?', id);
    if (alreadyHeld.length === 0 && held.length > 0) this.losses.beginHold(pass.now);
    for (const copy of lost) this.#remove(copy);
    this.losses.note(lost, pass.now, pages);
  }

  /** Other sites' copies stay. */
  removeAll(): void {
    for (const copy of this.#database.all<Leaving>(`${SELECT_LEAVING} WHERE site = ? ORDER BY url`, this.#site))
      this.#remove({ ...copy, isGone: 0 });
    this.losses.forget();
  }

  removeHeld(): void {
    const held = this.#database.all<Leaving>(`${SELECT_LEAVING} WHERE site = ? AND is_held ORDER BY url`, this.#site);
    for (const copy of held) this.#remove(copy);
    this.losses.forget();
  }

  /** Takes back what the detector said of this URL before. Returns the version that is stored. */
  #retract(url: string, epoch: number): string | undefined {
    this.#database.run('DELETE FROM failures WHERE site = ? AND url = ?', this.#site, url);
    const copy = this.#database.get<{ version: string; isCounted: number }>(
      'SELECT version, reported_in_epoch = ? AND NOT is_gone AS isCounted FROM copies WHERE url = ? AND site = ?',
      epoch,
      url,
      this.#site,
    );
    if (copy?.isCounted) this.checksum = addToChecksum(this.checksum, url, copy.version, -1);
    return copy?.version;
  }

  /**
   * A page that is gone hides the outer sites' copies, or it would come back as they last saw it. Those are kept,
   * since their detectors may build on them. One that this site merely no longer reaches is left to them.
   */
  #remove({ id, url, isGone }: Leaving): void {
    this.#publishing(url, () => {
      this.#database.run('DELETE FROM copies WHERE id = ?', id);
      if (isGone) this.#database.run('UPDATE copies SET is_hidden = TRUE WHERE url = ? AND site < ?', url, this.#site);
    });
  }

  /** Runs `edit`, and tells the feed what it did to the page that is shown for `url`. */
  #publishing(url: string, edit: () => void): void {
    const before = this.#shownVersion(url);
    const wording = before === undefined ? undefined : this.#history.snapshot(url);
    edit();
    const change = changeBetween(before, this.#shownVersion(url));
    if (!change) return;
    this.#history.record({ url, change, site: this.#site }, wording);
    if (change !== 'refreshed') this.tally[change]++;
  }

  #shownVersion(url: string): string | undefined {
    return this.#database.get<{ version: string }>('SELECT text_version AS version FROM pages WHERE url = ?', url)
      ?.version;
  }

  #count(sql: string): number {
    return this.#database.get<{ count: number }>(sql, this.#site)?.count ?? 0;
  }
}
