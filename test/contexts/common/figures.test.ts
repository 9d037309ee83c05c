import { expect } from 'chai';
import { grouped } from '../../../contexts/common/figures.ts';

describe('a figure', () => {
  it('is grouped as in English', () => {
    for (const count of [0, 999, 1000, -123_456, 1_234_567, 1234.5678, 1e21, Number.NaN])
      expect(grouped(count)).to.equal(count.toLocaleString('en'));
  });
});
