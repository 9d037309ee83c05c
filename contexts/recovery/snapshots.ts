import fs from 'node:fs';
import path from 'node:path';
import { backup, DatabaseSync } from '@photostructure/sqlite';
import { checkIntegrity } from '../store/sqlite/migrations.ts';
import { cannotOpen } from '../store/sqlite/storage-errors.ts';
import { flush } from './files.ts';

type Connection = InstanceType<typeof DatabaseSync>;

const BUSY_TIMEOUT_MS = 60_000;
const PAGES_AT_ONCE = 10_000;

/** A write to the search index can take long, and the server should not wait for its store meanwhile. */
const LOCK_ORDER = ['search.db', 'index.db', 'sites.db', 'crawl.db', 'feeds.db', 'candidates.db', 'aglets.db'];

/**
 * Copy databases as they all were at one instant, which is what a crash would leave and a server can go on from.
 * Writers wait only while that instant is fixed, and not while the pages are copied.
 */
export async function copyDatabases(from: string, to: string, names: string[]): Promise<void> {
  const ordered = names.toSorted((a, b) => LOCK_ORDER.indexOf(a) - LOCK_ORDER.indexOf(b));
  const opened: Connection[] = [];
  const open = (name: string, sql: string): Connection => {
    try {
      const connection = new DatabaseSync(path.join(from, name), { timeout: BUSY_TIMEOUT_MS });
      opened.push(connection);
      connection.exec(sql);
      return connection;
    } catch (error) {
      throw cannotOpen(path.join(from, name), error);
    }
  };
  try {
    const locks = ordered.map((name) => open(name, 'BEGIN IMMEDIATE'));
    const readers = ordered.map((name) => ({ name, reader: open(name, 'BEGIN; SELECT 1 FROM sqlite_schema') }));
    for (const lock of locks) lock.exec('ROLLBACK');
    for (const { name, reader } of readers) {
      const copy = path.join(to, name);
      fs.writeFileSync(copy, '', { mode: 0o600 });
      await backup(reader, copy, { rate: PAGES_AT_ONCE });
      reader.exec('ROLLBACK');
      seal(copy, path.join(from, name));
    }
  } finally {
    for (const connection of opened) connection.close();
  }
}

/** Check the copy, and make it one file that needs no log beside it. */
function seal(copy: string, original: string): void {
  const connection = new DatabaseSync(copy);
  try {
    connection.exec('PRAGMA journal_mode = DELETE');
    checkIntegrity(connection);
  } catch (error) {
    throw cannotOpen(original, error);
  } finally {
    connection.close();
  }
  flush(copy);
}
