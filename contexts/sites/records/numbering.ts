import { randomBytes } from 'node:crypto';
import type { Database } from '../../common/sqlite/database.ts';

export interface SiteRecord {
  id: number;
  /** Tells this run's cursors from all others. */
  token: string;
}

/** Begins a run of the site's numbering. Call it inside a commit. */
export function registerSite(database: Database, url: string): SiteRecord {
  database.run('INSERT INTO former_runs SELECT token, id, last_number FROM sites WHERE url = ?', url);
  database.run(
    'INSERT INTO sites (url, token) VALUES (?, ?) ON CONFLICT DO UPDATE SET token = excluded.token',
    url,
    randomBytes(9).toString('base64url'),
  );
  return database.get<SiteRecord>('SELECT id, token FROM sites WHERE url = ?', url) as SiteRecord;
}

/** The rising numbers by which a site lists its URLs, and the cursors that visitors hold in their place. */
export class Numbering {
  readonly #database: Database;
  readonly #site: SiteRecord;

  constructor(database: Database, site: SiteRecord) {
    this.#database = database;
    this.#site = site;
  }

  /** Call it inside a commit. */
  next(): number {
    const sql = 'UPDATE sites SET last_number = last_number + 1 WHERE id = ? RETURNING last_number AS number';
    return (this.#database.get(sql, this.#site.id) as { number: number }).number;
  }

  cursorAt(number: number): string {
    return `${this.#site.token}.${number}`;
  }

  /** A cursor from another database, or from ahead of this one (it was restored from a backup), has none. */
  positionOf(cursor: string): number | undefined {
    const [, token = '', number] = /^(.+)\.(\d+)$/.exec(cursor) ?? [];
    const run = this.#database.get<{ last: number }>(
      `SELECT last_number AS last FROM sites WHERE token = ?1 AND id = ?2
       UNION ALL SELECT last_number FROM former_runs WHERE token = ?1 AND site = ?2`,
      token,
      this.#site.id,
    );
    return run && Number(number) <= run.last ? Number(number) : undefined;
  }
}
