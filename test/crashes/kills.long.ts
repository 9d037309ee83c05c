import { expect } from 'chai';
import { releaseClosedDatabases } from '../../contexts/common/sqlite/closed-files.ts';
import { useRuns } from '../support/command.ts';
import { eventually } from '../support/scratch.ts';
import { type ServerProcess, startPair, untilSettled } from './shuttles.ts';

describe('servers that are killed in the middle of hand-overs', () => {
  const launch = useRuns();

  it('keep each aglet once, with its newest state', async () => {
    const pair = await startPair(launch);
    const [a, b] = pair;
    const ids = await Promise.all([a, a, b].map((server) => server.create([a.url, b.url])));
    const newestHops = () =>
      ids.map((id) =>
        Math.max(
          ...pair
            .flatMap((each) => each.sql<{ hop: number }>(`SELECT hop FROM aglets WHERE id = '${id}'`))
            .map(({ hop }) => hop),
        ),
      );

    /** Waits until every aglet has moved again, and kills at a moment when a transfer is unsettled. */
    async function kill(victims: readonly ServerProcess[]) {
      const before = newestHops();
      await eventually(() =>
        expect(newestHops().every((hop, index) => hop > (before[index] as number) + 1)).to.equal(true),
      );
      await eventually(() => {
        for (const { run } of pair) run.child.kill('SIGSTOP');
        try {
          expect(a.countLeaving() + b.countLeaving()).to.be.above(0);
          for (const { run } of victims) run.child.kill('SIGKILL');
        } finally {
          for (const { run } of pair) run.child.kill('SIGCONT');
        }
      });
      await Promise.all(victims.map(({ run }) => run.ended));
    }

    for (const victims of [[a], [b], pair]) {
      await kill(victims);
      await Promise.all(victims.map((server) => server.start()));
    }
    await kill(pair);
    // A kill between a commit's flush and its entry in SQLite's shared index hides it from every connection that was
    // open before, as this test's closed ones still are. The restarted server would find it, and be one hop further.
    await releaseClosedDatabases();
    const hopsAtTheEnd = newestHops();
    await Promise.all(pair.map((server) => server.start('--property', 'rest=yes')));
    await untilSettled(pair);

    const [atA, atB] = await Promise.all([a.ids(), b.ids()]);
    expect([...atA, ...atB]).to.have.members(ids);
    const replies = await Promise.all(ids.map((id) => (atA.includes(id) ? a : b).tell(id, 'report')));
    expect(replies.map(({ hops }) => hops)).to.deep.equal(hopsAtTheEnd);
    // A leg that a crash cut short is counted too, so there may be more legs than hops, but never fewer.
    for (const { legs, hops } of replies) expect(legs).to.be.at.least(hops);
  }).timeout(180_000);
});
