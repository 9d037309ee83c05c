import { OpenSearchIndex } from '../../contexts/indexer/search/opensearch/open-search-index.ts';
import { searchIndexContract } from '../contexts/indexer/search/search-index-contract.ts';
import { useOpenSearch } from '../support/opensearch.ts';

describe('OpenSearchIndex', () => {
  const server = useOpenSearch();

  describe('as a search index', () => searchIndexContract(() => OpenSearchIndex.open(server.newUrl())));
});
