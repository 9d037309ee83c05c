import { expect } from 'chai';
import { Database } from '../../../../contexts/common/sqlite/database.ts';
import { systemClock } from '../../../../contexts/common/time/clock.ts';
import type { RecentRange } from '../../../../contexts/indexer/repository/history.ts';
import { MIGRATIONS } from '../../../../contexts/indexer/sqlite/repository-schema.ts';
import { SqliteRepository } from '../../../../contexts/indexer/sqlite/sqlite-repository.ts';
import { FakeDetector, SITE, useScratch } from '../repository/fixtures.ts';
import { repositoryContract } from '../repository/repository-contract.ts';

describe('SqliteRepository', () => {
  const { file, closing } = useScratch();

  async function storedUndos() {
    const database = new Database(file('index.db'), { migrations: MIGRATIONS });
    const row = database.get('SELECT count(*) AS count, total(length(edits)) AS bytes FROM undos');
    database.close();
    return row as { count: number; bytes: number };
  }

  repositoryContract(async () => closing(new SqliteRepository(file('index.db'))), storedUndos);

  it('finds the newest entries of a busy site and of a quiet one, however far back they lie', async () => {
    const { history } = closing(new SqliteRepository(file('index.db')));
    const database = new Database(file('index.db'), { migrations: MIGRATIONS });
    const rows = `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 120000)
      SELECT iif(n % 40000 = 1, 'https://quiet.example/', 'https://busy.example/') || n,
        iif(n % 10000 = 0, 'removed', 'added'), '', '' FROM numbers`;
    await database.commit(() => database.all(`INSERT INTO changes (url, change, site, at) ${rows}`));
    database.close();
    const newest = async (range: Partial<RecentRange>) =>
      (await history.recent({ limit: 3, ...range })).map(({ seq }) => seq);
    const site = 'https://busy.example/';
    expect(await newest({ site })).to.eql([120_000, 119_999, 119_998]);
    expect(await newest({ site, before: 4 })).to.eql([3, 2]);
    expect(await newest({ site: 'https://quiet.example/', before: 80_001 })).to.eql([40_001, 1]);
    expect(await newest({ site, change: 'removed', before: 120_000, limit: 20 })).to.eql(
      Array.from({ length: 11 }, (_, index) => 110_000 - index * 10_000),
    );
  });

  it('takes its times from the clock that it is given', async () => {
    const now = Date.UTC(2001, 0, 1);
    const repository = closing(new SqliteRepository(':memory:', { ...systemClock, now: () => now }));
    await FakeDetector.start(repository, { a: 'one' });
    await repository.unwatch(SITE, { keepPages: false });
    expect((await repository.history.ofPage(`${SITE}a`))[0].at).to.equal('2001-01-01T00:00:00.000Z');
    expect((await repository.activity.series({ span: 'hour', now })).at(-1)).to.include({ removed: 1 });
    expect(await repository.nextRequest(SITE)).to.equal(now);
  });
});
