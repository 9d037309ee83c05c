import { expect } from 'chai';
import type { Orders, Repository } from '../../../../contexts/indexer/repository/repository.ts';
import { isStandIn, NO_OFFER, type Routing } from '../../../../contexts/indexer/repository/routing.ts';
import { givenPages } from '../../../../contexts/indexer/routes/given-pages.ts';

describe('a crawl that was stored in format 1', () => {
  const crawl = (routing: Partial<Routing>): Orders => ({
    site: 'https://example.org/',
    host: 'crawl',
    schedule: 'auto',
    rules: {},
    routing: { choice: 'offered', reach: 'public', ...routing },
  });

  it('stands in unless it was asked for, or its site offers no server', () => {
    const routings = [{ reason: 'its contract was broken' }, { reason: NO_OFFER }, { choice: 'crawl' as const }];
    expect(routings.map((routing) => isStandIn(crawl(routing)))).to.eql([true, false, false]);
  });

  it('gives up the pages that it has found by itself, however long the feed', async () => {
    const edits = Array.from({ length: 1500 }, () => 'modified old');
    const feed = ['added old', 'added back', 'added draft', 'removed back', 'added back', ...edits].map((text, seq) => {
      const [change, url] = text.split(' ');
      return { seq, change, url, at: new Date(seq < 2 ? 1000 : 3000).toISOString() };
    });
    const repository = {
      inventory: async () => ['back', 'draft', 'old'].map((url) => ({ url })),
      history: {
        recent: async ({ before = feed.length, limit = 0 }) => feed.slice(0, before).reverse().slice(0, limit),
      },
    } as unknown as Repository;
    expect(await givenPages(repository, crawl({ movedAt: 2000 }))).to.eql(['back', 'old']);
  });
});
