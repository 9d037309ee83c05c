import { MINUTE_MS } from '../../../lib/time-units.ts';
import { batchesOf, ROW_BATCH } from '../../common/batches.ts';
import type { Database } from '../../common/sqlite/database.ts';
import type { Verdict } from '../reader/jobs.ts';
import { AwaitedVersions } from './awaited-versions.ts';

/** How long and how much is kept for each site. The bytes are those of two full digests. */
export const SPARE_LIMIT = { ms: 10 * MINUTE_MS, bytes: 64_000_000 };
/** A sweep goes through all of a site's contents, so it waits for an amount of reading that makes up for that. */
const SWEEP_AFTER_BYTES = { least: 4_000_000, forEachContent: 2000 };

interface Spare {
  id: number;
  version: string;
  size: number;
  unusedSince: number | null;
}

/**
 * Lets go of content that no page has now, and that no indexer's next difference builds on. A visitor in mid-pass may
 * still ask for such a spare, so it stays for a while, unless all who read it have packed it.
 *
 * Nothing else may work on the site during `noteGiven` and `sweep`.
 */
export class SpareContents {
  readonly #database: Database;
  readonly #site: number;
  readonly #now: () => number;
  readonly #awaited = new AwaitedVersions();
  #bytesUntilSweep = SWEEP_AFTER_BYTES.least;

  constructor(database: Database, site: number, now: () => number) {
    this.#database = database;
    this.#site = site;
    this.#now = now;
  }

  /** A visitor is given these. Returns their versions. */
  async noteGiven(verdicts: Iterable<Verdict>): Promise<string[]> {
    const pages = [...verdicts].filter((verdict) => verdict.status === 'page');
    for (const { version, size } of pages) {
      this.#awaited.noteGiven(version, this.#now());
      this.#bytesUntilSweep -= size;
    }
    if (this.#bytesUntilSweep <= 0) await this.sweep();
    return pages.map(({ version }) => version);
  }

  /** A visitor that was given these has no more need of them. */
  release(versions: string[]): void {
    for (const version of versions) this.#awaited.release(version);
  }

  async sweep(): Promise<void> {
    const database = this.#database;
    const now = this.#now();
    this.#awaited.forgetBefore(now - SPARE_LIMIT.ms);
    const { spares, total } = await this.#findSpares();
    const kept = this.#choose(spares, now);
    for (const batch of batchesOf(spares.filter((spare) => !kept.has(spare) || spare.unusedSince === null))) {
      await database.commit(() => {
        for (const spare of batch) {
          if (kept.has(spare)) database.run('UPDATE contents SET unused_since = ? WHERE id = ?', now, spare.id);
          else database.run('DELETE FROM contents WHERE id = ?', spare.id);
        }
      });
    }
    const count = total - spares.length + kept.size;
    this.#bytesUntilSweep = Math.max(SWEEP_AFTER_BYTES.least, count * SWEEP_AFTER_BYTES.forEachContent);
  }

  /** Room goes first to what is known to be awaited, and then to the newest. */
  #choose(spares: Spare[], now: number): Set<Spare> {
    const openCount = ({ version }: Spare): number | undefined => this.#awaited.openCount(version);
    const isAwaited = (spare: Spare): number => Number((openCount(spare) ?? 0) > 0);
    const wanted = spares
      .filter(
        (spare) => isAwaited(spare) || (openCount(spare) !== 0 && now - (spare.unusedSince ?? now) <= SPARE_LIMIT.ms),
      )
      .sort((a, b) => isAwaited(b) - isAwaited(a) || (b.unusedSince ?? now) - (a.unusedSince ?? now) || b.id - a.id);
    const kept = new Set<Spare>();
    let bytes = 0;
    for (const spare of wanted) {
      bytes += spare.size;
      if (bytes > SPARE_LIMIT.bytes) break;
      kept.add(spare);
    }
    return kept;
  }

  /** It goes by version, and so reads indexes, and of the contents' large rows only the start of the spares'. */
  async #findSpares(): Promise<{ spares: Spare[]; total: number }> {
    const unnamed = `SELECT max(version) AS last, count(*) AS count, json_group_array(id) FILTER (WHERE NOT EXISTS (
        SELECT 1 FROM verdicts CROSS JOIN urls ON urls.id = verdicts.url
        WHERE verdicts.version = batch.version AND urls.site = ?1
      ) AND NOT EXISTS (
        SELECT 1 FROM deliveries CROSS JOIN recipients ON recipients.id = deliveries.recipient
        WHERE deliveries.version = batch.version AND recipients.site = ?1
      )) AS ids
      FROM (SELECT id, version FROM contents WHERE site = ?1 AND version > ?2 ORDER BY version LIMIT ${ROW_BATCH}) batch`;
    const details = `SELECT id, version, octet_length(content) AS size, unused_since AS unusedSince FROM contents
      WHERE id IN (SELECT value FROM json_each(?))`;
    const spares: Spare[] = [];
    let total = 0;
    for (let after = ''; ; await new Promise(setImmediate)) {
      const batch = this.#database.get<{ last: string | null; count: number; ids: string }>(unnamed, this.#site, after);
      if (!batch?.last) return { spares, total };
      spares.push(...this.#database.all<Spare>(details, batch.ids));
      total += batch.count;
      after = batch.last;
    }
  }
}
