// A SQLite transaction must not wait, and each statement for PostgreSQL must be awaited. So what both do is written
// as a generator, which yields a statement and is given its rows. Read `yield*` as `await`.

/**
 * SQL as PostgreSQL spells it: `$1` is the first value, `= ANY($1)` takes a list, and `OFFSET 0` makes a subquery
 * a look-up for each row. A column named like `isHeld` comes as a boolean.
 */
export interface Statement {
  sql: string;
  values: unknown[];
}

export type SqlWork<Result = void> = Generator<Statement, Result, unknown[]>;

/** Does work in one database. */
export interface SqlRunner {
  read<Result>(work: SqlWork<Result>): Promise<Result>;
  /** All its statements see the database as it was at one moment. */
  readSnapshot<Result>(work: () => SqlWork<Result>): Promise<Result>;
  /** For work of one statement. */
  write<Result>(work: SqlWork<Result>): Promise<Result>;
  /** `work` may be started again, so it must have no effects but its statements. */
  transaction<Result>(work: () => SqlWork<Result>): Promise<Result>;
}

export function* query<Row>(sql: string, ...values: unknown[]): SqlWork<Row[]> {
  return (yield { sql, values }) as Row[];
}

export function* firstRow<Row>(sql: string, ...values: unknown[]): SqlWork<Row | undefined> {
  return (yield { sql, values })[0] as Row | undefined;
}

/** The column `value` of a statement that always gives one row. */
export function* numberFrom(sql: string, ...values: unknown[]): SqlWork<number> {
  return ((yield { sql, values })[0] as { value: number }).value;
}
