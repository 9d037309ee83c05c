import { expect } from 'chai';
import { eventually, rejectionOf } from '../../../../support/scratch.ts';
import { type Host, loseReply, loseRequest, tell, useHosts } from '../../core/handover/hosts.ts';

describe('a transfer in doubt', () => {
  const start = useHosts();

  /** A has sent B an aglet that has counted to 1, and B answers nothing until `mend`. */
  async function inDoubt(hasArrived: boolean) {
    const { a, b, c } = await start();
    const aglet = await a.create();
    const id = String(aglet.getAgletID());
    await tell(aglet, 'count');
    b.faults.DISPATCH = hasArrived ? loseReply : loseRequest;
    b.faults.RESOLVE = loseRequest;
    const outcome = aglet.dispatch(b.url).then(
      () => 'moved',
      (error) => error.message,
    );
    await a.says('is in doubt');
    delete b.faults.DISPATCH;
    const mend = async () => {
      delete b.faults.RESOLVE;
      await eventually(() => expect(a.store.settlements.all()).to.eql([]));
    };
    return { a, b, c, aglet, id, outcome, mend };
  }
  const lateVerdicts = ({ events }: Host) => events.filter(({ text }) => text?.includes('A late verdict'));

  it('is listed with its peer, its age and what went wrong, also after a restart', async () => {
    const { a, b, id } = await inDoubt(false);
    const { since } = a.runtime.transfers.inDoubt()[0] ?? {};
    await a.restart();
    await eventually(() => expect(a.runtime.transfers.inDoubt()[0]?.problem).to.include('Bad gateway'));
    const [doubt] = a.runtime.transfers.inDoubt();
    expect(doubt).to.include({ id, since, destination: b.url, peer: `${b.identity.owner}/${b.store.id}` });
    expect(doubt?.ageMs).to.be.above(0);
  });

  it('cannot be settled while its first answer may still come, nor twice', async () => {
    const { a, b } = await start();
    const aglet = await a.create();
    const held = b.hold('DISPATCH', 'reply');
    const moving = aglet.dispatch(b.url);
    await held.reached;
    const refusal = await rejectionOf(a.runtime.transfers.settle(String(aglet.getAgletID()), 'resume'));
    expect(refusal.message).to.include('No transfer');
    held.release();
    await moving;

    const other = await inDoubt(false);
    const both = (['resume', 'moved'] as const).map((how) => other.a.runtime.transfers.settle(other.id, how));
    expect((await Promise.allSettled(both)).map(({ status }) => status)).to.eql(['fulfilled', 'rejected']);
  });

  it('goes on here when resumed, and may leave again before the verdict bears that out', async () => {
    const { a, b, aglet, id, outcome, mend } = await inDoubt(false);
    await a.runtime.transfers.settle(id, 'resume');
    expect(await outcome).to.include('called the transfer off');
    expect(await tell(aglet, 'count')).to.equal(2);
    await aglet.dispatch(b.url);
    await mend();
    expect(a.rowOf(aglet)).to.include({ status: 'gone', hop: 1 });
    expect([await tell(aglet, 'count'), lateVerdicts(a)]).to.eql([3, []]);
  });

  it('is let go when counted as moved, and its state is dropped once the verdict agrees', async () => {
    const { a, aglet, id, outcome, mend } = await inDoubt(true);
    await a.runtime.transfers.settle(id, 'moved');
    expect([await outcome, await tell(aglet, 'count')]).to.eql(['moved', 2]);
    await mend();
    expect(() => a.store.aglets.checkpointOf(id)).to.throw('no checkpoint');
    expect(lateVerdicts(a)).to.eql([]);
  });

  it('reports a double, and leaves both alone, though later transfers and a restart came between', async () => {
    const { a, b, aglet, id, mend } = await inDoubt(true);
    await a.runtime.transfers.settle(id, 'resume');
    await (await a.create()).dispatch(b.url);
    await a.restart();
    await mend();
    await a.says('There may be two of it');
    expect([await tell(a.proxyFor(aglet), 'count'), await tell(b.proxyFor(aglet), 'count')]).to.eql([2, 2]);
  });

  it('brings back, in quarantine, an aglet that was wrongly counted as moved', async () => {
    const { a, b, aglet, id, mend } = await inDoubt(false);
    await a.runtime.transfers.settle(id, 'moved');
    await mend();
    await a.says('It is back, quarantined');
    expect([a.runtime.residents.find(id)?.state, b.rowOf(aglet)]).to.eql(['quarantined', undefined]);
    await a.proxyFor(aglet).activate();
    expect(await tell(a.proxyFor(aglet), 'count')).to.equal(2);
  });

  it('shows in a trace, unless the peer can say that it has the aglet', async () => {
    const lost = await inDoubt(false);
    expect(await lost.a.runtime.tracer.where(lost.id)).to.include({ state: 'in-doubt', host: lost.a.url });
    const arrived = await inDoubt(true);
    const { trail } = await arrived.a.runtime.tracer.where(arrived.id);
    expect(trail.map(({ state }) => state)).to.eql(['in-doubt', 'here']);
  });
});
