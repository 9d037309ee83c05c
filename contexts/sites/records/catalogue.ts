import type { AbsenceReason, ChangedUrls } from '../../../lib/services/site.ts';
import { DAY_MS } from '../../../lib/time-units.ts';
import { batchesOf, ROW_BATCH, scan } from '../../common/batches.ts';
import type { Database } from '../../common/sqlite/database.ts';
import { fileKeyOfUrl, keysAnsweredBy } from '../basics/file-key.ts';
import { normalizeEscapes } from '../basics/page-url.ts';
import type { Look, Verdict } from '../reader/jobs.ts';
import { Numbering, type SiteRecord } from './numbering.ts';

export interface Entry {
  id: number;
  url: string;
  /** The last look at it, if it has ever been read. */
  known?: Look;
  isDue: boolean;
  /** Whether nothing was there at the last look. */
  isMissing: boolean;
  /** Whether visitors may be holding it as a page. */
  isPage: boolean;
  wasPage: boolean;
  /** Since when it is known to be no page. */
  absentSince?: number;
  depth: number;
  /** Whether it is a folder that a link or a sitemap has named as `dir/index.html`. */
  isNamed: boolean;
}

interface EntryRow {
  id: number;
  url: string;
  fingerprint: string | null;
  validator: string | null;
  is_due: number;
  is_page: number;
  was_page: number;
  is_named: number;
  absent_since: number | null;
  depth: number;
}

/** How long an unlinked page may be gone, as in a botched deploy, and still be known when it returns. */
const RETIREMENT_MS = 7 * DAY_MS;
/** An indexer that has not confirmed its removal may still show it, and must hear if it is withdrawn. */
const HELD_RETIREMENT_MS = 365 * DAY_MS;
/** What a folder's address gives on a server that knows only files, such as a storage bucket. */
export const UNSERVED: AbsenceReason[] = ['missing', 'private', 'not-html'];
const SELECT_ENTRIES = `SELECT id, url, fingerprint, validator, is_due, depth, is_named, absent_since, was_page,
  was_page AND absent_since IS NULL AS is_page FROM urls WHERE site = ? AND NOT is_retired`;

/**
 * The URLs that the host has found on one site, numbered in the order in which they last became worth reading.
 *
 * Only finding and surveying raise a number. A read that sees a change leaves the raising to the next survey,
 * so that a walk ends even when a file never stops changing.
 *
 * The methods named `note…` must be called inside a commit.
 */
export class Catalogue {
  readonly #database: Database;
  readonly #site: number;
  readonly #numbering: Numbering;
  readonly #now: () => number;
  readonly #admits?: (url: string) => boolean;

  /** With `admits`, no other URL is ever added. */
  constructor(database: Database, site: SiteRecord, now: () => number, admits?: (url: string) => boolean) {
    this.#admits = admits;
    this.#database = database;
    this.#site = site.id;
    this.#numbering = new Numbering(database, site);
    this.#now = now;
  }

  changedSince(cursor: string, limit: number): ChangedUrls {
    const position = this.#numbering.positionOf(cursor);
    const after = position ?? 0;
    const rows = this.#database.all<{ url: string; number: number }>(
      'SELECT url, number FROM urls WHERE site = ? AND number > ? ORDER BY number LIMIT ?',
      this.#site,
      after,
      limit,
    );
    const last = rows.at(-1)?.number ?? after;
    const waiting = this.#database.get<{ count: number }>(
      'SELECT count(*) AS count FROM urls WHERE site = ? AND number > ?',
      this.#site,
      last,
    );
    const listed = {
      urls: rows.map(({ url }) => url),
      cursor: this.#numbering.cursorAt(last),
      remaining: waiting?.count ?? 0,
    };
    return cursor !== '' && position === undefined ? { ...listed, isRestart: true } : listed;
  }

  /** The same for a few URLs, whose escapes are normalized. */
  changedAmong(urls: string[], cursor: string, limit: number): ChangedUrls {
    const position = this.#numbering.positionOf(cursor);
    const waiting = this.#rowsOf(urls).filter(({ number }) => number > (position ?? 0));
    const rows = waiting.sort((one, other) => one.number - other.number).slice(0, limit);
    return {
      urls: rows.map(({ url }) => url),
      cursor: this.#numbering.cursorAt(rows.at(-1)?.number ?? position ?? 0),
      remaining: waiting.length - rows.length,
      isRestart: cursor !== '' && position === undefined,
    };
  }

  /** Former pages count too. */
  hasAny(urls: string[]): boolean {
    return this.#rowsOf(urls).length > 0;
  }

  #rowsOf(urls: string[]): { url: string; number: number }[] {
    const sql = 'SELECT url, number FROM urls WHERE site = ? AND coalesce(normal_url, url) = ?';
    return urls.flatMap((url) => this.#database.all<{ url: string; number: number }>(sql, this.#site, url));
  }

  /** The entry may spell its escapes otherwise: it keeps the spelling under which it was first found. */
  get(url: string): Entry | undefined {
    const sql = `${SELECT_ENTRIES} AND coalesce(normal_url, url) = ?`;
    const row = this.#database.get<EntryRow>(sql, this.#site, normalizeEscapes(url));
    return row && toEntry(row);
  }

  /** The entries that have been read. The others are still waiting in every visitor's list. */
  readEntries({ withVerdict = false } = {}): AsyncGenerator<Entry[]> {
    const isRead = withVerdict ? 'EXISTS (SELECT 1 FROM verdicts WHERE verdicts.url = id)' : 'fingerprint IS NOT NULL';
    const sql = `${SELECT_ENTRIES} AND ${isRead} AND id > ? ORDER BY id LIMIT ${ROW_BATCH}`;
    return scan((after) => this.#database.all<EntryRow>(sql, this.#site, after).map(toEntry));
  }

  /** Those of `readEntries` that a file with this key may answer. */
  readEntriesBehind(key: string): Entry[] {
    const sql = `${SELECT_ENTRIES} AND fingerprint IS NOT NULL AND file_key = ?`;
    return keysAnsweredBy(key).flatMap((each) => this.#database.all<EntryRow>(sql, this.#site, each).map(toEntry));
  }

  /** The ids of the URLs that this one leads to. */
  linksOf(id: number): number[] {
    return JSON.parse(
      this.#database.get<{ targets: string }>('SELECT targets FROM links WHERE source = ?', id)?.targets ?? '[]',
    );
  }

  hasFile(key: string): boolean {
    const sql = 'SELECT 1 FROM urls WHERE site = ? AND file_key = ?';
    return keysAnsweredBy(key).some((each) => this.#database.get(sql, this.#site, each) !== undefined);
  }

  hasAnyBelow(folderKey: string): boolean {
    // `0` is the character after `/`.
    const sql = 'SELECT 1 FROM urls WHERE site = ? AND file_key > ? AND file_key < ?';
    return this.#database.get(sql, this.#site, `${folderKey}/`, `${folderKey}0`) !== undefined;
  }

  hasHadPages(): boolean {
    return this.#database.get('SELECT 1 FROM urls WHERE site = ? AND was_page', this.#site) !== undefined;
  }

  /** A few pages from all over the site, none of which was last read as this one was. */
  pagesUnlike(url: string, count: number): string[] {
    const rows = this.#database.all<{ url: string }>(
      `SELECT url FROM urls WHERE site = ?1 AND was_page AND absent_since IS NULL AND NOT is_retired AND id <> ?2
         AND NOT EXISTS (SELECT 1 FROM verdicts own JOIN verdicts other USING (rules, version)
                         WHERE own.url = urls.id AND other.url = ?2)
       ORDER BY id * 2654435761 % 4294967296 LIMIT ?3`,
      ...[this.#site, this.get(url)?.id ?? 0, count],
    );
    return rows.map((row) => row.url);
  }

  /** Finds URLs that no link need lead to. No sweep takes them before a read has shown whether they are pages. */
  async adopt(urls: string[], { isAnnounced = true } = {}): Promise<void> {
    // A crawl that takes over from a host cannot know which of its pages were announced.
    const kept = new Set(urls.filter((url) => url.includes('?') && (isAnnounced || !this.get(url))));
    const ids = await this.find(urls);
    await this.#database.commit(() => {
      for (const [url, id] of ids) {
        if (kept.has(url)) this.#database.run('UPDATE urls SET is_announced = 1 WHERE id = ?', id);
        this.#database.run(
          'UPDATE urls SET absent_since = NULL, is_due = fingerprint IS NOT NULL WHERE id = ? AND absent_since IS NOT NULL',
          id,
        );
      }
    });
  }

  /** Adds those of `urls` that are new, unless `depthOf` gives them no depth, and gives the ids of all that it has. */
  async find(
    urls: Iterable<string>,
    depthOf: (url: string) => number | undefined = () => 0,
  ): Promise<Map<string, number>> {
    const ids = new Map<string, number>();
    const all = [...new Set(urls)];
    const normalFirst = new Set([...all.filter((url) => url === normalizeEscapes(url)), ...all]);
    for (const batch of batchesOf([...normalFirst])) {
      await this.#database.commit(() => {
        const had = this.#idsOf(batch);
        for (const [index, url] of batch.entries()) {
          // Another spelling may have been added a moment ago.
          const id = had[index] ?? (url.includes('%') ? this.get(url)?.id : undefined) ?? this.#add(url, depthOf(url));
          if (id !== undefined) ids.set(url, id);
        }
      });
    }
    return ids;
  }

  /** In one statement, since most links lead to known URLs. */
  #idsOf(urls: string[]): (number | null)[] {
    const sql = `SELECT json_group_array(
        (SELECT id FROM urls WHERE site = ? AND NOT is_retired AND coalesce(normal_url, url) = wanted.value)
      ORDER BY wanted.key) FROM json_each(?) wanted`;
    return JSON.parse(this.#database.value(sql, this.#site, JSON.stringify(urls.map(normalizeEscapes))) as string);
  }

  noteSurveyed(entry: Entry, look: Look): void {
    const judged = look.readsAsBefore ? { ...entry, known: look } : entry;
    this.#noteLook(judged, look);
    if (entry.isDue || hasChanged(judged, look)) this.noteWorthReading(entry.id);
  }

  noteWorthReading(id: number): void {
    this.#database.run('UPDATE urls SET number = ?, is_due = 0 WHERE id = ?', this.#numbering.next(), id);
  }

  /** It is listed again when it has next been looked at. */
  noteDue(id: number): void {
    this.#database.run('UPDATE urls SET is_due = 1 WHERE id = ?', id);
  }

  /** A page that is to count as missing, until something leads to it again. */
  noteDropped(id: number): void {
    this.#database.run('UPDATE urls SET is_due = 1, absent_since = ? WHERE id = ?', this.#now(), id);
    this.#forget(id);
  }

  /** These folders were found as `dir/index.html`. One that has proved not to be served is read again, to lead there. */
  async name(folders: Iterable<string>): Promise<void> {
    const entries = [...new Set(folders)].flatMap((url) => this.get(url) ?? []).filter(({ isNamed }) => !isNamed);
    for (const batch of batchesOf(entries)) {
      await this.#database.commit(() => {
        for (const { id } of batch) {
          this.#database.run('UPDATE urls SET is_named = 1 WHERE id = ?', id);
          const sql = `DELETE FROM verdicts WHERE url = ? AND verdict ->> 'reason' IN (SELECT value FROM json_each(?))`;
          if (this.#database.run(sql, id, JSON.stringify(UNSERVED)) > 0) this.noteWorthReading(id);
        }
      });
    }
  }

  noteAllPagesWorthReading(): void {
    const sql = 'SELECT id FROM urls WHERE site = ? AND was_page AND absent_since IS NULL ORDER BY id';
    for (const { id } of this.#database.all<{ id: number }>(sql, this.#site)) this.noteWorthReading(id);
  }

  noteRead(entry: Entry, look: Look, { status }: Verdict): void {
    this.#noteLook(entry, look);
    this.#database.run(
      `UPDATE urls SET is_due = is_due OR ?, was_page = was_page OR ?,
         absent_since = CASE WHEN ? THEN coalesce(absent_since, ?) END
       WHERE id = ?`,
      Number(status === 'failed' || hasChanged(entry, look)),
      Number(status === 'page'),
      Number(status === 'absent'),
      this.#now(),
      entry.id,
    );
  }

  noteLinks({ id }: Entry, targets: number[]): void {
    this.#database.run('INSERT OR REPLACE INTO links (source, targets) VALUES (?, ?)', id, JSON.stringify(targets));
  }

  /** Forgets the URLs that are not pages and that neither a link nor `kept` names. No read may run meanwhile. */
  async sweep(kept: Iterable<number>): Promise<void> {
    const dead = await this.#absentIds();
    for (const id of kept) dead.delete(id);
    const sql = `SELECT id, targets FROM urls JOIN links ON source = id WHERE site = ? AND id > ? ORDER BY id LIMIT ${ROW_BATCH}`;
    const linksAfter = (id: number): { id: number; targets: string }[] =>
      dead.size === 0 ? [] : this.#database.all(sql, this.#site, id);
    for await (const rows of scan(linksAfter)) {
      for (const { id, targets } of rows) {
        for (const target of JSON.parse(targets) as number[]) if (target !== id) dead.delete(target);
      }
    }
    for (const batch of batchesOf([...dead])) {
      await this.#database.commit(() => {
        for (const id of batch) this.#forget(id);
      });
    }
  }

  /** URLs that never were pages, and former pages that have been gone for long. */
  async #absentIds(): Promise<Set<number>> {
    const sql = `SELECT id FROM urls WHERE site = ? AND absent_since IS NOT NULL AND NOT is_retired
      AND (NOT was_page OR absent_since < ? OR absent_since < ? AND NOT EXISTS
        (SELECT 1 FROM deliveries WHERE deliveries.url = urls.id AND version IS NULL))
      AND id > ? ORDER BY id LIMIT ${ROW_BATCH}`;
    const longAgo = [HELD_RETIREMENT_MS, RETIREMENT_MS].map((ms) => this.#now() - ms);
    const ids = new Set<number>();
    for await (const rows of scan((after) => this.#database.all<{ id: number }>(sql, this.#site, ...longAgo, after))) {
      for (const { id } of rows) ids.add(id);
    }
    return ids;
  }

  /** A former page keeps a bare row, so that a visitor learns of its removal however long it has been away. */
  #forget(id: number): void {
    if (this.#database.run('DELETE FROM urls WHERE id = ? AND NOT was_page', id) > 0) return;
    this.#database.run('DELETE FROM links WHERE source = ?', id);
    this.#database.run('DELETE FROM verdicts WHERE url = ?', id);
    this.#database.run(
      'UPDATE urls SET is_retired = 1, number = iif(is_due, ?, number), fingerprint = NULL, validator = NULL WHERE id = ?',
      this.#numbering.next(),
      id,
    );
  }

  #add(url: string, depth: number | undefined): number | undefined {
    if (depth === undefined || this.#admits?.(url) === false) return undefined;
    const row = this.#database.get<{ id: number }>(
      `INSERT INTO urls (site, url, normal_url, file_key, depth, number, absent_since)
       VALUES (?1, ?2, nullif(?3, ?2), ?4, ?5, ?6, ?7)
       ON CONFLICT (site, url) DO UPDATE SET number = excluded.number, is_retired = 0, is_due = 0
       RETURNING id`,
      this.#site,
      url,
      normalizeEscapes(url),
      fileKeyOfUrl(url),
      depth,
      this.#numbering.next(),
      this.#now(),
    );
    return (row as { id: number }).id;
  }

  #noteLook(entry: Entry, look: Look): void {
    if (hasChanged(entry, look)) this.#database.run('DELETE FROM verdicts WHERE url = ?', entry.id);
    const { fingerprint, validator = null } = look;
    this.#database.run('UPDATE urls SET fingerprint = ?, validator = ? WHERE id = ?', fingerprint, validator, entry.id);
  }
}

/** Whether `noteSurveyed` has anything to write. */
export function isNews(entry: Entry, look: Look): boolean {
  return entry.isDue || hasChanged(entry, look) || entry.known?.validator !== look.validator;
}

export function hasChanged({ known }: Entry, look: Look): boolean {
  return known !== undefined && known.fingerprint !== look.fingerprint;
}

function toEntry(row: EntryRow): Entry {
  const { id, url, fingerprint, validator, is_due, is_page, was_page, is_named, absent_since, depth } = row;
  const known = fingerprint === null ? undefined : { fingerprint, validator: validator ?? undefined };
  return {
    id,
    url,
    known,
    isDue: is_due === 1,
    isMissing: fingerprint === 'missing',
    isPage: is_page === 1,
    wasPage: was_page === 1,
    absentSince: absent_since ?? undefined,
    isNamed: is_named === 1,
    depth,
  };
}
