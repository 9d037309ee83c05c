import type { Database, SqlValue } from '../../common/sqlite/database.ts';
import type { SqlRunner, SqlWork, Statement } from '../repository/sql/statements.ts';
import { unwrap, wrapIfNeeded } from './wrapped-text.ts';

/** There are only so many statements in the source. */
const translations = new Map<string, string>();

/** Work never waits here, so nothing comes between two of its statements. */
export function sqliteRunner(database: Database): SqlRunner {
  return {
    read: async (work) => runAtOnce(database, work),
    readSnapshot: async (work) => runAtOnce(database, work()),
    write: (work) => database.commit(() => runAtOnce(database, work)),
    transaction: (work) => database.commit(() => runAtOnce(database, work())),
  };
}

function runAtOnce<Result>(database: Database, work: SqlWork<Result>): Result {
  let step = work.next();
  while (!step.done) step = work.next(rowsOf(database, step.value));
  return step.value;
}

function rowsOf(database: Database, { sql, values }: Statement): unknown[] {
  const rows = database.all<Record<string, unknown>>(translated(sql), ...values.map(storable));
  for (const row of rows) {
    for (const column of Object.keys(row)) {
      const value = row[column];
      if (typeof value === 'string') row[column] = unwrap(value);
      else if (column.startsWith('is')) row[column] = Boolean(value);
    }
  }
  return rows;
}

function storable(value: unknown): SqlValue {
  if (typeof value === 'string') return wrapIfNeeded(value);
  if (typeof value === 'boolean') return Number(value);
  return Array.isArray(value) ? JSON.stringify(value.map(storable)) : (value as SqlValue);
}

/** SQLite numbers its values with `?`, takes a list as JSON, and needs no `OFFSET 0` to steer its planner. */
function translated(sql: string): string {
  let translation = translations.get(sql);
  if (!translation) {
    translation = sql
      .replaceAll('$', '?')
      .replace(/= ANY\((\?\d*)\)/g, 'IN (SELECT value FROM json_each($1))')
      .replaceAll(' OFFSET 0', '');
    translations.set(sql, translation);
  }
  return translation;
}
