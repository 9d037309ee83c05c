import { expect } from 'chai';
import { afterFailure } from '../../../../contexts/indexer/feeds/delivery/retries.ts';

const after = (failures: number, failure = {}, chance = 0) =>
  afterFailure({ failures, notBefore: 0, isPaused: false }, { error: 'no', ...failure }, 0, chance);

describe('afterFailure', () => {
  it('waits longer each time, with jitter, and pauses after the tenth attempt', () => {
    expect([0, 1, 2, 8].map((failures) => after(failures).notBefore / 1000)).to.deep.equal([5, 300, 1800, 86_400]);
    expect(after(0, {}, 1).notBefore).to.equal(5500);
    expect([after(8).isPaused, after(9).isPaused]).to.deep.equal([false, true]);
  });

  it('slows down for an overloaded endpoint', () => {
    const waits = [429, 502, 504, 500].map((status) => after(0, { status }).notBefore / 1000);
    expect(waits).to.deep.equal([60, 60, 60, 5]);
  });

  it('heeds Retry-After as seconds or a date, up to a day, and ignores nonsense', () => {
    const values = ['120', 'Thu, 01 Jan 1970 00:10:00 GMT', '9'.repeat(400), '0', 'soon'];
    const asking = (value: string) => (name: string) => (name === 'retry-after' ? [value] : []);
    const waits = values.map((value) => after(0, { status: 503, header: asking(value) }).notBefore / 1000);
    expect(waits).to.deep.equal([120, 600, 86_400, 5, 5]);
  });
});
