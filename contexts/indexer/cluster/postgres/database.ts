import net from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client, ClientConfig, Pool, PoolClient, QueryResult } from 'pg';
import { backOff } from '../../../../lib/back-off.ts';
import { StoreUnavailableError } from '../../repository/unavailable.ts';
import { labelOf } from './database-url.ts';
import { isConflict, isMissingTable, isOutage, misconfiguration, unavailable } from './failures.ts';
import { Notifications } from './notifications.ts';
import { keepsSessions, sharedSessionsAdvice } from './pooler.ts';

export interface Queries {
  /** `int8` comes as a number. Without values, `sql` may hold several statements; the rows are those of the last. */
  query<Row>(sql: string, values?: unknown[]): Promise<Row[]>;
}

const CONNECTIONS = 10;
/** For a statement, its waits for locks included, and for a pause within a transaction. */
const SERVER_LIMIT_MS = 10_000;
const CLOSE_LIMIT_MS = 1000;
const MAX_ATTEMPTS = 6;

const sessionSettings = (limitMs: number): string => `
  SET search_path = aglets;
  SET application_name = aglets;
  SET default_transaction_isolation = 'read committed';
  SET jit = off;
  SET statement_timeout = ${limitMs};
  SET idle_in_transaction_session_timeout = ${limitMs}`;

/** No timeout of the server ends a client that froze halfway through sending a statement or reading its rows. */
const endFrozenClients = (limitMs: number): string => `
  SELECT pg_terminate_backend(pid) FROM pg_stat_activity
  WHERE datname = current_database() AND usename = current_user AND application_name = 'aglets'
    AND state = 'active' AND wait_event IN ('ClientRead', 'ClientWrite')
    AND query_start < now() - interval '${limitMs} ms'`;

/** The PostgreSQL database of a cluster. While it is down or slow, calls reject with `StoreUnavailableError`. */
export class Database implements Queries {
  /** The URL without its password, for messages. */
  readonly label: string;
  readonly #pool: Pool;
  readonly #reserve: Pool;
  readonly #newClient: () => Client;
  readonly #notifications: Notifications;
  readonly #sockets = new Set<net.Socket>();
  readonly #sweeper: NodeJS.Timeout;
  #closing: Promise<void> | undefined;

  /** Its other time limits follow from `limitMs`. */
  static async open(url: string, limitMs = SERVER_LIMIT_MS): Promise<Database> {
    const label = labelOf(url);
    const database = new Database((await import('pg')).default, url, label, limitMs);
    try {
      await database.#checkSessions();
      await database.#checkEncoding();
      return database;
    } catch (error) {
      await database.close();
      throw (error instanceof Error && error.cause && misconfiguration(label, error.cause)) || error;
    }
  }

  private constructor(pg: typeof import('pg').default, url: string, label: string, limitMs: number) {
    this.label = label;
    const types = new pg.TypeOverrides();
    types.setTypeParser(pg.types.builtins.INT8, Number);
    const config: ClientConfig = {
      connectionString: url,
      connectionTimeoutMillis: limitMs / 2,
      // A little longer, so that a server that is alive gives its own reason first.
      query_timeout: limitMs * 1.2,
      stream: () => this.#newSocket(),
      types,
    };
    // An 'error' that nobody hears ends the process. The pool drops such a connection, and its user's next call fails.
    const poolOf = (max: number): Pool =>
      new pg.Pool({ ...config, max, onConnect: (client) => client.query(sessionSettings(limitMs)) })
        .on('error', () => {})
        .on('connect', (client) => client.on('error', () => {}));
    this.#pool = poolOf(CONNECTIONS);
    this.#reserve = poolOf(1);
    this.#newClient = () => new pg.Client(config);
    this.#notifications = new Notifications(this.#newClient);
    this.#sweeper = setInterval(() => this.query(endFrozenClients(limitMs)).catch(() => {}), limitMs * 0.4).unref();
  }

  query<Row>(sql: string, values?: unknown[]): Promise<Row[]> {
    return this.#queryIn(this.#pool, sql, values);
  }

  /** On a connection of its own, so it waits behind no other work. */
  urgentQuery<Row>(sql: string, values?: unknown[]): Promise<Row[]> {
    return this.#queryIn(this.#reserve, sql, values);
  }

  /** After a deadlock `work` is run again, so it must have no effects but its queries. */
  transaction<Result>(work: (tx: Queries) => Promise<Result>): Promise<Result> {
    return this.#withConnection(this.#pool, async (client) => {
      let isOver = false;
      const query = async <Row>(sql: string, values?: unknown[]): Promise<Row[]> => {
        if (isOver) throw new Error('A query came after the end of its transaction.');
        return (await this.#send(client, sql, values)).rows;
      };
      await query('BEGIN');
      const result = await work({ query }).finally(() => {
        isOver = true;
      });
      const { command } = await this.#send(client, 'COMMIT');
      if (command !== 'COMMIT') throw new Error('A transaction was rolled back, since one of its statements failed.');
      return result;
    });
  }

  /** Calls `listener` at each NOTIFY, until the result is called. Some are missed around an outage, so poll too. */
  listen(channel: string, listener: (payload: string) => void): () => void {
    return this.#notifications.listen(channel, listener);
  }

  close(): Promise<void> {
    this.#closing ??= this.#close();
    return this.#closing;
  }

  async #close(): Promise<void> {
    clearInterval(this.#sweeper);
    const ended = Promise.all([this.#pool.end(), this.#reserve.end(), this.#notifications.close()]);
    // A frozen server never answers the goodbye.
    await Promise.race([ended, sleep(CLOSE_LIMIT_MS, undefined, { ref: false })]);
    for (const socket of this.#sockets) socket.destroy();
  }

  async #checkSessions(): Promise<void> {
    const areKept = await keepsSessions(this.#newClient).catch((error) => {
      throw unavailable(this.label, error);
    });
    if (!areKept) throw new StoreUnavailableError(sharedSessionsAdvice(this.label));
  }

  async #checkEncoding(): Promise<void> {
    const [row] = await this.query<{ server_encoding: string }>('SHOW server_encoding');
    if (row?.server_encoding === 'UTF8') return;
    throw new Error(
      `The database ${this.label} has the encoding ${row?.server_encoding}, but pages need UTF8. ` +
        'Create one with createdb -E UTF8 -T template0.',
    );
  }

  #newSocket(): net.Socket {
    const socket = new net.Socket();
    this.#sockets.add(socket);
    return socket.once('close', () => this.#sockets.delete(socket));
  }

  #queryIn<Row>(pool: Pool, sql: string, values?: unknown[]): Promise<Row[]> {
    return this.#withConnection(pool, async (client) => (await this.#send(client, sql, values)).rows);
  }

  async #withConnection<Result>(pool: Pool, use: (client: PoolClient) => Promise<Result>): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      const client = await this.#connect(pool);
      try {
        const result = await use(client);
        client.release();
        return result;
      } catch (error) {
        // A connection that was given up fails this at once.
        await this.#send(client, 'ROLLBACK').then(
          () => client.release(),
          () => client.release(true),
        );
        // A pooler's mode can be changed under a running member, whose sessions then lose their search path.
        if (isMissingTable(error)) await this.#checkSessions();
        if (!isConflict(error)) throw error;
        if (attempt === MAX_ATTEMPTS) throw unavailable(this.label, error);
      }
      await sleep(Math.random() * backOff(attempt, 10));
    }
  }

  async #connect(pool: Pool): Promise<PoolClient> {
    try {
      return await pool.connect();
    } catch (error) {
      throw unavailable(this.label, error);
    }
  }

  async #send(client: PoolClient, sql: string, values?: unknown[]): Promise<QueryResult> {
    try {
      const results: QueryResult | QueryResult[] = await client.query(sql, values);
      return Array.isArray(results) ? results.at(-1) : results;
    } catch (error) {
      if (!isOutage(error)) throw error;
      void client.end();
      throw unavailable(this.label, error);
    }
  }
}

export async function hasTable(queries: Queries, name: string): Promise<boolean> {
  return (await queries.query('SELECT WHERE to_regclass($1) IS NOT NULL', [name])).length > 0;
}
