import type { PageFailure } from '../../../../lib/digest.ts';
import type { PageContent } from '../../../../lib/services/site.ts';
import type { Block } from '../blocks.ts';
import { type ContentRow, toContent } from '../contents.ts';
import type { HeldPage, Hold, PageStanding, SiteRecord } from '../repository.ts';
import { firstRow, query, type SqlWork } from './statements.ts';
import type { Tables } from './tables.ts';

// What is read of a site's pages.

type Counts = Pick<SiteRecord, 'pages' | 'heldRemovals' | 'failureCount'>;

export const COUNT_HELD = '(SELECT count(*) FROM copies WHERE site = $1 AND is_held)';

export function* countsOf(tables: Tables, site: string): SqlWork<Counts> {
  const counts = yield* firstRow<Counts>(
    `SELECT ${tables.copyCount('$1')}
         - (SELECT count(*) FROM copies WHERE site = $1 AND (is_withdrawn OR is_blocked)) AS pages,
       ${COUNT_HELD} AS "heldRemovals", (SELECT count(*) FROM failures WHERE site = $1) AS "failureCount"`,
    site,
  );
  return counts as Counts;
}

export function allHolds(tables: Tables): SqlWork<Hold[]> {
  return query(
    `SELECT site, "heldRemovals", ${tables.copyCount('held.site')} AS pages
     FROM (SELECT site, count(*) AS "heldRemovals" FROM copies WHERE is_held GROUP BY site) AS held ORDER BY site`,
  );
}

export function heldPagesOf(site: string): SqlWork<HeldPage[]> {
  return query(
    `SELECT url, is_withdrawn AS "isWithdrawn",
       CASE WHEN is_hidden OR is_blocked THEN '' ELSE (SELECT title FROM contents WHERE contents.id = copies.id) END AS title
     FROM copies WHERE site = $1 AND is_held ORDER BY url`,
    site,
  );
}

export function failuresOf(site: string, limit = Number.MAX_SAFE_INTEGER): SqlWork<PageFailure[]> {
  return query('SELECT url, reason FROM failures WHERE site = $1 ORDER BY url LIMIT $2', site, limit);
}

export function inventoryOf(site: string): SqlWork<{ url: string; version: string }[]> {
  return query(
    `SELECT url, CASE WHEN is_gone THEN '' ELSE version END AS version
     FROM copies WHERE site = $1 AND NOT is_hidden ORDER BY url`,
    site,
  );
}

export function* contentOf(site: string, version: string): SqlWork<PageContent | undefined> {
  const sql = 'SELECT * FROM contents WHERE id = (SELECT id FROM copies WHERE site = $1 AND version = $2 LIMIT 1)';
  const row = yield* firstRow<ContentRow>(sql, site, version);
  return row && toContent(row);
}

export function* standingOf(site: string, url: string): SqlWork<PageStanding> {
  const own = (table: string): string => `(SELECT * FROM ${table} WHERE url = $2 OFFSET 0) AS own WHERE site = $1`;
  const row = yield* firstRow<{ [Field in keyof PageStanding]-?: PageStanding[Field] | null }>(
    `SELECT (SELECT text_version FROM pages WHERE url = $2) AS "textVersion",
       (SELECT is_held FROM ${own('copies')}) AS "isHeld", (SELECT is_withdrawn FROM ${own('copies')}) AS "isWithdrawn",
       (SELECT reason FROM ${own('failures')}) AS failure`,
    site,
    url,
  );
  return {
    textVersion: row?.textVersion ?? undefined,
    isHeld: row?.isHeld ?? false,
    isWithdrawn: row?.isWithdrawn ?? false,
    failure: row?.failure ?? undefined,
  };
}

export function* blocksAt(root: string): SqlWork<Block[]> {
  const row = yield* firstRow<{ list: string }>('SELECT list FROM blocks WHERE root = $1', root);
  return JSON.parse(row?.list ?? '[]');
}
