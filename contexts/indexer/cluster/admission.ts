import type { Store } from '../../runtime/store/store.ts';
import { headOfFeed } from '../repository/sql/sql-history.ts';
import { checkIsFree } from '../search/projection.ts';
import type { SearchIndex } from '../search/search-index.ts';
import { WatchCopies } from '../watch-copies.ts';
import { checkNotMigrating } from './migration/migration-record.ts';
import { type Database, hasTable } from './postgres/database.ts';
import { runAwaiting } from './postgres/postgres-runner.ts';
import { ensureClusterTables } from './schema.ts';
import type { SharedNotes } from './shared-notes.ts';

/**
 * Throws unless this data folder may be a member. The first to come gives the cluster its id.
 * One that is turned away leaves a new database fit for `aglets migrate`, and for any other indexer.
 */
export async function admit(
  database: Database,
  index: SearchIndex,
  notes: SharedNotes,
  owner: string,
  store: Pick<Store, 'notes'>,
): Promise<void> {
  await checkNotMigrating(database);
  // Its detectors would be taken for strays, and dismissed.
  const unknown = new WatchCopies(store.notes('watches'))
    .watches()
    .find(({ site }) => !notes.notes('watches').get(site));
  if (unknown) {
    throw new Error(
      `This data folder watches ${unknown.site}, of which the database ${database.label} knows nothing. ` +
        'Copy its index there with `aglets migrate`, or use a new data folder.',
    );
  }
  await checkIsFree(
    index,
    (await hasTable(database, 'feed')) ? (await runAwaiting(database, headOfFeed())).feed : undefined,
  );
  await ensureClusterTables(database);
  await database.query('INSERT INTO cluster (owner) VALUES ($1) ON CONFLICT DO NOTHING', [owner]);
  const [first] = await database.query<{ owner: string }>('SELECT owner FROM cluster');
  if (first?.owner !== owner) {
    throw new Error(
      `The database ${database.label} belongs to the indexer ${first?.owner}, and this data folder has another id. ` +
        'To join it, run `aglets key export FILE` on a member, and `aglets key import FILE` on a new data folder.',
    );
  }
}

/** Once nothing can turn it away any more: from then on the folder starts only as a member. */
export function markAsMember(store: Pick<Store, 'notes'>, database: Database): Promise<void> {
  return store.notes('cluster').set('database', database.label);
}

/** The database of the cluster that this data folder has joined, if it has. */
export function clusterJoinedBy(store: Pick<Store, 'notes'>): string | undefined {
  return store.notes<string>('cluster').get('database');
}
