import { expect } from 'chai';
import { Budget } from '../../../../../contexts/sites/crawler/schedule/budget.ts';
import { formatRate, parseRate } from '../../../../../contexts/sites/crawler/schedule/request-rate.ts';
import { HOUR_MS } from '../../../../../lib/time-units.ts';

describe('A request budget', () => {
  for (const requests of [1, 7, 100, 1234]) {
    it(`of ${requests} an hour is nearly used up by a greedy spender, and passed in no hour`, () => {
      const budget = new Budget({ requests, periodMs: HOUR_MS });
      const times: number[] = [];
      for (let now = Date.UTC(2030, 0); times.length < requests * 5; now = budget.nextAt(now) as number) {
        expect(budget.available(now)).to.be.above(0);
        while (budget.available(now) > 0) budget.spend(times[times.push(now) - 1] as number);
      }
      const spans = times.slice(requests).map((at, index) => at - (times[index] as number));
      expect(Math.min(...spans)).to.be.at.least(HOUR_MS);
      expect(Math.max(...spans)).to.be.below(HOUR_MS * 1.05);
      expect(times.filter((at) => at === times[0])).to.have.length(Math.ceil(requests / 10));
    });
  }

  it('is whole again one period after it was overdrawn', () => {
    const budget = new Budget({ requests: 20, periodMs: HOUR_MS });
    for (let request = 0; request < 500; request++) budget.spend(HOUR_MS);
    expect([budget.available(2 * HOUR_MS - 1), budget.nextAt(HOUR_MS), budget.available(2 * HOUR_MS)]).to.eql([
      0,
      2 * HOUR_MS,
      2,
    ]);
  });

  it('does not wait for a clock that was far ahead', () => {
    const budget = new Budget({ requests: 20, periodMs: HOUR_MS });
    for (let request = 0; request < 20; request++) budget.spend(Date.UTC(2040, 0));
    expect(budget.available(Date.UTC(2030, 0))).to.equal(2);
  });

  it('is read as people write it', () => {
    const written = ['500/hour', ' 10,000 per Day', '20/m', '3 / h'].map((text) => formatRate(parseRate(text)));
    expect(written).to.deep.equal(['500/hour', '10000/day', '20/minute', '3/hour']);
    for (const text of ['500', '0/day', '-1/day', '1,5/hour', '1.5/hour', '5/fortnight', '5/constructor', ''])
      expect(() => parseRate(text), text).to.throw('such as 500/hour');
  });
});
