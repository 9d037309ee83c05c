import { expect } from 'chai';
import { Intake } from '../../../../contexts/indexer/intake/intake.ts';
import { StoreUnavailableError } from '../../../../contexts/indexer/repository/unavailable.ts';
import { encodeDigest } from '../../../../contexts/sites/digests/codec.ts';
import { versionOf } from '../../../../contexts/sites/digests/version.ts';
import { serialize } from '../../../../lib/serialization.ts';
import { eventually } from '../../../support/scratch.ts';
import { SITE } from '../repository/fixtures.ts';

describe('the intake', () => {
  it('keeps a digest in its queue while the page that it builds on cannot be looked up', async () => {
    const text = Array.from({ length: 500 }, (_, number) => `word${number}`).join(' ');
    const [before, after] = [text, `${text} more`].map((text) => ({ title: '', description: '', text, links: [] }));
    const [base, version] = [versionOf(before), versionOf(after)];
    const digest = {
      ...{ site: SITE, epoch: 1, seq: 2, status: 'done', request: 0, failures: [] },
      changes: [{ change: 'modified', url: SITE, version, base }],
      progress: { checked: 1, remaining: 0 },
    };
    const body = await encodeDigest({ digest, contents: new Map([[version, after]]) } as never, {
      contents: new Map([[base, before]]),
      twins: new Map(),
    });
    const queued = [{ sender: 'detector', type: 'bytes', body }];
    const digests = {
      batchMs: 0,
      async open() {},
      take: async (use) => queued.length > 0 && use(queued[0]).then(() => Boolean(queued.shift())),
    };
    let isDown = true;
    const applied: string[] = [];
    const repository = {
      content: async () => (isDown ? Promise.reject(new StoreUnavailableError('It is down.')) : before),
      apply: async ({ contents }) => void applied.push(contents.get(version).text),
    };
    let retry = () => {};
    const clock = {
      now: () => 0,
      after(_ms: number, work: () => void) {
        retry = work;
        return () => {};
      },
    };
    const intake = new Intake({ digests, repository, async catchUpSearch() {} } as never, () => {}, clock as never);

    await intake.start();
    await eventually(() => expect(intake.problem).to.equal('It is down.'));
    expect([queued.length, applied.length]).to.eql([1, 0]);
    isDown = false;
    retry();
    await eventually(() => expect(queued).to.eql([]));
    expect(applied).to.eql([after.text]);
    await intake.close();
  });

  /** Three digests wait, and each catching up of search ends when the test says so. */
  function withSlowSearch() {
    const queued = [1, 2, 3].map((seq) => {
      const digest = { site: SITE, epoch: 1, seq, status: 'alive', request: 0, changes: [], failures: [] };
      const body = Buffer.from(serialize({ ...digest, progress: { checked: 0, remaining: 0 } }));
      return { sender: 'detector', type: 'value', body };
    });
    const digests = {
      batchMs: 0,
      async open() {},
      take: async (use) => queued.length > 0 && use(queued[0]).then(() => Boolean(queued.shift())),
    };
    const [stored, told, searches]: [number[], number[], (() => void)[]] = [[], [], []];
    const repository = { apply: async ({ digest }) => void stored.push(digest.seq) };
    const catchUpSearch = () => new Promise<void>((resolve) => searches.push(resolve));
    const intake = new Intake({ digests, repository, catchUpSearch } as never, () => {});
    intake.listen(({ digest }) => told.push(digest.seq));
    return { intake, stored, told, searches };
  }

  it('tells of all that it has stored before it lets the repository be changed', async () => {
    const { intake, stored, told, searches } = withSlowSearch();
    await intake.start();
    await eventually(() => expect(stored).to.eql([1, 2]));
    let seen: number[][] | undefined;
    const changing = intake.change(async () => (seen = [[...stored], [...told]]));
    await eventually(() => {
      searches.shift()?.();
      expect(told).to.eql([1, 2, 3]);
    });
    await changing;
    await intake.close();
    expect(seen).to.eql([stored.slice(0, 2), stored.slice(0, 2)]);
  });

  it('stores one digest ahead of search, and tells of each only when search has it', async () => {
    const { intake, stored, told, searches } = withSlowSearch();
    await intake.start();
    for (const count of [1, 2, 3]) {
      const expected = [count, [1, 2, 3].slice(0, count + 1), [1, 2, 3].slice(0, count - 1)];
      await eventually(() => expect([searches.length, stored, told]).to.eql(expected));
      searches[count - 1]();
    }
    await eventually(() => expect(told).to.eql([1, 2, 3]));
    await intake.close();
  });
});
