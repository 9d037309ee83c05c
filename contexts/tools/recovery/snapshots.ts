import fs from 'node:fs';
import path from 'node:path';
import { backup, DatabaseSync } from '@photostructure/sqlite';
import { flush } from '../../common/files.ts';
import { checkIntegrity } from '../../common/sqlite/migrations.ts';
import { deleteDatabase } from '../../common/sqlite/rebuildable.ts';
import { cannotOpen, DamagedFile } from '../../common/sqlite/storage-errors.ts';

type Connection = InstanceType<typeof DatabaseSync>;

const BUSY_TIMEOUT_MS = 60_000;
const PAGES_AT_ONCE = 10_000;

/** A write to the search index can take long, and the server should not wait for its store meanwhile. */
const LOCK_ORDER = ['search.db', 'index.db', 'sites.db', 'crawl.db', 'feeds.db', 'candidates.db', 'aglets.db'];

/** A server makes these anew when they are missing. */
const REBUILDABLE = ['search.db', 'sites.db', 'crawl.db'];

/**
 * Copy databases as they all were at one instant, which is what a crash would leave and a server can go on from.
 * Writers wait only while that instant is fixed, and not while the pages are copied.
 * Returns the names of those that are left out, because they are damaged and can be made anew.
 */
export async function copyDatabases(from: string, to: string, names: string[]): Promise<string[]> {
  const ordered = names.toSorted((a, b) => LOCK_ORDER.indexOf(a) - LOCK_ORDER.indexOf(b));
  const opened: Connection[] = [];
  const leftOut = new Set<string>();
  const leaveOutOrFail = (name: string, error: unknown): void => {
    const failure = cannotOpen(path.join(from, name), error);
    if (!REBUILDABLE.includes(name) || !(failure instanceof DamagedFile)) throw failure;
    leftOut.add(name);
  };
  const openAll = (sql: string): [string, Connection][] =>
    ordered.flatMap((name): [string, Connection][] => {
      try {
        const connection = new DatabaseSync(path.join(from, name), { timeout: BUSY_TIMEOUT_MS });
        opened.push(connection);
        connection.exec(sql);
        return [[name, connection]];
      } catch (error) {
        leaveOutOrFail(name, error);
        return [];
      }
    });
  try {
    const locks = openAll('BEGIN IMMEDIATE');
    const readers = openAll('BEGIN; SELECT 1 FROM sqlite_schema');
    for (const [, lock] of locks) lock.exec('ROLLBACK');
    for (const [name, reader] of readers) {
      const copy = path.join(to, name);
      fs.writeFileSync(copy, '', { mode: 0o600 });
      await backup(reader, copy, { rate: PAGES_AT_ONCE });
      reader.exec('ROLLBACK');
      try {
        seal(copy);
      } catch (error) {
        leaveOutOrFail(name, error);
      }
    }
  } finally {
    for (const connection of opened) connection.close();
  }
  for (const name of leftOut) deleteDatabase(path.join(to, name));
  return [...leftOut];
}

/** Check the copy, and make it one file that needs no log beside it. */
function seal(copy: string): void {
  const connection = new DatabaseSync(copy);
  try {
    connection.exec('PRAGMA journal_mode = DELETE');
    checkIntegrity(connection);
  } finally {
    connection.close();
  }
  flush(copy);
}
