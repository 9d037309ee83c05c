import { expect } from 'chai';
import { duration } from '../../../../contexts/tools/cli/options.ts';

describe('a duration', () => {
  it('is given with a unit, or in plain milliseconds', () => {
    const parsed = ['90s', '5m', '1.5h', '7d', '250ms', ' 250 '].map(duration);
    expect(parsed).to.deep.equal([90_000, 300_000, 5_400_000, 604_800_000, 250, 250]);
  });

  it('is refused, with examples, when it is no length of time', () => {
    for (const text of ['', '0', '0s', '-5s', '5x', 's', '1e3', '5m30s', '9'.repeat(30)]) {
      expect(() => duration(text), text).to.throw(/such as 90s/);
    }
  });
});
