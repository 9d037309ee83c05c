import { expect } from 'chai';
import fc from 'fast-check';
import { readDelta, rebuild, wholeDelta, writeDelta } from '../../../../contexts/runtime/store/deltas/delta.ts';
import { spansOf } from '../../../../contexts/runtime/store/deltas/matcher.ts';
import { Store } from '../../../../contexts/runtime/store/store.ts';
import { MAX_STEPS } from '../../../../contexts/runtime/store/tables/state-table.ts';
import { dataFolder } from '../../../support/scratch.ts';

const alike = (count: number) =>
  Array.from({ length: count }, (_, id) => `{"id":${id},"note":"${'much the same '.repeat(5)}é"},`).join('');
const deltaOf = (text: string, old: string) =>
  writeDelta(Buffer.from(text), spansOf(Buffer.from(text), Buffer.from(old)));

describe('A delta', () => {
  it('gives back each text of a chain, whatever is cut, put in, repeated or moved', () => {
    const edit = fc.tuple(fc.nat(), fc.nat(9000), fc.oneof(fc.string(), fc.tuple(fc.nat(), fc.nat(9000))));
    const starts = fc.constantFrom('', 'A'.repeat(30_000), alike(300));
    const holds = fc.property(starts, fc.array(fc.array(edit, { maxLength: 5 }), { maxLength: 6 }), (start, turns) => {
      let text = Buffer.from(start);
      const chain = [wholeDelta(text)];
      for (const edits of turns) {
        const old = text;
        for (const [place, cut, put] of edits) {
          const at = place % (text.length + 1);
          const added =
            typeof put === 'string' ? Buffer.from(put) : old.subarray(put[0] % (old.length + 1)).subarray(0, put[1]);
          text = Buffer.concat([text.subarray(0, at), added, text.subarray(at + cut)]);
        }
        chain.push(readDelta(writeDelta(text, spansOf(text, old))));
        expect(rebuild(chain).equals(text)).to.equal(true);
      }
    });
    fc.assert(holds, { seed: 4434, numRuns: 300 });
  });

  it('is small for a small change among records that look alike, or among zeros', () => {
    const [old, zeros] = [alike(10_000), 'A'.repeat(1e6)];
    const changes = [
      [`x${old.slice(300_000)}y`, old],
      [old.slice(500_000) + old.slice(0, 500_000), old],
      [old.replaceAll('00,"note"', '00,"NB"'), old],
      [old.replace(/"id":50(\d\d),/g, '"id":"$1",'), old],
      [`B${zeros.slice(0, 5e5)}${alike(10)}${zeros.slice(5e5 + 1000)}C`, zeros],
    ];
    for (const [index, [text, base]] of changes.entries())
      expect(deltaOf(text, base).length, `${index}`).to.be.below(3000);
  });

  it('is refused if it is cut short, or copies what is not there', () => {
    const old = alike(50);
    const delta = deltaOf(`a${old}b`, old);
    expect(() => readDelta(delta.subarray(0, 10))).to.throw(RangeError);
    expect(() => readDelta(delta.subarray(0, 16))).to.throw('damaged');
    expect(() => readDelta(delta, 0)).to.throw('too many');
    expect(() => rebuild([wholeDelta(Buffer.from('short')), readDelta(delta)])).to.throw('not there');
  });
});

describe('A large state in the store', () => {
  let store: Store;
  let file: string;
  const big = `{}\n${alike(3000)}`;
  const save = (snapshot: string) =>
    store.aglets.saveCheckpoint('x', { snapshot, owed: 'onArrival', subscriptions: [] });
  const steps = () => store.count('SELECT count(*) FROM state_steps');
  function stored() {
    const other = new Store(file);
    const { snapshot } = other.aglets.checkpointOf('x');
    other.close();
    return snapshot;
  }

  beforeEach(() => {
    file = `${dataFolder()}/aglets.db`;
    store = new Store(file);
    const facts = { id: 'x', owner: 'o', hop: 0, context: '', bundle: '', className: '', home: '', passport: '' };
    return store.commit(() => store.aglets.putHere({ ...facts, activity: 'active', snapshot: big, owed: 'onArrival' }));
  });
  afterEach(() => store.close());

  it('counts towards its owner, and goes when the state becomes small', async () => {
    expect([store.aglets.holdingsOf('o').size, store.aglets.stateSizeOf('x')]).to.eql(
      Array(2).fill(Buffer.byteLength(big)),
    );
    await store.commit(() => save('{}\n'));
    expect([stored(), steps(), store.aglets.holdingsOf('o').size]).to.eql(['{}\n', 0, 3]);
  });

  it('does not build on a write that was rolled back', async () => {
    const failing = store.commit(() => {
      save(`${big}lost`);
      throw new Error('No room.');
    });
    await failing.catch(() => {});
    await store.commit(() => save(`${big}lost, and found`));
    expect(stored()).to.equal(`${big}lost, and found`);
  });

  it('starts its chain anew when that is long, and still knows what it has of its origin', async () => {
    const origin = Buffer.from(big.slice(3));
    await store.commit(() => {
      store.states.setOrigins('x', [{ store: 'a', hash: 'h', spans: [[0, 0, origin.length]] }]);
      for (let turn = 0; turn <= MAX_STEPS + 5; turn++) save(big.replace('"id":7,', `"id":7.${turn},`));
    });
    expect(steps()).to.equal(6);
    const { state, origins } = await store.commit(() => store.states.leave('x', 'b'));
    const delta = writeDelta(state, origins[1].spans);
    expect(delta.length).to.be.below(50);
    expect(`{}\n${rebuild([wholeDelta(origin), readDelta(delta)])}`).to.equal(stored());
  });
});
