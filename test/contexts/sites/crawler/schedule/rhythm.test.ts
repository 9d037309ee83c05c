import { expect } from 'chai';
import {
  gainOfVisit,
  guessRhythm,
  intervalOf,
  learn,
  meanGapFor,
  type Rhythm,
  usualInterval,
  waitFor,
} from '../../../../../contexts/sites/crawler/schedule/rhythm.ts';
import { HOUR_MS } from '../../../../../lib/time-units.ts';
import { SITES } from '../../../../bench/revisits/changes.ts';
import { compare } from '../../../../bench/revisits/index.ts';

const BOUNDS = { leastMs: HOUR_MS / 12, greatestMs: 168 * HOUR_MS };
const hoursOf = (rhythm: Rhythm): number => intervalOf(rhythm, 1, BOUNDS) / HOUR_MS;

/** Visits a page that changes at this pace whenever it is due. */
function follow(start: Rhythm, changeEveryMs: number, visits: number): Rhythm {
  let [rhythm, now] = [start, 1];
  for (let visit = 0; visit < visits; visit++) {
    const gapMs = intervalOf(rhythm, 1, BOUNDS);
    const isChanged = Math.floor((now + gapMs) / changeEveryMs) > Math.floor(now / changeEveryMs);
    now += gapMs;
    rhythm = learn(rhythm, now, gapMs, isChanged, BOUNDS);
  }
  return rhythm;
}

describe("A page's rhythm", () => {
  for (const hours of [1, 10, 100]) {
    it(`comes near the root of the time between changes, for a page that changes every ${hours} h`, () => {
      const best = Math.sqrt((hours * usualInterval(BOUNDS)) / HOUR_MS);
      expect(hoursOf(follow(guessRhythm(4 * HOUR_MS), hours * HOUR_MS, 60))).to.be.within(best / 2.5, best * 1.2);
    });
  }

  it('reaches either extreme, and comes back from it when the page has new habits', () => {
    const still = follow(guessRhythm(4 * HOUR_MS), Number.POSITIVE_INFINITY, 200);
    expect(hoursOf(still)).to.equal(168);
    const restless = follow(still, 1000, 30);
    expect(hoursOf(restless)).to.be.below(2);
    expect(hoursOf(follow(restless, 1000, 100))).to.be.below(1);
    expect(hoursOf(follow(restless, Number.POSITIVE_INFINITY, 150))).to.equal(168);
  });

  it('is not stretched by many syncs in a row', () => {
    let rhythm = guessRhythm(meanGapFor(HOUR_MS, BOUNDS));
    for (let sync = 0; sync < 50; sync++) rhythm = learn(rhythm, sync * 1000, 1000, false, BOUNDS);
    expect(hoursOf(rhythm)).to.be.within(1, 1.05);
  });

  it('scatters waits without leaving the bounds', () => {
    for (const intervalMs of [BOUNDS.leastMs, HOUR_MS, BOUNDS.greatestMs]) {
      const waits = [0, 0.5, 1].map((luck) => waitFor(intervalMs, luck, BOUNDS));
      expect(new Set(waits).size).to.equal(3);
      for (const waitMs of waits) expect(waitMs).to.be.within(BOUNDS.leastMs, BOUNDS.greatestMs);
    }
  });

  it('values a likely change above an unlikely one, and gives up on no page', () => {
    expect(gainOfVisit(2 * HOUR_MS, HOUR_MS)).to.be.above(gainOfVisit(50 * HOUR_MS, HOUR_MS));
    expect(gainOfVisit(0.6 * HOUR_MS, HOUR_MS)).to.be.above(gainOfVisit(1000, HOUR_MS));
    expect(gainOfVisit(1000, 100 * HOUR_MS)).to.be.above(gainOfVisit(2 * HOUR_MS, 2 * HOUR_MS));
  });
});

describe('Adaptive revisits', () => {
  for (const site of ['Daily to monthly', 'Hourly to yearly']) {
    for (const budget of [Number.POSITIVE_INFINITY, 0.5]) {
      it(`are fresher than uniform ones for pages that change ${site.toLowerCase()}, at ${budget} requests a day`, () => {
        const [uniform, adaptive] = compare(SITES[site], 100, budget);
        expect(adaptive.requests).to.be.at.most(uniform.requests * 1.001);
        expect(adaptive.freshness).to.be.above(uniform.freshness);
      });
    }
  }
});
