import { TEXT_COLUMNS, type TextRow, toText } from '../../repository/contents.ts';
import type { FeedPosition, PageUpdate, Repository } from '../../repository/repository.ts';
import type { Queries } from './database.ts';
import { hashOf } from './repository-schema.ts';

type UpdateRow = { seq: number; url: string; links: string | null } & (TextRow | Record<keyof TextRow, null>);

/** Notified by each commit that adds to the feed. */
export const FEED_CHANNEL = 'aglets_feed';
export const SELECT_ENTRIES = 'SELECT seq, url, change, site, at FROM entries';

/** Compares the URL of a row of `changes` in the way that its index can. */
export function isSameUrl(column: string, url: string): string {
  return `${hashOf(column)} = ${hashOf(url)} AND ${column} = ${url}`;
}

export async function headOf(queries: Queries): Promise<FeedPosition> {
  const sql = 'SELECT id AS feed, (SELECT coalesce(max(seq), 0) FROM changes) AS seq FROM feed';
  const [head] = await queries.query<FeedPosition>(sql);
  return head as FeedPosition;
}

/** One statement, so that each content is the one that its entry left. */
export async function readUpdates(
  queries: Queries,
  { since, limit, characters, withLinks }: Parameters<Repository['updates']>[0],
): Promise<PageUpdate[]> {
  const rows = await queries.query<UpdateRow>(
    `WITH newest AS (
       SELECT seq, url FROM changes WHERE seq > $1 AND NOT EXISTS (
         SELECT FROM changes AS later WHERE ${isSameUrl('later.url', 'changes.url')} AND later.seq > changes.seq OFFSET 0
       ) ORDER BY seq LIMIT $2
     ), measured AS (
       SELECT *, sum(coalesce(length(text), 0) + coalesce(length(links), 0))
         OVER (ORDER BY seq ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS size_before
       FROM newest LEFT JOIN LATERAL (
         SELECT ${TEXT_COLUMNS}, ${withLinks ? 'links' : 'NULL::text AS links'}
         FROM pages JOIN contents USING (id) WHERE url = newest.url OFFSET 0
       ) AS page ON TRUE
     )
     SELECT seq, url, ${TEXT_COLUMNS}, links FROM measured
     WHERE size_before IS NULL OR size_before < $3::float8 ORDER BY seq`,
    [since, limit, characters],
  );
  return rows.map(({ seq, url, links, ...content }) => ({
    seq,
    url,
    content: content.text === null ? undefined : toText(content),
    ...(links && { links: JSON.parse(links) }),
  }));
}
