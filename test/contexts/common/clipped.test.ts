import { expect } from 'chai';
import { clipped } from '../../../contexts/common/clipped.ts';

describe('clipped text', () => {
  it('is marked only where something is left out, and ends in a whole character', () => {
    expect(['abc', 'abcd', 'ab🦭', 'a🦭b'].map((text) => clipped(text, 3))).to.eql(['abc', 'abc…', 'ab…', 'a🦭…']);
  });
});
