import { expect } from 'chai';
import { deferred } from '../../../../../contexts/common/time/deferred.ts';
import { Database, type Queries } from '../../../../../contexts/indexer/cluster/postgres/database.ts';
import { PostgresRepository } from '../../../../../contexts/indexer/cluster/postgres/postgres-repository.ts';
import { SqliteRepository } from '../../../../../contexts/indexer/sqlite/sqlite-repository.ts';
import { usePostgres } from '../../../../support/postgres.ts';
import { eventually } from '../../../../support/scratch.ts';
import { FakeDetector, pageNames, pagesNamed, SITE, useScratch } from '../../repository/fixtures.ts';
import { compareAtRandom } from '../../repository/model.ts';
import { repositoryContract } from '../../repository/repository-contract.ts';

const OTHER = 'https://b.example/';

describe('PostgresRepository', () => {
  const postgres = usePostgres();
  const { closing } = useScratch();
  let url: string;
  let database: Database;
  before(async () => {
    // A locale in which text does not sort by its bytes.
    url = await postgres.newDatabase("TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'");
  });
  beforeEach(async () => {
    database = closing(await Database.open(url));
    await database.query('DROP SCHEMA IF EXISTS aglets CASCADE');
  });

  const open = async (on = database) => closing(await PostgresRepository.open(on));

  /** The repository of another process, whose transactions call `step` before each statement and before the commit. */
  async function openStepping(step: (sql: string) => unknown) {
    const other = closing(await Database.open(url));
    const transaction = other.transaction.bind(other);
    const repository = await open(other);
    other.transaction = (work) =>
      transaction(async (tx) => {
        const query: Queries['query'] = async (sql, values) => {
          await step(sql);
          return tx.query(sql, values);
        };
        const result = await work({ query });
        await step('COMMIT');
        return result;
      });
    return repository;
  }

  /** Starts a digest that adds page `a` to SITE, and halts it before the statement that matches. */
  async function haltedAt(statement: RegExp) {
    const { watch, seq } = await FakeDetector.start(await open(), {});
    const [halted, resumed] = [deferred<void>(), deferred<void>()];
    const repository = await openStepping((sql) => {
      if (!statement.test(sql)) return;
      halted.resolve();
      return resumed.promise;
    });
    const outcome = Object.assign(new FakeDetector(repository, watch), { seq }).send('done', { pages: { a: 'one' } });
    await halted.promise;
    return () => {
      resumed.resolve();
      return outcome;
    };
  }

  repositoryContract(open, async () => {
    const sql = 'SELECT count(*), coalesce(sum(length(edits)), 0) AS bytes FROM undos';
    return (await database.query<{ count: number; bytes: number }>(sql))[0];
  });

  for (const seed of [1, 2, 3]) {
    it(`answers as SQLite does after random digests, with seed ${seed}`, async () => {
      await compareAtRandom(closing(new SqliteRepository(':memory:')), await open(), seed, 120);
    });
  }

  describe('with several writers', () => {
    it('shows no entry while an earlier one may still be committed', async () => {
      const repository = await open();
      const other = await FakeDetector.start(repository, {}, OTHER);
      const finish = await haltedAt(/COMMIT/);
      let isOvertaken = false;
      const later = other.send('done', { pages: { b: 'two' } }).then(() => {
        isOvertaken = true;
      });
      await eventually(async () => {
        const waiting = await database.query('SELECT FROM pg_locks WHERE NOT granted');
        expect(isOvertaken || waiting.length > 0).to.equal(true);
      });

      const read = await repository.changes({ since: 0, limit: 9 });
      const { seq: since } = await repository.feedHead();
      await Promise.all([finish(), later]);
      read.push(...(await repository.changes({ since, limit: 9 })));
      expect(read.map(({ url }) => url)).to.deep.equal([`${SITE}a`, `${OTHER}b`]);
    });

    it('lets another origin commit while one is writing its pages', async () => {
      const repository = await open();
      const finish = await haltedAt(/INSERT INTO contents/);
      await FakeDetector.start(repository, { b: 'two' }, OTHER);
      await finish();
      const entries = await repository.changes({ since: 0, limit: 9 });
      expect(entries.map(({ url }) => url)).to.deep.equal([`${OTHER}b`, `${SITE}a`]);
    });

    it('applies each digest once when all offer it, and a reader gets every entry', async () => {
      const [reader, ...writers] = [await open(), await openStepping(() => {}), await openStepping(() => {})];
      const sites = [SITE, `${SITE}docs/`, OTHER, 'https://c.example/'];
      let isWriting = true;
      const writing = Promise.all(
        sites.map(async (site) => {
          const { watch, seq } = await FakeDetector.start(reader, {}, site);
          const twins = writers.map((writer) => Object.assign(new FakeDetector(writer, watch), { seq }));
          for (const name of pageNames(15)) {
            const outcomes = await Promise.all(twins.map((twin) => twin.send('done', { pages: { [name]: name } })));
            const verdicts = outcomes.map((outcome) => (outcome.applied ? 'applied' : outcome.reason));
            expect(verdicts).to.have.members(['applied', 'duplicate']);
          }
        }),
      ).finally(() => {
        isWriting = false;
      });
      const read: number[] = [];
      const readOn = async () => {
        const updates = await reader.updates({ since: read.at(-1) ?? 0, limit: 100, characters: 1e6 });
        read.push(...updates.map(({ seq }) => seq));
      };
      await Promise.all([
        writing,
        (async () => {
          while (isWriting) await readOn();
        })(),
      ]);
      await readOn();
      expect(read).to.deep.equal(Array.from({ length: 60 }, (_, index) => index + 1));
    });

    it('leaves nothing of a digest whose writer fails before the commit', async () => {
      const repository = await open();
      const detector = await FakeDetector.start(repository, {});
      const dying = await openStepping((sql) => sql === 'COMMIT' && Promise.reject(new Error('It died.')));
      const twin = Object.assign(new FakeDetector(dying, detector.watch), { seq: detector.seq });
      expect(await twin.send('done', { pages: { a: 'one' } }).catch(String)).to.include('It died.');
      expect(await repository.site(SITE)).to.include({ seq: 2, pages: 0 });
      expect(await detector.send('done', { pages: { a: 'one' } })).to.include({ added: 1 });
      expect(await repository.feedHead()).to.include({ seq: 1 });
    });
  });

  it('needs as many statements for 200 pages as for one', async () => {
    let statements = 0;
    const detector = await FakeDetector.start(await openStepping(() => statements++), {});
    const cost = async (names: string[], text: string) => {
      statements = 0;
      await detector.send('done', { pages: pagesNamed(names, text) });
      return statements;
    };
    expect(await cost(pageNames(200), 'new')).to.equal(await cost(['a'], 'new'));
    expect(await cost(pageNames(200), 'edited')).to.equal(await cost(['a'], 'edited'));
  });
});
