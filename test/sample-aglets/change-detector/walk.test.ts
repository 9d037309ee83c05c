import { expect } from 'chai';
import { BATCH } from '../../../sample-aglets/change-detector/batch.ts';
import { Walk } from '../../../sample-aglets/change-detector/walk.ts';

/** A walk over three full stretches of new pages. `asked` has the cursors that its site was given. */
function startWalk({ isCrawl = false, failsAt = -1 } = {}) {
  const asked: string[] = [];
  const site = {
    async changedSince(cursor: string) {
      asked.push(cursor);
      const at = Number(cursor);
      if (at === failsAt) throw new Error('The root is missing.');
      const urls = Array.from({ length: at < 3 ? BATCH.pages : 0 }, (_, index) => `${at}/${index}`);
      return { urls, cursor: `${Math.min(at + 1, 3)}`, remaining: 0 };
    },
    read: async (urls: string[]) => urls.map((url) => ({ url, status: 'page' })),
  };
  const record = { compare: async (readings: unknown[]) => readings, addFlaws: async () => {} };
  const reporter = { progress: { checked: 0 } };
  return { asked, walk: new Walk({ site, record, reporter, orders: { isCrawl, rules: {} } } as never) };
}

describe("a change detector's walk", () => {
  it('reads one stretch ahead, and none twice', async () => {
    const { walk, asked } = startWalk();
    let batch = await walk.nextBatch({ cursor: '0' });
    expect(asked).to.deep.equal(['0', '1']);
    for (let step = 0; step < 3; step++) batch = await walk.nextBatch(batch);
    expect(batch).to.deep.include({ outcome: 'finished', findings: [] });
    expect(asked).to.deep.equal(['0', '1', '2', '3']);
  });

  it('skips nothing when a step is done again from the same cursor', async () => {
    const { walk } = startWalk();
    const first = await walk.nextBatch({ cursor: '0' });
    expect(await walk.nextBatch({ cursor: '0' })).to.deep.equal(first);
  });

  it('leaves a failure of reading ahead to the step that needs it', async () => {
    const { walk } = startWalk({ failsAt: 1 });
    const batch = await walk.nextBatch({ cursor: '0' });
    expect(batch.findings).to.have.length(BATCH.pages);
    expect(await walk.nextBatch(batch).catch(String)).to.include('The root is missing.');
  });

  it('does not read ahead in a crawl', async () => {
    const { walk, asked } = startWalk({ isCrawl: true });
    await walk.nextBatch({ cursor: '0' });
    expect(asked).to.deep.equal(['0']);
  });
});
