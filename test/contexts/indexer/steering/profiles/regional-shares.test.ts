import { expect } from 'chai';
import { RegionalShares } from '../../../../../contexts/indexer/steering/profiles/regional-shares.ts';
import { InterestBoard } from '../../../../../contexts/indexer/steering/regions/interest-board.ts';

describe("the regional agents' shares of the crawl", () => {
  it('change at a bounded rate, end with the latest wishes, and are withdrawn at once', () => {
    const board = new InterestBoard();
    let [now, changes, fire] = [0, 0, () => {}];
    const after = (ms: number, callback: () => void) => {
      fire = () => {
        now += ms;
        callback();
      };
      return () => {};
    };
    const shares = new RegionalShares(board, { now: () => now, after });
    board.onChange(() => changes++);
    for (let number = 1; number <= 100; number++) {
      shares.set('a', { members: 1, activity: number, interests: [{ words: `word${number}`, weight: 1 }] });
    }
    expect(changes).to.equal(21);
    fire();
    expect(board.weighted().map(({ words }) => words)).to.deep.equal(['word100']);
    shares.set('a', { members: 0, activity: 0, interests: [] });
    expect(board.weighted()).to.deep.equal([]);
  });
});
