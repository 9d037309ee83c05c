import { expect } from 'chai';
import { Reporter } from '../../../sample-aglets/change-detector/reporter.ts';

/** A reporter whose posts stay in an outbox, behind that many of its owner's other detectors. */
function startReporter(others: number) {
  const outbox = { count: others };
  const port = { post: async () => void outbox.count++, countUndelivered: async () => outbox.count };
  const context = { getPort: () => port, getSite: () => ({ pack: async (digest) => digest }) };
  const aglet = { getAgletContext: () => context, getAgletInfo: () => ({ getHopCount: () => 0 }) };
  const reporter = new Reporter(aglet as never, { site: 'https://a.test/' } as never, {} as never);
  const postUntilCongested = async () => {
    const before = outbox.count;
    while (!(await reporter.isCongested('reading')))
      await reporter.post({ status: 'looking', changes: [{ change: 'removed', url: 'https://a.test/' }] });
    return outbox.count - before;
  };
  return { outbox, port, reporter, postUntilCongested };
}

describe("a change detector's reporter", () => {
  it("leaves off for a few digests of its own, and only for many of its owner's other detectors", async () => {
    const counts = await Promise.all([0, 30, 63, 64].map((others) => startReporter(others).postUntilCongested()));
    expect(counts).to.deep.equal([4, 4, 1, 0]);
  });

  it("does not take its host's slow answer for lag", async () => {
    const { port, reporter } = startReporter(0);
    reporter.lag.currentAt = Date.now() + 60_000;
    const ages: unknown[] = [];
    port.post = async (digest?) => void ages.push(digest.ageMs);
    port.countUndelivered = async () => {
      // As if two minutes had passed.
      reporter.lag.currentAt = Date.now() - 60_000;
      return 0;
    };
    await reporter.beat();
    expect(ages).to.deep.equal([0]);
  });

  it('keeps its heartbeat meanwhile, and goes on as the outbox empties', async () => {
    const { outbox, reporter, postUntilCongested } = startReporter(0);
    await postUntilCongested();
    expect(await reporter.isCongested('heartbeats')).to.equal(false);
    outbox.count = 1;
    expect(await postUntilCongested()).to.equal(3);
  });
});
