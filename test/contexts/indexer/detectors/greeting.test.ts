import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { BackgroundTasks } from '../../../../contexts/indexer/background-tasks.ts';
import { type GreetingParts, launchAndHear } from '../../../../contexts/indexer/detectors/greeting.ts';
import type { Receipt } from '../../../../contexts/indexer/intake/intake.ts';
import type { Watch } from '../../../../contexts/indexer/repository/repository.ts';
import { VirtualClock } from '../../../../contexts/tools/testing/virtual-clock.ts';

const WAIT_S = 30;
const WATCH = { site: 'new', host: 'busy', agletId: 'newcomer' } as Watch;

/** For how many seconds the indexer waits, and whether it hears the greeting. Each other site is named as its host is. */
async function waitAmid(others: { host: string; everyS: number; pages?: number }, greetsAtS: number) {
  const clock = new VirtualClock(0);
  let hear = (_: Receipt) => {};
  const parts = {
    intake: {
      listen(listener: typeof hear) {
        hear = listener;
        return () => {};
      },
    },
    detectors: { launch: async () => {}, locate: async () => ({ state: 'active' }), onRefusal: () => () => {} },
    watchCopies: { watchOf: (site: string) => ({ host: site }) },
    tasks: new BackgroundTasks(clock, 1, () => {}),
  } as unknown as GreetingParts;
  const report = (agletId: string, site: string, pages = 0) =>
    hear({ agletId, digest: { site, changes: Array(pages) } } as Receipt);
  let isHeard: boolean | undefined;
  void launchAndHear(parts, WATCH, '', WAIT_S * 1000).then((receipt) => {
    isHeard = receipt !== undefined;
  });
  await nextTurn();
  for (let second = 1; ; second++) {
    if (second % others.everyS === 0) report('other', others.host, others.pages);
    if (second === greetsAtS) report(WATCH.agletId, WATCH.site);
    while (clock.fireNext(second * 1000));
    await nextTurn();
    if (isHeard !== undefined) return { isHeard, seconds: second };
  }
}

describe("the wait for a detector's greeting", () => {
  it('goes on while its host sends many heartbeats, or any pages', async () => {
    expect(await waitAmid({ host: 'busy', everyS: 1 }, 100)).to.eql({ isHeard: true, seconds: 100 });
    expect(await waitAmid({ host: 'busy', everyS: 20, pages: 1 }, 100)).to.eql({ isHeard: true, seconds: 100 });
  });

  it("is not prolonged by a few heartbeats, or by another host's digests", async () => {
    expect(await waitAmid({ host: 'busy', everyS: 10 }, 100)).to.eql({ isHeard: false, seconds: WAIT_S });
    expect(await waitAmid({ host: 'far', everyS: 1, pages: 1 }, 100)).to.eql({ isHeard: false, seconds: WAIT_S });
  });

  it('ends however busy the host stays', async () => {
    expect(await waitAmid({ host: 'busy', everyS: 1 }, 1000)).to.eql({ isHeard: false, seconds: 15 * WAIT_S });
  });
});
