import { expect } from 'chai';
import { systemClock } from '../../../../../contexts/common/time/clock.ts';
import { Routine } from '../../../../../contexts/common/time/routine.ts';
import { Database } from '../../../../../contexts/indexer/cluster/postgres/database.ts';
import { ensureTables } from '../../../../../contexts/indexer/cluster/postgres/formats.ts';
import { ensureClusterTables, MIGRATIONS } from '../../../../../contexts/indexer/cluster/schema.ts';
import { usePostgres } from '../../../../support/postgres.ts';
import { rejectionOf } from '../../../../support/scratch.ts';

const STEPS = ['CREATE TABLE counts (n int); INSERT INTO counts VALUES (1)', 'UPDATE counts SET n = n + 1'];
/** As a member of format 1 does it. */
const RENEW = `
  INSERT INTO members VALUES ('old', 'atp://old.example:4434', '', '', '{}', '', now() + $1 * interval '1 ms')
  ON CONFLICT (id) DO UPDATE SET alive_until = excluded.alive_until`;

describe("the upgrade of a cluster's tables", () => {
  const postgres = usePostgres();
  let database: Database;

  const state = () => database.query("SELECT n, format FROM counts, formats WHERE part = 'counting'");

  beforeEach(async () => {
    database = await Database.open(await postgres.newDatabase());
    await ensureTables(database, 'counting', STEPS.slice(0, 1));
    await ensureTables(database, 'cluster', MIGRATIONS.slice(0, 1));
  });
  afterEach(() => database.close());

  it('is made once by members that start together', async () => {
    await Promise.all([1, 2, 3].map(() => ensureTables(database, 'counting', STEPS)));
    expect(await state()).to.eql([{ n: 2, format: 2 }]);
  });

  it('leaves all as it was if a step fails', async () => {
    await rejectionOf(ensureTables(database, 'counting', [...STEPS, 'SELECT 1 / 0']));
    expect(await state()).to.eql([{ n: 1, format: 1 }]);
  });

  it('is refused while an older member runs', async () => {
    const renewals = Routine.every(systemClock, 100, async () => void (await database.query(RENEW, [10_000])));
    await renewals.runSoon();
    const refusal = await rejectionOf(ensureTables(database, 'counting', STEPS)).finally(() => renewals.stop());
    expect(refusal.message).to.contain('atp://old.example:4434. Stop them all');
    expect(await state()).to.eql([{ n: 1, format: 1 }]);
  });

  it('waits for the place of a stopped member to run out, and keeps that version out from then on', async () => {
    await database.query(RENEW, [600]);
    await ensureClusterTables(database);
    expect(await database.query('SELECT FROM members WHERE alive_until > now()')).to.eql([]);
    expect((await rejectionOf(database.query(RENEW, [600]))).message).to.contain('upgrade this member');
  });
});
