import { type Database, hasTable, type Queries } from '../postgres/database.ts';
import { ensureTables } from '../postgres/formats.ts';

const SCHEMA = `
  -- At most one row.
  CREATE TABLE migration (
    feed text NOT NULL,
    folder text NOT NULL,
    fingerprint text,
    is_done boolean NOT NULL DEFAULT FALSE
  );
  CREATE UNIQUE INDEX one_migration ON migration ((TRUE));

  -- The key of the last row that was copied, as JSON.
  CREATE TABLE migration_places (name text PRIMARY KEY, key text NOT NULL DEFAULT '[]');
`;

/** What a database knows of the migration into it. */
export interface MigrationRecord {
  /** The id of the source's feed, which tells one indexer from another. */
  feed: string;
  folder: string;
  /** Of the data that is being copied. Null while the tables may hold anything else. */
  fingerprint: string | null;
  isDone: boolean;
}

/** For an indexer's start: throws if the database holds only part of an indexer. */
export async function checkNotMigrating(database: Database): Promise<void> {
  const record = await readRecord(database);
  if (!record || record.isDone) return;
  throw new Error(
    `The migration of ${record.folder} into ${database.label} has not ended. ` +
      'If it was cut short, run `aglets migrate` again.',
  );
}

/** Marks an empty database as this indexer's. Throws, and changes nothing, if it is another's. */
export async function claim(database: Database, feed: string, folder: string): Promise<MigrationRecord> {
  if (!(await readRecord(database)) && !(await hasServedAnIndexer(database))) {
    await ensureTables(database, 'migration', [SCHEMA]);
    await database.query('INSERT INTO migration VALUES ($1, $2) ON CONFLICT DO NOTHING', [feed, folder]);
  }
  const record = await readRecord(database);
  if (record?.feed === feed) return record;
  const holder = record ? `holds another indexer, from ${record.folder}` : 'has been used by another indexer';
  throw new Error(`The database ${database.label} ${holder}. Migrate into a new, empty one.`);
}

export async function readRecord(queries: Queries): Promise<MigrationRecord | undefined> {
  if (!(await hasTable(queries, 'migration'))) return undefined;
  const sql = 'SELECT feed, folder, fingerprint, is_done AS "isDone" FROM migration';
  return (await queries.query<MigrationRecord>(sql))[0];
}

export async function noteFingerprint(queries: Queries, fingerprint: string | null): Promise<void> {
  await queries.query('UPDATE migration SET fingerprint = $1', [fingerprint]);
}

export async function noteDone(queries: Queries): Promise<void> {
  await queries.query('UPDATE migration SET is_done = TRUE');
}

/** Even with empty tables it will not do: the members may still be running. */
async function hasServedAnIndexer(queries: Queries): Promise<boolean> {
  if (!(await hasTable(queries, 'formats'))) return false;
  // An indexer makes the tables for notes even if it is then turned away, and told to migrate.
  return (await queries.query(`SELECT FROM formats WHERE part NOT IN ('migration', 'notes')`)).length > 0;
}
