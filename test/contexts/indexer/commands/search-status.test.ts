import { expect } from 'chai';
import { withSearchStatus } from '../../../../contexts/indexer/commands/search-status.ts';

describe('the status of a site with pages that search has only in part', () => {
  it('is not that of a sound site, and keeps a trouble of its own', async () => {
    const sites = { 'https://a.example/': 'quiet', 'https://b.example/': 'silent', 'https://c.example/': 'quiet' };
    const statuses = Object.entries(sites).map(([site, state]) => ({ site, state }));
    const flaws = statuses.slice(0, 2).map(({ site }) => ({ url: `${site}huge.html`, reason: 'it is too large' }));
    const status = withSearchStatus(
      (async () => statuses) as never,
      { whyPrivate() {} } as never,
      { condition: async () => ({ flaws }) } as never,
    );
    expect((await status({})).map(({ state }) => state)).to.eql(['incomplete', 'silent', 'quiet']);
  });
});
