import type { SqlRunner, SqlWork } from '../../repository/sql/statements.ts';
import type { Database, Queries } from './database.ts';

/** All statements pass through what `wrap` makes of a connection. */
export function postgresRunner(database: Database, wrap = (queries: Queries): Queries => queries): SqlRunner {
  const pool = wrap(database);
  return {
    read: (work) => runAwaiting(pool, work),
    write: (work) => runAwaiting(pool, work),
    transaction: (work) => database.transaction((tx) => runAwaiting(wrap(tx), work())),
    readSnapshot: (work) =>
      database.transaction(async (tx) => {
        await tx.query('SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY');
        return runAwaiting(wrap(tx), work());
      }),
  };
}

export async function runAwaiting<Result>(queries: Queries, work: SqlWork<Result>): Promise<Result> {
  let step = work.next();
  while (!step.done) step = work.next(await queries.query(step.value.sql, step.value.values));
  return step.value;
}
