import { expect } from 'chai';
import { Database } from '../../../../contexts/common/sqlite/database.ts';
import { systemClock } from '../../../../contexts/common/time/clock.ts';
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
