import { Database } from '../../../../../contexts/indexer/cluster/postgres/database.ts';
import { PostgresFeedStore } from '../../../../../contexts/indexer/cluster/postgres/postgres-feed-store.ts';
import { usePostgres } from '../../../../support/postgres.ts';
import { feedStoreContract } from '../../feeds/feed-store-contract.ts';

describe('PostgresFeedStore', () => {
  const postgres = usePostgres();
  let database: Database;
  feedStoreContract(async () => {
    database = await Database.open(await postgres.newDatabase());
    return PostgresFeedStore.open(database);
  });
  afterEach(() => database.close());
});
