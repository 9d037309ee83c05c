import { type Loss, lossHorizons, type Situation } from '../holds.ts';
import { numberFrom, query, type SqlWork } from './statements.ts';

// What a site has lost lately, and when its hold began. All of it needs the lock on the site's origin.

/** First forgets the pages that have returned, and those that no longer count for a site of so many pages. */
export function* recall(site: string, now: number, pages: number): SqlWork<Pick<Situation, 'losses' | 'heldSince'>> {
  const { spanStart, burstStart } = lossHorizons(now);
  yield* query(
    `DELETE FROM losses WHERE site = $1 AND (at < $2 OR at < $3 AND pages <= $4
       OR $1 IN (SELECT site FROM copies WHERE copies.url = losses.url OFFSET 0))`,
    ...[site, spanStart, burstStart, pages],
  );
  return {
    heldSince: yield* numberFrom('SELECT held_since AS value FROM sites WHERE site = $1', site),
    losses: yield* query<Loss>('SELECT url, at, pages FROM losses WHERE site = $1', site),
  };
}

/** So many pages have left on purpose, which must not look like shrinking. */
export function* excuse(site: string, count: number): SqlWork {
  if (count > 0) yield* query('UPDATE losses SET pages = pages - $2 WHERE site = $1', site, count);
}

export function* beginHold(site: string, now: number): SqlWork {
  yield* query('UPDATE sites SET held_since = $2 WHERE site = $1', site, now);
}

export function* forget(site: string): SqlWork {
  yield* query('DELETE FROM losses WHERE site = $1', site);
}
