import fs from 'node:fs';
import { expect } from 'chai';
import pg from 'pg';
import { claim } from '../../../../contexts/indexer/cluster/migration/migration-record.ts';
import { Database } from '../../../../contexts/indexer/cluster/postgres/database.ts';
import { PostgresFeedStore } from '../../../../contexts/indexer/cluster/postgres/postgres-feed-store.ts';
import { PostgresRepository } from '../../../../contexts/indexer/cluster/postgres/postgres-repository.ts';
import { ensureClusterTables } from '../../../../contexts/indexer/cluster/schema.ts';
import { SharedNotes } from '../../../../contexts/indexer/cluster/shared-notes.ts';
import { FORMATS, type Format, isCommon } from '../../../fixtures/formats.ts';
import { CRAWLED, fixture, pushedPages, Scene } from '../../../fixtures/scene.ts';
import { itKnowsTheShop, type ShopFacts } from '../../../fixtures/shop.ts';
import { SITE } from '../../../support/indexing.ts';
import { useOpenSearch } from '../../../support/opensearch.ts';
import { usePostgres } from '../../../support/postgres.ts';
import { eventually, scratchFolder, writeFiles } from '../../../support/scratch.ts';
import { ask, sync } from './members.ts';

// Every later version must pass these with the dump as it is. If one fails, see docs/internals/formats.md.

const SCHEMA = `
  SELECT concat_ws(' ', table_name, ordinal_position, column_name, udt_name, collation_name, is_nullable, column_default)
  FROM information_schema.columns WHERE table_schema = 'aglets'
  UNION SELECT indexdef FROM pg_indexes WHERE schemaname = 'aglets'
  UNION SELECT conname || pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'aglets'::regnamespace
  UNION SELECT pg_get_triggerdef(oid) FROM pg_trigger WHERE NOT tgisinternal
  UNION SELECT definition FROM pg_views WHERE schemaname = 'aglets'
  ORDER BY 1`;

async function withDatabase<Result>(url: string, use: (database: Database) => Promise<Result>) {
  const database = await Database.open(url);
  return use(database).finally(() => database.close());
}

/** After each part has been opened. */
async function schemaOf(database: Database) {
  await SharedNotes.open(database);
  await ensureClusterTables(database);
  await PostgresRepository.open(database);
  await PostgresFeedStore.open(database);
  return database.query(SCHEMA);
}

describe("a cluster's database", () => {
  const postgres = usePostgres();
  const openSearch = useOpenSearch();
  for (const format of FORMATS) describe(`of format ${format.number}`, () => itOpens(format, postgres, openSearch));
});

function itOpens(
  format: Format,
  postgres: ReturnType<typeof usePostgres>,
  openSearch: ReturnType<typeof useOpenSearch>,
) {
  const read = (name: string) => fs.readFileSync(fixture(`format-${format.number}-cluster/${name}`), 'utf8');
  const facts: { feedToken: string; webhookKey: string } & ShopFacts = JSON.parse(read('facts.json'));
  let url: string;
  before(async () => {
    url = await postgres.newDatabase();
    const client = new pg.Client(url);
    await client.connect();
    // Its member is long dead, whatever today's date.
    await client
      .query(`${read('database.sql')} UPDATE aglets.members SET alive_until = 'epoch'`)
      .finally(() => client.end());
  });

  it('has the schema of a new one', async () => {
    const fresh = await withDatabase(await postgres.newDatabase(), async (database) => {
      await claim(database, 'feed', 'folder');
      return schemaOf(database);
    });
    expect(await withDatabase(url, schemaOf), 'A schema has changed without an upgrade').to.eql(fresh);
  });

  // Not through a member, which would drop history that is over 30 days old.
  it("keeps a page's history", async () => {
    const revision = await withDatabase(url, async (database) =>
      (await PostgresRepository.open(database)).history.revision(`${SITE}ferry.html`),
    );
    expect(JSON.stringify(revision)).to.include('leaves at nine').and.include('leaves at ten');
  });

  describe('under a new member', () => {
    let scene: Scene;
    before(async () => {
      const keys = Object.fromEntries(['host/keys.json', 'indexer/keys.json'].map((name) => [name, read(name)]));
      scene = new Scene(scratchFolder(keys), pushedPages('ten'), format.furtherSites);
      Object.assign(scene.indexer.options, { database: url, search: openSearch.newUrl() });
      await scene.start();
      await scene.host.trust(scene.indexer);
    });
    after(() => scene?.stop());

    it('fills search with the pages that were pushed and crawled', async () => {
      await eventually(async () => expect(await scene.operator.search('puffins')).to.eql([`${CRAWLED}keeper.html`]));
      expect(await scene.operator.search('creme')).to.eql([`${SITE}cafe.html`]);
    });

    it("knows its watches, a waiting one too, and honours a feed's token", async () => {
      expect(await ask(scene.indexer, 'watchedSites')).to.eql(
        [CRAWLED, SITE, ...Object.keys(format.furtherSites), 'https://waiting.example/'].sort(),
      );
      const headers = { authorization: `Bearer ${facts.feedToken}` };
      const feed = await fetch(`http://127.0.0.1:${scene.indexer.server.port}/api/changes`, { headers });
      const entries = (await feed.json()).changes.filter(({ url }) => isCommon(format, url));
      expect(entries.map(({ change }) => change).join(' ')).to.equal('added added added modified added added');
    });

    it('goes on: only a new edit is reported, and the webhook gets it under the same key', async () => {
      writeFiles(scene.root, pushedPages('noon'));
      expect((await sync(scene.indexer, CRAWLED, SITE)).map(({ error, pages }) => error ?? pages)).to.eql([2, 3]);
      expect(await scene.operator.changes(format.feedEnd)).to.eql(['modified ferry.html']);
      const [{ seq }] = await ask(scene.indexer, 'changes', { since: format.feedEnd });
      await scene.expectSignedCall(seq, facts.webhookKey);
    });

    if (format.number >= 2) itKnowsTheShop(() => scene, facts);
  });
}
