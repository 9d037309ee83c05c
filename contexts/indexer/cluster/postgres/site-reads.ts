import type { PageFailure } from '../../../../lib/digest.ts';
import type { Block } from '../../repository/blocks.ts';
import type { Fallbacks, PageStanding, Repository, SiteRecord, StoredPage } from '../../repository/repository.ts';
import { siteRange } from '../../repository/site-range.ts';
import type { Database, Queries } from './database.ts';
import { startOf } from './repository-schema.ts';
import { withAnyText } from './stored-text.ts';

type Counts = Pick<SiteRecord, 'pages' | 'heldRemovals' | 'failureCount'>;

const COUNT_HELD = 'SELECT count(*) FROM copies WHERE site = $1 AND is_held';

export async function countHeld(queries: Queries, site: string): Promise<number> {
  const [row] = await queries.query<{ count: number }>(COUNT_HELD, [site]);
  return row?.count ?? 0;
}

export async function countCopies(queries: Queries, site: string): Promise<number> {
  const [row] = await queries.query<{ copies: number }>('SELECT copies FROM copy_counts WHERE site = $1', [site]);
  return row?.copies ?? 0;
}

export async function blocksAt(queries: Queries, root: string): Promise<Block[]> {
  const [row] = await queries.query<{ list: string }>('SELECT list FROM blocks WHERE root = $1', [root]);
  return JSON.parse(row?.list ?? '[]');
}

export async function urlsUnder(queries: Queries, prefix: string): Promise<string[]> {
  const rows = await queries.query<{ url: string }>(
    `SELECT DISTINCT url FROM copies
     WHERE ${startOf('url')} BETWEEN ${startOf('$1')} AND ${startOf('$2')} AND url BETWEEN $1 AND $2 ORDER BY url`,
    siteRange(prefix),
  );
  return rows.map(({ url }) => url);
}

export async function countsOf(queries: Queries, site: string): Promise<Counts> {
  const [counts] = await queries.query<Counts>(
    `SELECT coalesce((SELECT copies FROM copy_counts WHERE site = $1), 0)
         - (SELECT count(*) FROM copies WHERE site = $1 AND (is_withdrawn OR is_blocked)) AS pages,
       (${COUNT_HELD}) AS "heldRemovals",
       (SELECT count(*) FROM failures WHERE site = $1) AS "failureCount"`,
    [site],
  );
  return counts as Counts;
}

export function failuresOf(queries: Queries, site: string, limit?: number): Promise<PageFailure[]> {
  return queries.query('SELECT url, reason FROM failures WHERE site = $1 ORDER BY url LIMIT $2', [site, limit]);
}

export async function fallbacksOf(queries: Queries, site: string): Promise<Fallbacks | undefined> {
  const [fallbacks] = await queries.query<Fallbacks>(
    `SELECT count(*), min(url) AS url FROM contents JOIN copies USING (id)
     WHERE is_fallback AND site = $1 HAVING count(*) > 0`,
    [site],
  );
  return fallbacks;
}

export async function standingOf(queries: Queries, site: string, url: string): Promise<PageStanding> {
  // By URL alone, since the planner could take the index on sites for as good.
  const own = (table: string): string => `(SELECT * FROM ${table} WHERE url = $2 OFFSET 0) AS own WHERE site = $1`;
  const [row] = await queries.query<{ [Field in keyof PageStanding]-?: PageStanding[Field] | null }>(
    `SELECT (SELECT text_version FROM pages WHERE url = $2) AS "textVersion",
       (SELECT is_held FROM ${own('copies')}) AS "isHeld", (SELECT is_withdrawn FROM ${own('copies')}) AS "isWithdrawn",
       (SELECT reason FROM ${own('failures')}) AS failure`,
    [site, url],
  );
  return {
    textVersion: row?.textVersion ?? undefined,
    isHeld: row?.isHeld ?? false,
    isWithdrawn: row?.isWithdrawn ?? false,
    failure: row?.failure ?? undefined,
  };
}

export function readPages(
  database: Database,
  { site, after = '', limit, withHtml }: Parameters<Repository['pages']>[0],
): Promise<StoredPage[]> {
  const start = startOf('url');
  return database.transaction(async (tx) => {
    // Without fresh statistics, as after an import, the planner would read and sort all pages to find the first few.
    await tx.query('SET LOCAL enable_sort = off');
    return withAnyText(tx).query<StoredPage>(
      `SELECT url, content.* FROM pages,
         LATERAL (SELECT title, text${withHtml ? ', html' : ''} FROM contents WHERE id = pages.id OFFSET 0) AS content
       WHERE ${start} BETWEEN ${startOf('$1')} AND ${startOf('$2')} AND ${start} >= ${startOf('$3')}
         AND url BETWEEN $1 AND $2 AND url > $3
       ORDER BY ${start}, url LIMIT $4`,
      [...siteRange(site), after, limit],
    );
  });
}
