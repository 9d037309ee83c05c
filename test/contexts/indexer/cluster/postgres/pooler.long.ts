import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { expect } from 'chai';
import pg from 'pg';
import { Database } from '../../../../../contexts/indexer/cluster/postgres/database.ts';
import { ensureTables } from '../../../../../contexts/indexer/cluster/postgres/formats.ts';
import { StoreUnavailableError } from '../../../../../contexts/indexer/repository/unavailable.ts';
import { freePort } from '../../../../support/free-port.ts';
import { needs } from '../../../../support/needs.ts';
import { usePostgres } from '../../../../support/postgres.ts';
import { eventually, rejectionOf, scratchFolder } from '../../../../support/scratch.ts';

const PGBOUNCER = '/usr/sbin/pgbouncer';
const ADVICE = /behind a pooler in transaction or statement mode.*pool_mode = session/;

describe('a database behind PgBouncer', () => {
  needs(fs.existsSync(PGBOUNCER), 'PgBouncer (apt-get install pgbouncer)');
  const postgres = usePostgres();
  let bouncer: ChildProcess | undefined;
  let url: URL;
  beforeEach(async () => {
    url = new URL(await postgres.newDatabase());
    url.port = String(await freePort());
  });
  afterEach(stop);

  async function stop(): Promise<void> {
    if (bouncer?.kill('SIGKILL')) await once(bouncer, 'exit');
  }

  async function ask(sql: string): Promise<unknown[]> {
    const client = new pg.Client(url.href);
    await client.connect();
    return (await client.query(sql).finally(() => client.end())).rows;
  }

  async function start(...settings: string[]): Promise<void> {
    const lines = [
      ...['[databases]', `* = host=127.0.0.1 port=${postgres.port} user=aglets`, '[pgbouncer]'],
      ...['listen_addr = 127.0.0.1', `listen_port = ${url.port}`, 'unix_socket_dir =', 'auth_type = any'],
      ...settings,
    ];
    const folder = scratchFolder({ 'pgbouncer.ini': lines.join('\n') });
    const user = process.getuid?.() === 0 ? ['-u', 'nobody'] : [];
    bouncer = spawn(PGBOUNCER, [...user, path.join(folder, 'pgbouncer.ini')], { stdio: 'ignore' });
    await eventually(() => ask('SELECT'));
  }

  for (const mode of ['transaction', 'statement'])
    for (const sessions of [1, 2, 3])
      for (const rotates of [0, 1])
        it(`is refused untouched in ${mode} mode, with ${sessions} sessions${rotates ? ' in turn' : ''}`, async () => {
          await start(`pool_mode = ${mode}`, `default_pool_size = ${sessions}`, `server_round_robin = ${rotates}`);
          await Promise.all(Array.from({ length: sessions }, () => ask('SELECT pg_sleep(0.05)')));
          expect(await rejectionOf(Database.open(url.href))).to.match(ADVICE);
          expect(await ask('SHOW search_path')).to.deep.equal([{ search_path: '"$user", public' }]);
        });

  it('works in session mode, and names the cause if the mode is changed later', async () => {
    await start('pool_mode = session');
    const database = await Database.open(url.href);
    try {
      await ensureTables(database, 'counting', ['CREATE TABLE counts (n int); INSERT INTO counts VALUES (7)']);
      expect(await database.query('SELECT n FROM counts')).to.deep.equal([{ n: 7 }]);
      // The default path finds the schema only because this user has its name.
      await ask(`ALTER DATABASE ${url.pathname.slice(1)} SET search_path = public`);
      await stop();
      await start('pool_mode = transaction', 'server_reset_query_always = 1');
      expect(await rejectionOf(database.query('SELECT n FROM counts')))
        .to.be.instanceOf(StoreUnavailableError)
        .and.match(ADVICE);
    } finally {
      await database.close();
    }
  });
});
