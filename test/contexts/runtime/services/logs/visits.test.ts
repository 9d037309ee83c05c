import { expect } from 'chai';
import { LOG_LIMITS, Visits, visit } from '../../../../../contexts/runtime/services/logs/visits.ts';
import { Store } from '../../../../../contexts/runtime/store/store.ts';

describe("the bounds of a host's logs", () => {
  const filled = (count: number, text: string, hopOf = (_index: number) => 0) => {
    const visits = new Visits();
    for (let at = 0; at < count; at++) visits.add({ hop: hopOf(at), context: '' }, { at, kind: 'output', text });
    return visits.all.map((each) => visit.parse(each));
  };

  it('drop the oldest lines, and keep their visit', () => {
    const visits = filled(LOG_LIMITS.lines + 5, 'line', (index) => (index < 2 ? 0 : 2));
    expect(visits.map(({ hop, lines }) => [hop, lines[0]?.n])).to.eql([
      [0, undefined],
      [2, 4],
    ]);
  });

  it('cut long lines, and count their size', () => {
    expect(filled(100, 'x'.repeat(10_000))[0]?.lines).to.have.length(Math.floor(LOG_LIMITS.size / LOG_LIMITS.lineSize));
  });

  it('cut no character in half', () => {
    const start = 'x'.repeat(LOG_LIMITS.lineSize - 2);
    expect(filled(1, `${start}😀😀`)[0]?.lines[0]?.text).to.equal(`${start}…`);
  });

  it('drop the oldest visits', () => {
    expect(filled(LOG_LIMITS.visits + 3, 'line', (index) => index)[0]?.hop).to.equal(3);
  });

  it('are stored as they are now, however often they have been stored before', () => {
    const visits = new Visits();
    for (let at = 0; at < LOG_LIMITS.lines + 300; at++) {
      visits.add({ hop: at < 900 ? at % 5 : at, context: '' }, { at, kind: 'output', text: 'line' });
      if (at % 7 === 0) expect(visits.toText()).to.equal(JSON.stringify(visits.all));
    }
  });

  it("drop an owner's oldest logs, and nobody else's", () => {
    const store = new Store(':memory:');
    const logs = [
      ['0', 'bob'],
      ['1', 'ada'],
      ['2', 'ada'],
      ['3', 'ada'],
    ] as const;
    for (const [id, owner] of logs) store.logs.put(id, owner, 'text');
    store.logs.trim('ada', 8);
    expect(logs.map(([id, owner]) => store.logs.get(id, owner))).to.eql(['text', undefined, 'text', 'text']);
    store.close();
  });
});
