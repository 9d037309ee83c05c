import {
  type Activity,
  type ActivityStep,
  ALL_SITES,
  type Amounts,
  NOTHING,
  seriesFrom,
  slotsAt,
} from '../activity.ts';
import { query, type SqlWork } from './statements.ts';

// The series are in the repository's own database, so that a digest is counted exactly once.

const SUMS = Object.keys(NOTHING).map(
  (name) => `${name} = excluded.${name} + CASE WHEN activity.at = excluded.at THEN activity.${name} ELSE 0 END`,
);

const statements: string[] = [];

/** The amounts are the first four values, and each step has four more. */
function addTo(steps: number): string {
  const row = (_: unknown, step: number): string =>
    `(${[5, 6, 7, 8].map((first) => `$${first + 4 * step}`)}, $1, $2, $3, $4)`;
  statements[steps] ??= `INSERT INTO activity VALUES ${Array.from({ length: steps }, row)}
    ON CONFLICT (site, span, slot) DO UPDATE SET at = excluded.at, ${SUMS}`;
  return statements[steps];
}

/** Adds to the site's series, and to that of all sites. */
export function* recordActivity(site: string, now: number, { added, modified, removed, bytes }: Amounts): SqlWork {
  const steps = [...new Set([site, ALL_SITES])].flatMap((whose) =>
    slotsAt(now).map(({ span, slot, at }) => [whose, span, slot, at]),
  );
  yield* query(addTo(steps.length), added, modified, removed, bytes, ...steps.flat());
}

/** The sums of all sites stay. */
export function* forgetActivity(site: string): SqlWork {
  yield* query('DELETE FROM activity WHERE site = $1', site);
}

export function* seriesOf({ span, now, site = ALL_SITES }: Parameters<Activity['series']>[0]): SqlWork<ActivityStep[]> {
  const sql = 'SELECT at, added, modified, removed, bytes FROM activity WHERE site = $1 AND span = $2';
  return seriesFrom(yield* query<ActivityStep>(sql, site, span), span, now);
}
