import { expect } from 'chai';
import fc from 'fast-check';
import { LazyMap } from '../../lib/lazy-map.ts';

describe('LazyMap', () => {
  it('behaves as a Map through any changes', () => {
    const change = fc.tuple(fc.constantFrom('set', 'delete', 'clear'), fc.nat(2), fc.nat());
    fc.assert(
      fc.property(fc.array(change), (changes) => {
        const maps = [new LazyMap([[0, 0]]), new Map([[0, 0]])];
        for (const [method, key, value] of changes) {
          const [lazy, plain] = maps.map((map) => {
            const wasDeleted = map[method](key, value) === true;
            return [wasDeleted, map.size, map.has(key), map.get(key), [...map], [...map.keys()], [...map.values()]];
          });
          expect(lazy).to.deep.equal(plain);
        }
      }),
    );
  });
});
