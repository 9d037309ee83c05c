import { expect } from 'chai';
import { compileAglet } from '../../../../../contexts/runtime/bundler/compile.ts';
import { storeNameOf } from '../../../../../contexts/runtime/core/network/peers.ts';
import { ask } from '../../../../../contexts/runtime/core/network/wire.ts';
import { serialize } from '../../../../../lib/serialization.ts';
import { expectFailure } from '../../../../support/witness.ts';
import { loseReply, useHosts } from '../handover/hosts.ts';
import { FIRST, SECOND } from './versions.ts';

describe('An upgrade between servers', () => {
  const startHosts = useHosts();

  /** B holds A's counter. */
  async function visited() {
    const { a, b, c } = await startHosts();
    const aglet = await a.context.createAglet(FIRST, null);
    await aglet.dispatch(b.url);
    const upgrade = (by = a) => by.context.upgradeAglet(aglet, SECOND);
    return { a, b, c, aglet, upgrade, passport: b.rowOf(aglet)?.passport ?? '', add: () => aglet.sendMessage('add') };
  }

  it('needs no connection from the host to the owner', async () => {
    const { a, b, upgrade, add } = await visited();
    b.cannotReach.add(a);
    await upgrade();
    expect(await add()).to.eql(['total', 1]);
  });

  it('leaves the old code running if the signature is lost', async () => {
    const { a, upgrade, add } = await visited();
    a.faults.REISSUE = loseReply;
    await expectFailure(upgrade(), 'AgletException');
    expect(await add()).to.eql(['count', 1]);
  });

  it('can be repeated if its answer is lost, and migrates once', async () => {
    const { a, b, aglet, upgrade, add } = await visited();
    await add();
    b.faults.UPGRADE = loseReply;
    await expectFailure(upgrade(), 'AgletException');
    b.faults.UPGRADE = undefined;
    await upgrade();
    await aglet.dispatch(a.url);
    expect(await add()).to.eql(['total', 2]);
  });

  it('is refused to another owner whom the host trusts, before any code is fetched', async () => {
    const { b, c, upgrade } = await visited();
    await b.trust(c);
    await expectFailure(upgrade(c), 'SecurityException', 'Only its owner');
    expect(c.heard).not.to.include('FETCH');
  });

  it('is refused for a confined aglet, at home and where it was sent, and leaves it running', async () => {
    const { a, b } = await startHosts();
    const source = { bundle: await compileAglet(FIRST), rights: { sites: [], ports: ['digests'] } };
    const { id } = await a.runtime.factory.create({ source, className: null, init: serialize(null), context: '' });
    const aglet = a.context.getAgletProxy(a.url, id);
    await expectFailure(a.context.upgradeAglet(aglet, SECOND), 'SecurityException', 'works for an indexer');
    await aglet.dispatch(b.url);
    await expectFailure(a.context.upgradeAglet(aglet, SECOND), 'SecurityException', 'works for an indexer');
    // Its host refuses too, should the owner's server have no record of it.
    const asked = ask(await a.endpoint.connect(b.url), 'UPGRADE', { id, bundle: 'x' });
    await expectFailure(asked, 'SecurityException', 'works for an indexer');
    expect(await aglet.sendMessage('add')).to.eql(['count', 1]);
  });

  it('lets no other owner have an aglet held', async () => {
    const { a, b, c, aglet } = await visited();
    await b.trust(c);
    await aglet.dispatch(a.url);
    const fields = { id: String(aglet.getAgletID()), bundle: 'x', detain: true };
    await expectFailure(ask(await c.endpoint.connect(b.url), 'UPGRADE', fields), 'SecurityException', 'Only its owner');
  });

  it('gets a host no signature that the owner has not offered, and no way home for the old code', async () => {
    const { a, b, aglet, upgrade, passport } = await visited();
    const link = await b.endpoint.connect(a.url);
    await expectFailure(
      ask(link, 'REISSUE', { passport, className: 'Counter', bundle: 'x' }),
      'SecurityException',
      'not asked',
    );
    await upgrade();
    await ask(link, 'ADMIT', { passport });
    const fields = { destination: storeNameOf(link.peer), seq: 2 ** 52, floor: 0, hop: 9, from: b.url, passport };
    const payload = Buffer.from(b.store.aglets.checkpointOf(String(aglet.getAgletID())).snapshot);
    expect(await ask(link, 'DISPATCH', fields, { payload })).to.eql({
      verdict: 'refused',
      reason: 'Its owner has replaced that code since.',
    });
  });
});
