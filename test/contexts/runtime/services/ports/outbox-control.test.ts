import { expect } from 'chai';
import { eventually, rejectionOf } from '../../../../support/scratch.ts';
import { type Host, loseReply, loseRequest, tell, useHosts } from '../../core/handover/hosts.ts';
import { drained, postAll, takeAll } from './post-hosts.ts';

describe('what a port refuses', () => {
  const startHosts = useHosts();
  const controlOf = (host: Host) => host.runtime.portService.outboxControl;
  const seqsOf = (host: Host) =>
    controlOf(host)
      .list()
      .map(({ seq }) => seq);

  it('is set aside with the reason, holds up nothing, and arrives once when it is retried', async () => {
    const { a, b } = await startHosts();
    await b.context.getPort('inbox').open('anyone', { maxSize: 100 });
    await postAll(a, b, 1, 'x'.repeat(200), 3);
    await drained(a);
    await a.restart();
    expect(await takeAll(b)).to.deep.equal([1, 3]);
    const [entry, ...others] = controlOf(a).list();
    expect([entry?.state, others]).to.deep.equal(['set-aside', []]);
    expect(entry?.reason).to.include('holds 100 at most');
    await b.context.getPort('inbox').open('anyone', { maxSize: null });
    await controlOf(a).retry(seqsOf(a));
    await drained(a);
    expect(await takeAll(b)).to.deep.equal(['x'.repeat(200)]);
  });

  it('is not set aside if an earlier offer was stored, though the sender is no longer trusted', async () => {
    const { a, b } = await startHosts({ postPatienceMs: 0 });
    await b.context.getPort('inbox').open('anyone');
    b.faults.POST = async (handle) => {
      delete b.faults.POST;
      b.faults.WITHDRAW = loseRequest;
      const answer = await loseReply(handle);
      b.sql('DELETE FROM trust');
      return answer;
    };
    await postAll(a, b, 1);
    await eventually(() => expect(b.countOf('POST')).to.be.above(1));
    delete b.faults.WITHDRAW;
    await drained(a);
    expect([controlOf(a).list(), await takeAll(b)]).to.deep.equal([[], [1]]);
  });

  it('cannot be stored by an offer that comes after it was set aside', async () => {
    const { a, b } = await startHosts({ postPatienceMs: 0 });
    await b.context.getPort('inbox').open('anyone');
    let straggler = async () => ({});
    b.faults.POST = (handle) => {
      delete b.faults.POST;
      straggler = handle;
      return loseRequest(handle);
    };
    await postAll(a, b, 1);
    await a.says('is set aside');
    await straggler();
    await controlOf(a).retry(seqsOf(a));
    await drained(a);
    expect(await takeAll(b)).to.deep.equal([1]);
  });

  it('waits, with the reason, while that may pass', async () => {
    const { a, b } = await startHosts();
    await postAll(a, b, 1);
    await a.says('has no port');
    expect(controlOf(a).list()[0]).to.include({ state: 'waiting', reason: `${b.url} has no port "inbox" yet.` });
    expect((await rejectionOf(controlOf(a).discard([...seqsOf(a), 7]))).message).to.include('no entry 7');
    await controlOf(a).discard(seqsOf(a));
    expect(controlOf(a).list()).to.deep.equal([]);
  });

  it('stays whole if it is an aglet, to be retried, taken back or discarded', async () => {
    const { a, b } = await startHosts();
    await b.context.getPort('inbox').open('anyone', { takesAglets: false });
    const [retried, kept, discarded] = [await a.create(), await a.create(), await a.create()];
    for (const aglet of [retried, kept, discarded]) await a.context.getPort('inbox', b.url).postAglet(aglet);
    await drained(a);
    expect(controlOf(a).list()[0]?.reason).to.include('no aglets');
    await controlOf(a).discard(seqsOf(a).slice(2));
    await kept.activate();
    await b.context.getPort('inbox').open('anyone', { takesAglets: true });
    await controlOf(a).retry(seqsOf(a));
    await a.sees(retried, 'gone');
    expect([await tell(kept, 'count'), a.rowOf(discarded)?.status, seqsOf(a)]).to.deep.equal([1, 'disposed', []]);
  });

  it('includes all that comes after it is closed, and what it held can still be taken', async () => {
    const { a, b } = await startHosts({ portCount: 1 });
    await b.context.getPort('inbox').open('anyone');
    await postAll(a, b, 1);
    await drained(a);
    await b.context.getPort('inbox').close();
    await postAll(a, b, 2);
    await a.says('is closed');
    // The operator has no such limit, since an indexer needs a port for each host that dials in.
    const openAnother = () => b.runtime.ports.open({ owner: b.identity.owner }, 'other', []);
    expect((await rejectionOf(openAnother())).message).to.include('may have 1 ports');
    expect(await takeAll(b)).to.deep.equal([1]);
    await openAnother();
  });
});
