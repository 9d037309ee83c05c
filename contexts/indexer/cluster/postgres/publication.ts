import { type Amounts, isNothing, NOTHING } from '../../repository/activity.ts';
import { RETENTION } from '../../repository/history.ts';
import { batchesOf, columnsOf } from './batches.ts';
import type { PageChange } from './copy-batch.ts';
import type { Queries } from './database.ts';
import { FEED_CHANNEL, headOf, isSameUrl } from './feed-reads.ts';
import { recordActivity } from './postgres-activity.ts';

type Entry = PageChange & { site: string };

const BATCH = 5000;

/**
 * What a transaction adds to the tables that all origins share: the feed and the activity.
 *
 * It is written last, under a lock that lasts until the commit. So entries become visible in the order of their
 * numbers, which a sequence would not ensure, and writers wait for each other only during this step.
 */
export class Publication {
  readonly #entries: Entry[] = [];
  readonly #activity: { site: string; at: number; amounts: Amounts }[] = [];

  addEntry(site: string, change: PageChange): void {
    this.#entries.push({ ...change, site });
  }

  addActivity(site: string, at: number, some: Partial<Amounts>): void {
    const amounts = { ...NOTHING, ...some };
    if (!isNothing(amounts)) this.#activity.push({ site, at, amounts });
  }

  async write(tx: Queries): Promise<void> {
    if (this.#entries.length + this.#activity.length === 0) return;
    await tx.query('SELECT FROM feed FOR UPDATE');
    for (const { site, at, amounts } of this.#activity) await recordActivity(tx, site, at, amounts);
    if (this.#entries.length === 0) return;
    // A statement of its own, since the one that waited for the lock does not see what was committed meanwhile.
    const head = await headOf(tx);
    const numbered = this.#entries.map((entry, index) => ({ ...entry, seq: head.seq + index + 1 }));
    for (const batch of batchesOf(numbered, BATCH)) {
      await append(tx, batch);
      await dropOldUndos(tx, batch);
    }
  }
}

async function append(tx: Queries, entries: (Entry & { seq: number })[]): Promise<void> {
  const undos = entries.flatMap(({ seq, undo }) => (undo ? { seq, ...undo } : []));
  await tx.query(
    `WITH entries AS (INSERT INTO changes SELECT *, $1 FROM unnest($2::bigint[], $3::text[], $4::text[], $5::text[])),
       kept AS (INSERT INTO undos SELECT * FROM unnest($6::bigint[], $7::text[], $8::bytea[]))
     SELECT pg_notify($9, '')`,
    [
      new Date().toISOString(),
      ...columnsOf(entries, 'seq', 'url', 'change', 'site'),
      ...columnsOf(undos, 'seq', 'version', 'edits'),
      FEED_CHANNEL,
    ],
  );
}

/** A modification pushes one entry past the retention. A page that its site has withdrawn leaves no text behind. */
async function dropOldUndos(tx: Queries, entries: (Entry & { seq: number })[]): Promise<void> {
  const latest = entries
    .filter(({ change }) => change === 'modified' || change === 'removed')
    .map(({ seq, url, change }) => ({ seq, url, kept: change === 'removed' ? 0 : RETENTION.changes }));
  if (latest.length === 0) return;
  await tx.query(
    `DELETE FROM undos WHERE seq = ANY(ARRAY(
       SELECT old.seq FROM unnest($1::bigint[], $2::text[], $3::integer[]) AS latest (seq, url, kept), LATERAL (
         SELECT seq FROM entries WHERE ${isSameUrl('url', 'latest.url')} AND seq <= latest.seq
         ORDER BY seq DESC OFFSET kept LIMIT ${RETENTION.changes + 1} - kept
       ) AS old
     ))`,
    columnsOf(latest, 'seq', 'url', 'kept'),
  );
}
