import { expect } from 'chai';
import { RowCache } from '../../../../contexts/common/sqlite/row-cache.ts';

describe('a row cache', () => {
  let now: number;
  let file: { version: number; row: string };
  const read = (cache: RowCache) => cache.get('query', 'key', () => file.row);

  beforeEach(() => {
    [now, file] = [0, { version: 2, row: 'old' }];
    Object.defineProperty(performance, 'now', { value: () => now, configurable: true });
  });
  afterEach(() => Reflect.deleteProperty(performance, 'now'));

  it('sees a commit that came while its process was paused in a check', () => {
    let pause = () => {};
    const cache = new RowCache(() => {
      const { version } = file;
      pause();
      return version;
    });
    read(cache);
    pause = () => {
      [now, file] = [now + 50, { version: 3, row: 'new' }];
    };
    cache.doubt();
    read(cache);
    expect(read(cache)).to.equal('new');
  });

  it("does not compare a new connection's version with the old one's", () => {
    const cache = new RowCache(() => file.version);
    read(cache);
    file.version = 1;
    cache.reset();
    read(cache);
    [now, file] = [50, { version: 2, row: 'new' }];
    expect(read(cache)).to.equal('new');
  });
});
