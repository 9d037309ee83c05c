import { expect } from 'chai';
import { InterestBoard } from '../../../../../contexts/indexer/steering/regions/interest-board.ts';
import { InterestSteering } from '../../../../../contexts/indexer/steering/regions/interest-steering.ts';
import {
  HALF_LIFE_MS,
  MAX_KEYWORDS,
  type StoredCounts,
} from '../../../../../contexts/indexer/steering/regions/keyword-counts.ts';
import { regionCommands } from '../../../../../contexts/indexer/steering/regions/region-commands.ts';
import { Regions } from '../../../../../contexts/indexer/steering/regions/regions.ts';

/** Notes that pass through JSON. */
function notesIn<Value>(texts: Map<string, string>) {
  return {
    get: (key: string): Value | undefined => JSON.parse(texts.get(key) ?? 'null') ?? undefined,
    all: () => [...texts].map(([key, text]): [string, Value] => [key, JSON.parse(text)]),
    set: async (key: string, value: Value) => void texts.set(key, JSON.stringify(value)),
    delete: async (key: string) => void texts.delete(key),
  };
}

describe("learning from a region's searches", () => {
  let now: number;
  let stored: { table: Map<string, string>; tallies: Map<string, string> };
  let regions: Regions;
  let board: InterestBoard;

  const start = () => {
    board = new InterestBoard();
    const [table, tallies] = [notesIn<never>(stored.table), notesIn<StoredCounts>(stored.tallies)];
    regions = new Regions({
      table,
      tallies,
      board,
      clock: { now: () => now, after: () => () => {} },
      log: expect.fail,
    });
  };
  const commands = () => regionCommands(regions, board);
  const search = (address: string, text: string, offset = 0) =>
    regions.hear({ address, query: { text, limit: 10, offset } });
  const learnt = async () => {
    const report = await commands().region({ name: 'north' });
    return Object.fromEntries(report.learnt.map(({ words, weight }) => [words, weight]));
  };

  beforeEach(async () => {
    now = 0;
    stored = { table: new Map(), tallies: new Map() };
    start();
    await commands().addRegion({ name: 'north', ranges: ['10.0.0.0/8', '2001:db8::/32'], interests: [] });
  });
  afterEach(() => regions.learning.close());

  it('goes on with the former ranges while it takes in many new ones', async () => {
    const ranges = Array.from({ length: 5000 }, (_, index) => `10.${index >> 8}.${index & 255}.0/24`);
    const regionOfAddress = async () => (await commands().region({ name: '10.0.0.1' })).name;
    const adding = commands().addRegion({ name: 'south', ranges, interests: [] });
    for (let turn = 0; turn < 8; turn++) {
      await new Promise(setImmediate);
      expect(await regionOfAddress()).to.equal('north');
    }
    await adding;
    expect(await regionOfAddress()).to.equal('south');
  });

  it('stores counts of keywords, and no address, query or number', async () => {
    search('10.0.0.1', 'Tides and Fähre -bus ada@example.org 0171 AB123456');
    search('192.0.2.1', 'elsewhere');
    await regions.learning.close();
    expect([...stored.tallies]).to.deep.equal([
      ['north', '{"at":0,"searches":1,"counts":[["fahre",0.5],["tides",0.5]]}'],
    ]);
  });

  it('counts no mail address in full width, nor a phrase that is excluded with one', async () => {
    search('10.0.0.1', 'ferry bob＠example.org -"ada@example.org diary"');
    expect(await learnt()).to.deep.equal({ ferry: 1 });
  });

  it('counts neither paging nor repeats', async () => {
    search('10.0.0.1', 'ferry');
    search('::ffff:10.0.0.1', 'FERRY');
    search('10.0.0.2', 'ferry', 10);
    expect(await learnt()).to.deep.equal({ ferry: 1 });
  });

  it('hears three quiet callers over one loud one, which may change its IPv6 address', async () => {
    for (let count = 0; count < 200; count++)
      search(`2001:db8:0:${count.toString(16)}::1`, `casino ${'x'.repeat(33 + count)}`);
    for (let count = 0; count < 200; count++) search(`2001:db8::${count}`, `casino x${count}`);
    for (const caller of [1, 2, 3]) search(`10.0.0.${caller}`, 'ferry');
    const { ferry, ...others } = await learnt();
    expect(ferry).to.equal(3);
    expect(Object.values(others).reduce((a, b) => a + b)).to.be.within(2.9, 2.95);
  });

  it('halves counts in a week, and in the end forgets them', async () => {
    search('10.0.0.1', 'ferry');
    now += HALF_LIFE_MS;
    search('10.0.0.1', 'ski');
    expect(await learnt()).to.deep.equal({ ski: 1, ferry: 0.5 });
    now += 5 * HALF_LIFE_MS;
    await regions.learning.settle();
    expect([board.weighted(), stored.tallies.size]).to.deep.equal([[], 0]);
  });

  it("keeps a bounded number of keywords, and leaves the operator's interests half the say", async () => {
    await commands().addRegion({ name: 'north', ranges: [], interests: [{ words: 'tides', weight: 1 }] });
    for (let caller = 0; caller < 900; caller++) search(`10.0.${caller >> 8}.${caller & 255}`, `ferry x${caller}`);
    await regions.learning.settle();
    expect(regions.learning.tallyOf('north')?.interests().length).to.be.at.most(MAX_KEYWORDS);
    const [first, second] = board.weighted();
    expect([first.words, second.words]).to.deep.equal(['tides', 'ferry']);
    expect(first.weight).to.be.within(0.5, 0.52);
  });

  it('steers in the same edition after a restart', async () => {
    search('10.0.0.1', 'ferry tides');
    search('10.0.0.2', 'ferry');
    await regions.learning.settle();
    const edition = new InterestSteering(board).edition();
    await regions.learning.close();
    now += 1000;
    start();
    expect(new InterestSteering(board).edition()).to.be.a('string').and.equal(edition);
  });

  it('forgets the searches of a region that is removed', async () => {
    search('10.0.0.1', 'ferry');
    await regions.learning.settle();
    await commands().removeRegion({ name: 'NORTH' });
    expect([board.weighted(), stored.tallies.size]).to.deep.equal([[], 0]);
  });
});
