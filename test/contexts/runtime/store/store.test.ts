import { expect } from 'chai';
import { Store } from '../../../../contexts/runtime/store/store.ts';
import type { Verdict } from '../../../../contexts/runtime/store/tables/receipt-table.ts';

describe('the store', () => {
  let store: Store;
  let now: number;

  function put(id: string, owner = 'us', hop = 0) {
    const facts = { context: '', bundle: 'code', className: 'A', home: 'home', passport: 'passport' };
    store.aglets.putHere({ ...facts, id, owner, hop, activity: 'active', snapshot: '{}', owed: 'onArrival' });
  }
  const freeze = (id: string, peer = 'B') => store.aglets.freeze(id, 'atp://b:4434/', peer);

  beforeEach(() => {
    now = 0;
    store = new Store(':memory:', { now: () => now });
  });
  afterEach(() => store.close());

  it('repeats a verdict until the floor passes it, and never lowers a floor', () => {
    const accepted: Verdict = { verdict: 'accepted' };
    const refused: Verdict = { verdict: 'refused', reason: 'No.' };
    const decide = (seq: number, floor: number, verdict: Verdict) =>
      store.receipts.decide({ origin: 'A', seq, floor }, () => verdict);
    store.receipts.addPeer('A');
    expect([decide(1, 1, refused), decide(1, 1, accepted)]).to.deep.equal([refused, refused]);
    expect([decide(2, 2, accepted), decide(2, 1, refused)]).to.deep.equal([accepted, accepted]);
    store.receipts.addPeer('A');
    expect(decide(1, 1, accepted)).to.equal('stale');
  });

  it("keeps each peer's floor at its oldest unsettled transfer", () => {
    for (const id of 'wxyz') put(id);
    const transfers = [freeze('w'), freeze('x', 'C'), freeze('y')];
    store.aglets.settle(transfers[0], true);
    transfers.push(freeze('z'));
    expect(transfers.map(({ floor }) => floor)).to.deep.equal([1, 2, 1, 3]);
    expect(transfers.map(({ span }) => span)).to.deep.equal([0, 0, 1, 1]);
  });

  it('lets a late verdict settle nothing, and a frozen aglet write nothing', () => {
    put('x');
    const first = freeze('x');
    put('x', 'us', 2);
    freeze('x');
    expect(store.aglets.settle(first, true)).to.equal(false);
    expect(store.aglets.get('x')).to.include({ status: 'leaving', hop: 2 });
    const frozen = store.aglets.checkpointOf('x');
    store.aglets.saveCheckpoint('x', { ...frozen, snapshot: 'later' });
    expect(store.aglets.checkpointOf('x')).to.deep.equal(frozen);
  });

  it("forgets old traces of visitors, but not of its owner's aglets, nor any transfer in doubt", () => {
    const ids = ['ours', 'theirs', 'in doubt', 'ended'];
    for (const id of ids) put(id, id === 'ours' ? 'us' : 'them');
    for (const id of ['ours', 'theirs']) store.aglets.settle(freeze(id), true);
    freeze('in doubt');
    store.aglets.markDisposed('ended');
    now = 10;
    store.aglets.forgetTraces(now, 'us');
    expect(ids.filter((id) => store.aglets.get(id))).to.deep.equal(['ours', 'in doubt']);
  });

  it("never reuses a post's number, though the outbox has been empty", () => {
    const route = { owner: 'us', address: 'atp://b:4434', port: 'inbox' };
    const numbers = [1, 2].map(() => {
      store.outbox.add({ ...route, passport: 'passport', type: 'bytes', body: Uint8Array.of(0) });
      const seq = store.outbox.first(route)?.seq ?? 0;
      store.outbox.remove(seq);
      return seq;
    });
    expect(numbers).to.deep.equal([1, 2]);
  });
});
