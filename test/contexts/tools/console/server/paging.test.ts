import { expect } from 'chai';
import { pageOf } from '../../../../../contexts/tools/console/server/paging.ts';

describe('a page of rows', () => {
  it('is the last one when the list has shrunk, and the first for nonsense', () => {
    const page = (offset: number) => pageOf([1, 2, 3, 4, 5], { offset, limit: 2 }, String);
    expect(page(40)).to.eql({ rows: [5], total: 5, offset: 4 });
    for (const offset of [-3, Number.NaN]) expect(page(offset).rows).to.eql([1, 2]);
  });
});
