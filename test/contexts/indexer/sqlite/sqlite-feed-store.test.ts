import { SqliteFeedStore } from '../../../../contexts/indexer/sqlite/sqlite-feed-store.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { feedStoreContract } from '../feeds/feed-store-contract.ts';

describe('SqliteFeedStore', () => {
  feedStoreContract(async () => new SqliteFeedStore(`${scratchFolder()}/feeds.db`));
});
