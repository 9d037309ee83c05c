import { expect } from 'chai';
import { RecentMap } from '../../lib/recent-map.ts';

describe('a recent map', () => {
  it('makes room by forgetting the entry that was set longest ago', () => {
    const map = new RecentMap<string, number>(2).set('a', 1).set('b', 2).set('a', 3).set('c', 4);
    expect(Object.fromEntries(map)).to.deep.equal({ a: 3, c: 4 });
  });

  it('forgets nothing when a key that it has is set again', () => {
    const map = new RecentMap<string, number>(2).set('a', 1).set('b', 2).set('b', 3);
    expect(Object.fromEntries(map)).to.deep.equal({ a: 1, b: 3 });
  });
});
