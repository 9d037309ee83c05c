import type { Database } from '../../common/sqlite/database.ts';
import { withoutQuery } from '../basics/page-url.ts';
import type { Catalogue } from '../records/catalogue.ts';
import { withoutWayBack } from '../sources/web-server/sign-ins.ts';

/** A site has one or a few. Addresses with a new token each time could be without number. */
const SIGN_IN_LIMIT = 100;

/** The sign-in pages to which other URLs of a site redirect. They are no pages, even where links lead to them. */
export class SignInPages {
  readonly #database: Database;
  readonly #site: { id: number; url: string };
  readonly #catalogue: Catalogue;
  #addresses: Set<string>;

  constructor(database: Database, site: { id: number; url: string }, catalogue: Catalogue) {
    this.#database = database;
    this.#site = site;
    this.#catalogue = catalogue;
    this.#addresses = this.#load();
  }

  has(url: string): boolean {
    return this.#addresses.size > 0 && url !== this.#site.url && this.#addresses.has(withoutWayBack(url));
  }

  /** Lists again the pages that have become a sign-in, or have ceased to be one. */
  async update(): Promise<void> {
    const [before, current] = [this.#addresses, this.#load()];
    const turned = [...before, ...current].filter((address) => before.has(address) !== current.has(address));
    this.#addresses = current;
    if (turned.length === 0) return;
    // `@` is the character after `?`.
    const sql =
      "SELECT id, url FROM urls WHERE site = ?1 AND was_page AND (url = ?2 OR (url > ?2 || '?' AND url < ?2 || '@'))";
    await this.#database.commit(() => {
      for (const address of turned) {
        const rows = this.#database.all<{ id: number; url: string }>(sql, this.#site.id, withoutQuery(address));
        for (const { id, url } of rows) if (withoutWayBack(url) === address) this.#catalogue.noteWorthReading(id);
      }
    });
  }

  #load(): Set<string> {
    const rows = this.#database.all<{ address: string }>(
      `SELECT DISTINCT substr(fingerprint, instr(fingerprint, 'private http') + length('private ')) AS address
       FROM urls INDEXED BY urls_to_sign_in WHERE site = ? AND instr(fingerprint, 'private http') ORDER BY 1 LIMIT ?`,
      this.#site.id,
      SIGN_IN_LIMIT,
    );
    return new Set(rows.map(({ address }) => address));
  }
}
