import { MIGRATIONS as SEARCH } from '../../indexer/search/sqlite/index-writer.ts';
import { MIGRATIONS as INDEX } from '../../indexer/sqlite/repository-schema.ts';
import { MIGRATIONS as FEEDS } from '../../indexer/sqlite/sqlite-feed-store.ts';
import { MIGRATIONS as CANDIDATES } from '../../indexer/steering/discovery/schema.ts';
import { MIGRATIONS as AGLETS } from '../../runtime/store/schema.ts';
import { MIGRATIONS as CRAWL } from '../../sites/crawler/store/schema.ts';
import { migrations as SITES } from '../../sites/records/schema.ts';

/** Every database that a data folder can hold, with its formats. */
export const DATABASES: Readonly<Record<string, readonly string[]>> = {
  'aglets.db': AGLETS,
  'sites.db': SITES,
  'crawl.db': CRAWL,
  'index.db': INDEX,
  'search.db': SEARCH,
  'feeds.db': FEEDS,
  'candidates.db': CANDIDATES,
};
