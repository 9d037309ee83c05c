import { expect } from 'chai';
import pg from 'pg';
import { deferred } from '../../../../../contexts/common/time/deferred.ts';
import { Database, type Queries } from '../../../../../contexts/indexer/cluster/postgres/database.ts';
import { ensureTables } from '../../../../../contexts/indexer/cluster/postgres/formats.ts';
import { StoreUnavailableError } from '../../../../../contexts/indexer/repository/unavailable.ts';
import { startPostgres, usePostgres } from '../../../../support/postgres.ts';
import { eventually, rejectionOf } from '../../../../support/scratch.ts';

const SHORT_LIMIT_MS = 4000;
const TABLE = 'CREATE TABLE counts (id int PRIMARY KEY, n int8); INSERT INTO counts VALUES (1, 0), (2, 0)';
const raise = (queries: Queries, id: number) => queries.query('UPDATE counts SET n = n + 1 WHERE id = $1', [id]);

describe('a PostgreSQL database', () => {
  const postgres = usePostgres();
  let url: string;
  let database: Database;

  const counts = async () =>
    (await database.query<{ n: number }>('SELECT n FROM counts ORDER BY id')).map(({ n }) => n);
  const refusalOf = async (given: string) => (await rejectionOf(Database.open(given))).message;

  beforeEach(async () => {
    url = await postgres.newDatabase();
    database = await Database.open(url);
    await Promise.all([1, 2, 3].map(() => ensureTables(database, 'counting', [TABLE])));
  });
  afterEach(() => database.close());

  it('makes tables once, in its own schema, and refuses those of a newer version', async () => {
    expect(await database.query('SELECT count(*) FROM aglets.counts')).to.eql([{ count: 2 }]);
    expect((await rejectionOf(ensureTables(database, 'counting', []))).message).to.contain('a newer version');
  });

  it('keeps nothing of a transaction that fails, even if the failure is swallowed', async () => {
    const failing = (then: (tx: Queries) => Promise<unknown>) =>
      rejectionOf(database.transaction((tx) => raise(tx, 1).then(() => then(tx))));
    expect((await failing(() => Promise.reject(new Error('mine')))).message).to.equal('mine');
    expect(await failing((tx) => tx.query('SELECT 1 / 0'))).not.to.be.instanceOf(StoreUnavailableError);
    expect((await failing((tx) => tx.query('SELECT 1 / 0').catch(() => {}))).message).to.contain('rolled back');
    expect(await counts()).to.eql([0, 0]);
  });

  it('runs the loser of a deadlock again', async () => {
    const locked = [deferred<void>(), deferred<void>()];
    const crossing = (own: number) =>
      database.transaction(async (tx) => {
        await tx.query('SET LOCAL deadlock_timeout = 20');
        await raise(tx, 1 + own);
        locked[own].resolve();
        await locked[1 - own].promise;
        await raise(tx, 2 - own);
      });
    await Promise.all([crossing(0), crossing(1)]);
    expect(await counts()).to.eql([2, 2]);
  });

  it('is unavailable while the server is down, and then works and listens again', async () => {
    const heard = new Set<string>();
    database.listen('News "x"', (payload) => heard.add(payload));
    const hears = (text: string) =>
      eventually(async () => {
        await database.query('SELECT pg_notify($1, $2)', ['News "x"', text]);
        expect([...heard]).to.include(text);
      });
    await hears('before');
    const cutShort = database.transaction((tx) => postgres.stop().then(() => raise(tx, 1)));
    for (const call of [() => cutShort, counts, () => Database.open(url)]) {
      const error = await rejectionOf(call());
      expect(error).to.be.instanceOf(StoreUnavailableError);
      expect(error.message).to.contain(url);
    }
    await postgres.start();
    await hears('after');
  });

  // One test, so that the limits run out side by side.
  it('gives up on a frozen server, and takes their locks from frozen clients', async () => {
    const other = await startPostgres();
    const frozen = await Database.open(await other.newDatabase(), SHORT_LIMIT_MS);
    await database.close();
    database = await Database.open(url, SHORT_LIMIT_MS);
    const reader = new pg.Client({ connectionString: url, application_name: 'aglets' }).on('error', () => {});
    const thawed = deferred<void>();
    const idle = rejectionOf(database.transaction((tx) => raise(tx, 1).then(() => thawed.promise)));
    try {
      await reader.connect();
      await reader.query('BEGIN; UPDATE aglets.counts SET n = 9 WHERE id = 2');
      reader.connection.stream.pause();
      reader.query(`SELECT repeat('x', 1000) FROM generate_series(1, 50000)`).catch(() => {});
      other.freeze();
      // The first has a connection already, and the second must make one.
      for (const error of await Promise.all([1, 2].map(() => rejectionOf(frozen.query('SELECT')))))
        expect(error).to.be.instanceOf(StoreUnavailableError);
      for (const id of [1, 2]) await eventually(() => raise(database, id));
      thawed.resolve();
      expect(await idle).to.be.instanceOf(StoreUnavailableError);
      expect(await counts()).to.eql([1, 1]);
    } finally {
      reader.connection.stream.destroy();
      await frozen.close();
      await other.close();
    }
  });

  it('says what is wrong with a URL, a database or a password, and never shows the password', async () => {
    await database.query(`CREATE ROLE guest LOGIN PASSWORD 'right'`);
    const as = (login: string) => url.replace('aglets@', `${login}@`);
    const latin = await postgres.newDatabase(`ENCODING 'LATIN1' TEMPLATE template0`);
    for (const [given, words] of [
      ['', 'must be a URL'],
      [as('guest:s3cret').replace('postgres:', 'mysql:'), 'must be a URL'],
      [as('guest:s3cret/x'), 'percent-encoded'],
      [as('guest:12/s3cret'), '%2F'],
      [as('guest:s3cret'), 'refused the user or the password'],
      [`${as('guest')}?password=s3cret`, 'refused the user or the password'],
      [as('guest'), 'PGPASSWORD'],
      [`${as('aglets:s3cret')}_missing`, 'does not exist'],
      [`${url}?sslmode=verify-full`, 'does not support SSL'],
      [`${url}?sslrootcert=/nonexistent.pem`, 'cannot be used: ENOENT'],
      [latin, 'LATIN1, but pages need UTF8'],
    ]) {
      expect(await refusalOf(given), given)
        .to.contain(words)
        .and.not.contain('s3cret');
    }

    process.env.PGPASSWORD = 'right';
    const guest = await Database.open(as('guest')).finally(() => delete process.env.PGPASSWORD);
    const refusal = await rejectionOf(ensureTables(guest, 'counting', [TABLE])).finally(() => guest.close());
    expect(refusal.message).to.contain('GRANT');
  });
});
