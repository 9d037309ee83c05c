import { expect } from 'chai';
import { Database } from '../../../../contexts/common/sqlite/database.ts';
import { type Activity, type Amounts, NOTHING, SPANS } from '../../../../contexts/indexer/repository/activity.ts';
import {
  forgetActivity,
  recordActivity,
  seriesOf,
} from '../../../../contexts/indexer/repository/sql/activity-rings.ts';
import type { SqlRunner } from '../../../../contexts/indexer/repository/sql/statements.ts';
import { MIGRATIONS } from '../../../../contexts/indexer/sqlite/repository-schema.ts';
import { sqliteRunner } from '../../../../contexts/indexer/sqlite/sqlite-runner.ts';
import { MINUTE_MS } from '../../../../lib/time-units.ts';

const [A, B] = ['https://a.example/', 'https://b.example/'];
const NOON = Date.UTC(2026, 0, 5, 12);

describe('the series of changes and bytes', () => {
  let database: Database;
  let runner: SqlRunner;
  beforeEach(() => {
    database = new Database(':memory:', { migrations: MIGRATIONS });
    runner = sqliteRunner(database);
  });
  afterEach(() => database.close());
  const record = (site: string, at: number, amounts: Partial<Amounts>) =>
    runner.write(recordActivity(site, at, { ...NOTHING, ...amounts }));
  const series: Activity['series'] = (range) => runner.read(seriesOf(range));
  const bytesOf = async (range: Parameters<Activity['series']>[0]) => (await series(range)).map(({ bytes }) => bytes);

  it('sums by step for each site and for all, and keeps the sums of a site that is forgotten', async () => {
    await record(A, NOON, { bytes: 1 });
    await record(A, NOON + MINUTE_MS - 1, { bytes: 2 });
    await record(B, NOON + 2 * MINUTE_MS, { bytes: 4 });
    const hour = { span: 'hour', now: NOON + 2 * MINUTE_MS } as const;
    expect((await bytesOf({ ...hour, site: A })).slice(-4)).to.deep.equal([0, 3, 0, 0]);
    await runner.write(forgetActivity(A));
    expect(await bytesOf({ ...hour, site: A })).to.deep.equal(Array(60).fill(0));
    expect((await bytesOf(hour)).slice(-4)).to.deep.equal([0, 3, 0, 4]);
    expect((await bytesOf({ ...hour, span: 'day' })).at(-1)).to.equal(7);
  });

  it('shows nothing of the step that had a slot before', async () => {
    await record(A, NOON, { bytes: 1, added: 1 });
    const now = NOON + 60 * MINUTE_MS;
    expect(await bytesOf({ span: 'hour', now })).to.deep.equal(Array(60).fill(0));
    await record(A, now, { bytes: 2 });
    expect((await series({ span: 'hour', now })).at(-1)).to.include({ at: now, bytes: 2, added: 0 });
  });

  it('stays within its bound however long it runs', async () => {
    for (let count = 0; count < 2000; count++) await record(A, NOON + count * 31 * MINUTE_MS, { bytes: 1 });
    const steps = Object.values(SPANS).reduce((sum, span) => sum + span.steps, 0);
    expect(database.all('SELECT 1 FROM activity WHERE site = ?', A)).to.have.length(steps);
  });
});
