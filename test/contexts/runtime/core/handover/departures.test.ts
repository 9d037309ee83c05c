import path from 'node:path';
import { expect } from 'chai';
import { AtpStatus } from '../../../../../atp/frames/status.ts';
import { generateKeys, Identity } from '../../../../../atp/identity/identity.ts';
import { makeBundle } from '../../../../../contexts/runtime/bundler/bundle.ts';
import { failureOf } from '../../../../../contexts/runtime/core/failures.ts';
import { readBody, Unknown, writeBody } from '../../../../../contexts/runtime/core/network/wire.ts';
import { Store } from '../../../../../contexts/runtime/store/store.ts';
import { eventually, rejectionOf, scratchFolder } from '../../../../support/scratch.ts';
import { loseReply, loseRequest, tell, useHosts } from './hosts.ts';

describe('a hand-over', () => {
  const startHosts = useHosts();
  const freshFile = () => path.join(scratchFolder(), 'aglets.db');

  /** An aglet that has counted to 1 at A. */
  async function setOut(limits = {}) {
    const hosts = await startHosts(limits);
    const aglet = await hosts.a.create();
    await tell(aglet, 'count');
    return { ...hosts, aglet };
  }

  /** The same, sent to B, which loses the request or the reply, and then every RESOLVE. */
  async function inDoubt(fault: typeof loseReply) {
    const { a, b, aglet } = await setOut();
    Object.assign(b.faults, { DISPATCH: fault, RESOLVE: loseRequest });
    aglet.dispatch(b.url).catch(() => {});
    await a.says('is in doubt');
    delete b.faults.DISPATCH;
    return { a, b, aglet };
  }

  it('moves the aglet with its state, and leaves only a trace', async () => {
    const { a, b, aglet } = await setOut();
    await aglet.dispatch(b.url);
    expect(await tell(aglet, 'count')).to.equal(2);
    expect(b.rowOf(aglet)).to.include({ status: 'here', hop: 1 });
    expect(a.sql('SELECT status, snapshot FROM aglets')).to.deep.equal([{ status: 'gone', snapshot: null }]);
  });

  it('shows a passport once on a link, and again if the receiver has forgotten it', async () => {
    const { a, b, aglet } = await setOut();
    const visit = async () => (await aglet.dispatch(b.url)).dispatch(a.url);
    await visit();
    await visit();
    b.faults.DISPATCH = async () => {
      delete b.faults.DISPATCH;
      return { status: AtpStatus.NOT_FOUND, body: writeBody(failureOf(new Unknown('Show it again.'))) };
    };
    await visit();
    const [whole = 0] = b.dispatchSizes;
    expect(b.dispatchSizes.map((size) => size < whole - 200)).to.deep.equal([false, true, true, false]);
    expect(await tell(aglet, 'count')).to.equal(2);
  });

  it('fails cleanly when the destination is down, or has no such context', async () => {
    const { a, b, c, aglet } = await setOut();
    await c.crash();
    expect((await rejectionOf(aglet.dispatch(c.url))).name).to.equal('RequestRefusedException');
    expect((await rejectionOf(aglet.dispatch(`${b.url}lab`))).message).to.include('no context named "lab"');
    expect(await tell(aglet, 'count')).to.equal(2);
    expect(a.rowOf(aglet)).to.include({ status: 'here', seq: null });
  });

  it('leaves the aglet at A if A crashes before freezing it', async () => {
    const { a, b, aglet } = await setOut();
    const admission = b.hold('ADMIT', 'reply');
    aglet.dispatch(b.url).catch(() => {});
    await admission.reached;
    await a.restart();
    expect(await tell(a.proxyFor(aglet), 'where')).to.equal(a.url);
    expect(b.rowOf(aglet)).to.equal(undefined);
  });

  it('resumes the aglet when the request is lost, and refuses that request when it comes late', async () => {
    const { b, aglet } = await setOut();
    const late: Parameters<typeof loseRequest>[0][] = [];
    b.faults.DISPATCH = (handle) => {
      late.push(handle);
      return loseRequest(handle);
    };
    const deliverLate = async () => readBody((await (late[0] ?? expect.fail('Nothing was lost'))()).body).fields;
    expect((await rejectionOf(aglet.dispatch(b.url))).name).to.equal('RequestRefusedException');
    expect(await deliverLate()).to.include({ verdict: 'refused' });

    // The next transfer raises the floor, which then stands in for the receipt.
    await rejectionOf(aglet.dispatch(b.url));
    expect(b.sql('SELECT seq FROM receipts')).to.deep.equal([{ seq: 2 }]);
    expect(await deliverLate()).to.have.nested.property('error.message', 'That transfer is settled already.');
    expect(b.rowOf(aglet)).to.equal(undefined);
    expect(await tell(aglet, 'count')).to.equal(2);
  });

  it('completes when the reply is lost, without sending the aglet again', async () => {
    const { a, b, aglet } = await setOut();
    b.faults.DISPATCH = loseReply;
    await aglet.dispatch(b.url);
    expect(a.rowOf(aglet)).to.include({ status: 'gone' });
    expect(b.heard).to.deep.equal(['ADMIT', 'DISPATCH', 'RESOLVE']);
  });

  it('takes a duplicated request only once', async () => {
    const { b, aglet } = await setOut();
    b.faults.DISPATCH = async (handle) => (await Promise.all([handle(), handle()]))[1];
    await aglet.dispatch(b.url);
    expect(b.events.filter(({ type }) => type === 'agletArrived')).to.have.length(1);
  });

  for (const side of ['a', 'b'] as const) {
    for (const [lost, fault, holder] of [
      ['request', loseRequest, 'a'],
      ['reply', loseReply, 'b'],
    ] as const) {
      it(`ends with one aglet when the ${lost} is lost and ${side.toUpperCase()} restarts in doubt`, async () => {
        const { aglet, ...hosts } = await inDoubt(fault);
        const { a, b } = hosts;
        await hosts[side].restart();
        expect(a.rowOf(aglet)).to.include({ status: 'leaving' });
        delete b.faults.RESOLVE;
        await a.sees(aglet, holder === 'a' ? 'here' : 'gone');
        expect([a, b].filter((host) => host.rowOf(aglet)?.status === 'here')).to.deep.equal([hosts[holder]]);
        expect(await tell(a.proxyFor(aglet), 'count')).to.equal(2);
      });
    }
  }

  it('tells an outside caller at its deadline that the transfer is in doubt, and goes on resolving', async () => {
    const { a, b, aglet } = await setOut({ operationMs: 1500 });
    Object.assign(b.faults, { DISPATCH: loseReply, RESOLVE: loseRequest });
    expect((await rejectionOf(aglet.dispatch(b.url))).name).to.equal('TransferInDoubtException');
    expect((await rejectionOf(aglet.dispose())).name).to.equal('TransferInDoubtException');
    delete b.faults.RESOLVE;
    await a.sees(aglet, 'gone');
  });

  it('does not load an inactive aglet twice when its caller gives up before it leaves', async () => {
    const { a, b, aglet } = await setOut({ operationMs: 1500 });
    await aglet.deactivate();
    const admission = b.hold('ADMIT', 'reply');
    await rejectionOf(aglet.dispatch(b.url));
    const activation = aglet.activate();
    admission.release();
    await activation;
    await a.sees(aglet, 'gone');
    expect(a.runtime.residents.inMemory()).to.have.length(0);
  });

  it('stops in doubt without waiting, and resolves after the next start', async () => {
    const { a, b, aglet } = await inDoubt(loseRequest);
    await a.runtime.stop();
    delete b.faults.RESOLVE;
    await a.restart();
    expect(await tell(a.proxyFor(aglet), 'count')).to.equal(2);
  });

  it('takes a return as the acknowledgement, and is not misled by the late one', async () => {
    const { a, b, aglet } = await setOut();
    await tell(aglet, 'set', { route: [a.url] });
    const firstReply = b.hold('DISPATCH', 'reply');
    await aglet.dispatch(b.url);
    await a.sees(aglet, 'here', 2);

    const second = b.hold('DISPATCH', 'request');
    const leavingAgain = aglet.dispatch(b.url);
    await second.reached;
    firstReply.release();
    await a.context.getAgletProxiesAt(b.url);
    await a.store.commit(() => {});
    expect(a.rowOf(aglet)).to.include({ status: 'leaving', hop: 2 });
    second.release();
    await leavingAgain;
    expect(await tell(aglet, 'count')).to.equal(2);
    expect(b.rowOf(aglet)).to.include({ status: 'here', hop: 3 });
  });

  it('takes a return as the acknowledgement after a restart too', async () => {
    const { a, b, aglet } = await inDoubt(loseReply);
    await a.restart();
    await eventually(() => b.proxyFor(aglet).dispatch(a.url));
    expect(await tell(a.proxyFor(aglet), 'count')).to.equal(2);
    expect(a.rowOf(aglet)).to.include({ status: 'here', hop: 2 });
  });

  it('keeps later receipts while one transfer is in doubt, and pauses before they pile up, also after a restart', async () => {
    const { a, b, aglet } = await setOut({ unsettledSpan: 2 });
    Object.assign(b.faults, { DISPATCH: loseReply, RESOLVE: loseRequest });
    void aglet.dispatch(b.url);
    await a.says('is in doubt');
    delete b.faults.DISPATCH;
    const send = async () => (await a.create()).dispatch(b.url);
    await send();
    await send();
    expect((await rejectionOf(send())).message).to.include('still in doubt');
    await a.restart();
    expect((await rejectionOf(send())).message).to.include('still in doubt');
    expect(b.sql('SELECT seq FROM receipts')).to.have.length(3);
    delete b.faults.RESOLVE;
    await a.sees(aglet, 'gone');
    await send();
    expect(b.sql('SELECT seq FROM receipts')).to.deep.equal([{ seq: 4 }]);
  });

  it('lets no floor pass an acceptance that a power failure could still undo', async () => {
    const { a, b, aglet } = await setOut();
    const verdict = b.hold('DISPATCH', 'reply');
    const first = aglet.dispatch(b.url);
    await verdict.reached;
    Object.assign(b.faults, { DISPATCH: loseReply, RESOLVE: loseRequest });
    const second = (await a.create()).dispatch(b.url);
    await a.says('is in doubt');
    verdict.release();
    await first;
    delete b.faults.RESOLVE;
    await second;
    expect(b.sql('SELECT seq FROM receipts')).to.deep.equal([{ seq: 1 }, { seq: 2 }]);
  });

  it('does not pause because its numbers have leapt, as they do at a start', async () => {
    const { a, b } = await inDoubt(loseReply);
    delete b.faults.DISPATCH;
    await a.store.skipUsedNumbers(Date.now());
    const other = await a.create();
    await other.dispatch(b.url);
    expect(b.rowOf(other)).to.include({ status: 'here' });
  });

  it('stays frozen when the peer comes back with a wiped store', async () => {
    const { a, b, aglet } = await inDoubt(loseReply);
    b.file = freshFile();
    await b.crash();
    delete b.faults.RESOLVE;
    await b.start();
    await a.says('Another server has that address now.');
    expect(a.rowOf(aglet)).to.include({ status: 'leaving' });
  });

  it('gets its verdict from a peer whose trust is gone, and is refused from then on', async () => {
    const { a, b, aglet } = await inDoubt(loseReply);
    b.sql('DELETE FROM trust');
    delete b.faults.RESOLVE;
    await a.sees(aglet, 'gone');
    const next = await a.create();
    expect((await rejectionOf(next.dispatch(b.url))).message).to.include(`aglets trust ${a.identity.owner}`);
    expect(await tell(next, 'where')).to.equal(a.url);
  });

  it('refuses an address whose key has changed', async () => {
    const { a, b, aglet } = await setOut();
    await a.context.getAgletProxiesAt(b.url);
    b.identity = new Identity(generateKeys());
    await b.restart();
    await eventually(async () =>
      expect((await rejectionOf(aglet.dispatch(b.url))).message).to.include('aglets forget'),
    );
    expect(b.rowOf(aglet)).to.equal(undefined);
  });

  it('does not take another owner with the same store id for itself', async () => {
    const { a, b, aglet } = await setOut();
    b.file = freshFile();
    new Store(b.file, { newId: a.store.id }).close();
    await b.restart();
    await b.trust(a);
    await aglet.dispatch(b.url);
    expect(await tell(aglet, 'where')).to.equal(b.url);
  });

  it('sends code once, however many aglets leave together, and not again after a restart', async () => {
    const { a, b } = await startHosts();
    const aglets = await Promise.all([1, 2, 3, 4].map(() => a.create()));
    await Promise.all(aglets.map((aglet) => aglet.dispatch(b.url)));
    await a.restart();
    await (await a.create()).dispatch(b.url);
    expect(a.countOf('FETCH')).to.equal(1);
  });

  it('refuses code that is not what the owner signed', async () => {
    const { a, b, aglet } = await setOut();
    a.faults.FETCH = async () => ({ status: 100, body: writeBody({ text: makeBundle('altered', '{}').text }) });
    expect((await rejectionOf(aglet.dispatch(b.url))).message).to.include('not the code that its owner signed');
    expect(b.sql('SELECT hash FROM bundles')).to.deep.equal([]);
    delete a.faults.FETCH;
    await aglet.dispatch(b.url);
  });
});
