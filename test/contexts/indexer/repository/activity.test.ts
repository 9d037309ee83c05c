import { expect } from 'chai';
import { Database } from '../../../../contexts/common/sqlite/database.ts';
import { SPANS } from '../../../../contexts/indexer/repository/activity.ts';
import { ACTIVITY_SCHEMA, SqliteActivity } from '../../../../contexts/indexer/sqlite/sqlite-activity.ts';
import { MINUTE_MS } from '../../../../lib/time-units.ts';

const [A, B] = ['https://a.example/', 'https://b.example/'];
const NOON = Date.UTC(2026, 0, 5, 12);

describe('the series of changes and bytes', () => {
  let database: Database;
  let activity: SqliteActivity;
  beforeEach(() => {
    database = new Database(':memory:', { migrations: [ACTIVITY_SCHEMA] });
    activity = new SqliteActivity(database);
  });
  afterEach(() => database.close());
  const bytesOf = async (range: Parameters<SqliteActivity['series']>[0]) =>
    (await activity.series(range)).map(({ bytes }) => bytes);

  it('sums by step for each site and for all, and keeps the sums of a site that is forgotten', async () => {
    activity.record(A, NOON, { bytes: 1 });
    activity.record(A, NOON + MINUTE_MS - 1, { bytes: 2 });
    activity.record(B, NOON + 2 * MINUTE_MS, { bytes: 4 });
    const hour = { span: 'hour', now: NOON + 2 * MINUTE_MS } as const;
    expect((await bytesOf({ ...hour, site: A })).slice(-4)).to.deep.equal([0, 3, 0, 0]);
    activity.forget(A);
    expect(await bytesOf({ ...hour, site: A })).to.deep.equal(Array(60).fill(0));
    expect((await bytesOf(hour)).slice(-4)).to.deep.equal([0, 3, 0, 4]);
    expect((await bytesOf({ ...hour, span: 'day' })).at(-1)).to.equal(7);
  });

  it('shows nothing of the step that had a slot before', async () => {
    activity.record(A, NOON, { bytes: 1, added: 1 });
    const now = NOON + 60 * MINUTE_MS;
    expect(await bytesOf({ span: 'hour', now })).to.deep.equal(Array(60).fill(0));
    activity.record(A, now, { bytes: 2 });
    expect((await activity.series({ span: 'hour', now })).at(-1)).to.include({ at: now, bytes: 2, added: 0 });
  });

  it('stays within its bound however long it runs', () => {
    for (let count = 0; count < 2000; count++) activity.record(A, NOON + count * 31 * MINUTE_MS, { bytes: 1 });
    const steps = Object.values(SPANS).reduce((sum, span) => sum + span.steps, 0);
    expect(database.all('SELECT 1 FROM activity WHERE site = ?', A)).to.have.length(steps);
  });
});
