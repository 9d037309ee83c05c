import { expect } from 'chai';
import { describeBytes, describeDuration, formatSize, grouped } from '../../../contexts/common/figures.ts';
import { formatDuration } from '../../../lib/largest-unit.ts';

describe('a figure', () => {
  it('is grouped as in English', () => {
    for (const count of [0, 999, 1000, -123_456, 1_234_567, 1234.5678, 1e21, Number.NaN])
      expect(grouped(count)).to.equal(count.toLocaleString('en'));
  });
});

describe('amounts in words', () => {
  it('gives a size in the largest unit that it fills', () => {
    expect([0, 1023, 1536, 2 ** 26, 2 ** 51].map(formatSize)).to.eql(['0 B', '1023 B', '1.5 KB', '64 MB', '2048 TB']);
    expect([9999, 10_000, 1_234_567].map(describeBytes)).to.eql(['9,999 bytes', '10 kB', '1.23 MB']);
  });

  it('gives a length of time likewise, and in a sentence only once it fills two', () => {
    const lengths = [500, 90_000, 120_000, 3 * 86_400_000];
    expect(lengths.map((ms) => formatDuration(ms))).to.eql(['500 ms', '1.5 min', '2 min', '3 d']);
    expect(lengths.map(describeDuration)).to.eql(['0.5 s', '90 s', '2 min', '3 days']);
    expect(formatDuration(90_000, Math.floor)).to.equal('1 min');
  });
});
