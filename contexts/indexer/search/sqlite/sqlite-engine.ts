import type { Connection } from '../../../common/sqlite/database.ts';
import { MOST_LISTED } from '../finding/candidates.ts';
import { all, type Engine, type Listed, type Listing, type Match, NEAR, type Scope } from '../finding/engine.ts';
import type { Outlined, Shown } from '../indexing/indexed-page.ts';
import { IS_SHOWN } from './hidden-ranges.ts';
import { unpackOriginal } from './original.ts';
import { stemmersIn, wordsNear } from './vocabulary.ts';

/** A call into JavaScript costs ten times as much as a match, so only some matches make it. */
const inTime = (id: string): string => `(${id} % 31 OR check_deadline())`;
export const IS_MATCH = `terms MATCH ? AND ${inTime('terms.rowid')}`;

interface SqliteEngineParts {
  connection: Connection;
  /** Whether some page is one that this searcher may not see. */
  hasHiddenPages: boolean;
  hasTimeToRead(): boolean;
}

/** FTS5, for the length of one search. */
export class SqliteEngine implements Engine {
  readonly #parts: SqliteEngineParts;
  readonly #statements = new Map<string, ReturnType<Connection['prepare']>>();

  constructor(parts: SqliteEngineParts) {
    this.#parts = parts;
  }

  async count(matches: Match[], scope: Scope, atMost = -1): Promise<number[]> {
    const [source, ...values] = this.#sourceOf(scope, false);
    const sql = `SELECT count(*) AS pages FROM (SELECT 1 ${source} LIMIT ?)`;
    return matches.map(
      (match) => this.#all<{ pages: number }>(sql, inScope(match, scope), ...values, atMost)[0]?.pages ?? 0,
    );
  }

  async list(listings: Listing[], scope: Scope): Promise<Listed[][]> {
    return listings.map(({ match, order, limit }) => {
      const [source, ...values] = this.#sourceOf(scope, order === 'date');
      const best = {
        any: `SELECT terms.rowid AS id, 0 AS place ${source} LIMIT ?`,
        date: `SELECT id, coalesce(-time, 1e30) AS place ${source} ORDER BY place, id LIMIT ?`,
        // Scoring is slow, so of very many matches only the first take part.
        score: `SELECT * FROM (SELECT terms.rowid AS id, bm25(terms) AS place ${source} LIMIT ${MOST_LISTED})
                ORDER BY place, id LIMIT ?`,
      }[order];
      const sql = `SELECT url, hash FROM (${best}) CROSS JOIN documents USING (id) ORDER BY place, id`;
      return this.#all<Listed>(sql, inScope(match, scope), ...values, limit);
    });
  }

  async outlines(urls: string[]): Promise<(Outlined | undefined)[]> {
    const sql =
      "SELECT outline, coalesce(language, '') AS language FROM documents JOIN outlines USING (id) WHERE url = ?";
    return urls.map((url) => this.#all<Outlined>(sql, url)[0]);
  }

  async shown(urls: string[]): Promise<(Shown | undefined)[]> {
    const sql = 'SELECT original FROM documents JOIN originals USING (id) WHERE url = ?';
    return urls.map(
      (url) => this.#all<{ original: Uint8Array }>(sql, url).map(({ original }) => unpackOriginal(original).shown)[0],
    );
  }

  async wordsNear(word: string): Promise<string[]> {
    return wordsNear(this.#parts.connection, word);
  }

  async stemmers(): Promise<string[]> {
    return stemmersIn(this.#parts.connection);
  }

  async mayGoOn(): Promise<boolean> {
    return this.#parts.hasTimeToRead();
  }

  /** From `FROM` on, with the values of its parameters after that of the match. */
  #sourceOf({ within, filters }: Scope, needsDocuments: boolean): [sql: string, ...values: string[]] {
    const conditions = filters.map(({ ranges, isNegated }) => {
      const inRanges = ranges.map(() => 'key >= ? AND key < ?').join(' OR ');
      const keyed = `SELECT document FROM field_keys WHERE (${inRanges}) AND ${inTime('document')}`;
      // Without the `+`, the words would be matched anew for each page that passes a filter.
      return `+terms.rowid ${isNegated ? 'NOT IN' : 'IN'} (${keyed})`;
    });
    const hides = within !== undefined && this.#parts.hasHiddenPages;
    // `CROSS` keeps the full-text match as the outer loop; as the inner one it would be run again for every page.
    const tables = hides || needsDocuments ? 'terms CROSS JOIN documents ON id = terms.rowid' : 'terms';
    const where = [IS_MATCH, ...conditions, ...(hides ? [IS_SHOWN] : [])].join(' AND ');
    return [`FROM ${tables} WHERE ${where}`, ...filters.flatMap(({ ranges }) => ranges.flat())];
  }

  #all<Row>(sql: string, ...values: (string | number)[]): Row[] {
    const statement = this.#statements.get(sql) ?? this.#parts.connection.prepare(sql);
    this.#statements.set(sql, statement);
    return statement.all(...values) as Row[];
  }
}

function inScope(match: Match, { required, excluded }: Scope): string {
  return [all([match, ...required]), ...excluded].map(expressionOf).join(' NOT ');
}

/** Tokens hold no quotes, and between quotes FTS5 sees no operators. */
export function expressionOf(match: Match): string {
  if (typeof match === 'string') return match.endsWith('*') ? `"${match.slice(0, -1)}"*` : `"${match}"`;
  if ('near' in match) return `NEAR(${match.near.map(expressionOf).join(' ')}, ${NEAR})`;
  return `(${'all' in match ? match.all.map(expressionOf).join(' AND ') : match.any.map(expressionOf).join(' OR ')})`;
}
