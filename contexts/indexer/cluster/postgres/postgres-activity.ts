import {
  type Activity,
  type ActivityStep,
  ALL_SITES,
  type Amounts,
  NOTHING,
  seriesFrom,
  slotsAt,
} from '../../repository/activity.ts';
import { columnsOf } from './batches.ts';
import type { Queries } from './database.ts';

const SUMS = Object.keys(NOTHING).map(
  (name) => `${name} = excluded.${name} + CASE WHEN activity.at = excluded.at THEN activity.${name} ELSE 0 END`,
);

export class PostgresActivity implements Activity {
  readonly #queries: Queries;

  constructor(queries: Queries) {
    this.#queries = queries;
  }

  async series({ span, now, site = ALL_SITES }: Parameters<Activity['series']>[0]): Promise<ActivityStep[]> {
    const sql = 'SELECT at, added, modified, removed, bytes FROM activity WHERE site = $1 AND span = $2';
    return seriesFrom(await this.#queries.query(sql, [site, span]), span, now);
  }
}

/** Adds to the site's series, and to that of all sites. */
export async function recordActivity(tx: Queries, site: string, now: number, amounts: Amounts): Promise<void> {
  const { added, modified, removed, bytes } = amounts;
  await tx.query(
    `INSERT INTO activity
     SELECT *, $5::bigint, $6::bigint, $7::bigint, $8::bigint
     FROM unnest($1::text[]) AS site, unnest($2::text[], $3::integer[], $4::bigint[]) AS step
     ON CONFLICT (site, span, slot) DO UPDATE SET at = excluded.at, ${SUMS}`,
    [
      [...new Set([site, ALL_SITES])],
      ...columnsOf(slotsAt(now), 'span', 'slot', 'at'),
      added,
      modified,
      removed,
      bytes,
    ],
  );
}

/** The sums of all sites stay. */
export async function forgetActivity(tx: Queries, site: string): Promise<void> {
  await tx.query('DELETE FROM activity WHERE site = $1', [site]);
}
