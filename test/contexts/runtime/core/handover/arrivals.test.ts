import { expect } from 'chai';
import { Passport } from '../../../../../atp/identity/passport.ts';
import { storeNameOf } from '../../../../../contexts/runtime/core/network/peers.ts';
import { ask } from '../../../../../contexts/runtime/core/network/wire.ts';
import type { AgletProxy } from '../../../../../lib/aglet-proxy.ts';
import { rejectionOf } from '../../../../support/scratch.ts';
import { tell, useHosts } from './hosts.ts';

describe("a visited host, at the aglet's home", () => {
  const startHosts = useHosts();

  async function visited() {
    const { a, b } = await startHosts();
    const [visitor, bystander] = [await a.create(), await a.create()];
    await visitor.dispatch(b.url);
    const passport = Passport.verify(b.rowOf(visitor)?.passport ?? '');
    const link = await b.endpoint.connect(a.url);
    let seq = 0;
    const attempt = () => ({ destination: storeNameOf(link.peer), seq: ++seq, floor: 0 });
    const dispatch = async (
      shown: Passport,
      hop: number,
      snapshot = b.store.aglets.checkpointOf(passport.id).snapshot,
    ) => {
      await ask(link, 'ADMIT', { passport: String(passport) });
      const fields = { ...attempt(), hop, passport: String(shown), from: b.url };
      const answer = await ask(link, 'DISPATCH', fields, { payload: Buffer.from(snapshot) });
      return answer.verdict === 'refused' ? answer.reason : answer.verdict;
    };
    const offspring = (id: string) =>
      passport.forOffspring(b.identity, { id, className: 'Traveller', home: b.url, createdAt: 0 });
    return { a, b, visitor, bystander, passport, link, attempt, dispatch, offspring };
  }
  const idOf = (aglet: AgletProxy) => String(aglet.getAgletID());

  it("can speak as the visitor, but not for itself, and cannot control the owner's other aglets", async () => {
    const { a, b, bystander, passport, link } = await visited();
    const target = { id: idOf(bystander), hop: 0, passport: String(passport) };
    expect(await ask(link, 'MESSAGE', { ...target, request: { op: 'describe' } })).to.have.property('description');
    expect((await rejectionOf(ask(link, 'LIST', {}))).message).to.include(`aglets trust ${b.identity.owner}`);
    await a.trust(b);
    expect((await rejectionOf(ask(link, 'MESSAGE', { ...target, request: { op: 'dispose' } }))).name).to.equal(
      'SecurityException',
    );
    expect((await rejectionOf(ask(link, 'RETRACT', { ...target, to: b.url }))).name).to.equal('SecurityException');
  });

  it('cannot fetch code that it was not offered', async () => {
    const { passport, link } = await visited();
    expect((await rejectionOf(ask(link, 'FETCH', { bundle: passport.bundle }))).message).to.include('not been offered');
  });

  it("cannot give an offspring another aglet's id, or one that the store would cut short", async () => {
    const { a, bystander, dispatch, offspring } = await visited();
    expect(await dispatch(offspring(idOf(bystander)), 5)).to.include('belongs to another aglet');
    expect(await dispatch(offspring('0123456789abcdef\0tail'), 5)).to.include('malformed id');
    expect(a.store.aglets.present()).to.have.length(1);
    expect(await tell(bystander, 'count')).to.equal(1);
  });

  it('cannot send the visitor back as of an earlier hop, twice, or with unreadable state', async () => {
    const { passport, dispatch } = await visited();
    expect(await dispatch(passport, 1)).to.include('has been there since');
    expect(await dispatch(passport, 2, '{"format":99}')).to.include('format 99');
    expect(await dispatch(passport, 2)).to.equal('accepted');
    expect(await dispatch(passport, 3)).to.include('there already');
  });

  it('gets no verdict before it is admitted, or for another store', async () => {
    const { a, link, attempt } = await visited();
    expect((await rejectionOf(ask(link, 'RESOLVE', attempt()))).message).to.include('never admitted');
    const misaddressed = { ...attempt(), destination: 'another' };
    expect((await rejectionOf(ask(link, 'RESOLVE', misaddressed))).message).to.include('another store');
    expect(a.sql('SELECT * FROM receipts')).to.deep.equal([]);
  });

  it('gets a status for an unknown method and for a malformed body', async () => {
    const { link } = await visited();
    const statusOf = async (method: string, body: string) =>
      (await link.request({ method, context: '', body: Buffer.from(body) })).status;
    expect(await statusOf('TELEPORT', '{}')).to.equal(401);
    for (const body of ['', '{', 'null', '{"seq":-1}']) expect(await statusOf('DISPATCH', body)).to.equal(300);
  });
});
