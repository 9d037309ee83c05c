import path from 'node:path';
import { expect } from 'chai';
import { Store } from '../../../../../contexts/runtime/store/store.ts';
import { copyDatabases } from '../../../../../contexts/tools/recovery/snapshots.ts';
import { AgletProxy } from '../../../../../lib/index.ts';
import { eventually, rejectionOf, scratchFolder } from '../../../../support/scratch.ts';
import { type Host, loseReply, loseRequest, tell, useHosts } from '../../core/handover/hosts.ts';

/** Copies the host's store, and returns how to start it again on that as a restored one. */
async function backUp(host: Host) {
  const folder = scratchFolder();
  await copyDatabases(path.dirname(host.file), folder, ['aglets.db']);
  return async () => {
    await host.crash();
    host.file = path.join(folder, 'aglets.db');
    const store = new Store(host.file);
    await store.commit(() => store.restoration.begin('restored'));
    store.close();
    await host.start();
  };
}

describe('a restored store', () => {
  const start = useHosts();
  const statesOn = ({ runtime }: Host) => runtime.residents.list().map(({ state }) => state);

  it('runs no aglet until it is released, and then each goes on as it was', async () => {
    const { a, b } = await start();
    const [runner, sleeper] = [await a.create(), await a.create()];
    await tell(runner, 'set', { count: 4 });
    await sleeper.deactivate(3_600_000);
    const wakeAt = a.store.aglets.nextWake();
    await (await backUp(a))();

    await a.says('in quarantine: 2');
    await rejectionOf(tell(a.proxyFor(runner), 'count'));
    expect([statesOn(a), a.store.aglets.nextWake()]).to.eql([['quarantined', 'quarantined'], undefined]);
    for (const { id } of a.runtime.restored.list()) await a.runtime.restored.release(id);
    expect([statesOn(a), a.store.aglets.nextWake()]).to.eql([['active', 'inactive'], wakeAt]);
    expect(a.runtime.restored.list()).to.eql([]);
    expect(await tell(await a.proxyFor(runner).dispatch(b.url), 'count')).to.equal(5);
  });

  it('lets nobody wake a copy, multiply it or take it away, but its owner may end it', async () => {
    const { a, b, c } = await start();
    const aglet = await (await a.create()).dispatch(b.url);
    const id = String(aglet.getAgletID());
    const bringBack = await backUp(b);
    await aglet.dispatch(c.url);
    await bringBack();

    // The shared proxy knows where the true aglet is.
    const copy = new AgletProxy({ id, address: b.url, home: b.url, hop: 0 }, a.runtime.operatorContext().link);
    const attempts = {
      activate: () => copy.activate(),
      deactivate: () => copy.deactivate(1),
      clone: () => copy.clone(),
      dispatch: () => copy.dispatch(a.url),
      post: () => copy.postTo({ port: 'inbox', address: a.url }),
      retract: () => a.context.retractAglet(b.url, aglet.getAgletID()),
      evict: () => b.runtime.enforcer.evict(id),
    };
    for (const [name, attempt] of Object.entries(attempts))
      expect((await rejectionOf(attempt())).message, name).to.include('aglets restored release');
    expect((await b.runtime.enforcer.untrust(a.identity.owner))[0]?.outcome).to.equal('kept');
    expect([a, b, c].map(statesOn)).to.eql([[], ['quarantined'], ['active']]);
    await copy.dispose();
    expect([a, b, c].map(statesOn)).to.eql([[], [], ['active']]);
  });

  it('lets the true aglet in once its copy is discarded', async () => {
    const { a, b } = await start();
    const aglet = await a.create();
    const bringBack = await backUp(a);
    await tell(await aglet.dispatch(b.url), 'count');
    await bringBack();
    await a.runtime.restored.discard(String(aglet.getAgletID()));
    expect(await tell(await a.context.retractAglet(b.url, aglet.getAgletID()), 'count')).to.equal(2);
  });

  it('does not resume an aglet that was leaving, and points to its destination once that is discarded', async () => {
    const { a, b } = await start();
    const aglet = await a.create();
    const id = String(aglet.getAgletID());
    Object.assign(b.faults, { DISPATCH: loseReply, RESOLVE: loseRequest });
    aglet.dispatch(b.url).catch(() => {});
    await a.says('is in doubt');
    await (await backUp(a))();
    delete b.faults.RESOLVE;

    expect([a.runtime.restored.list()[0]?.destination, statesOn(a)]).to.eql([b.url, ['quarantined']]);
    await a.runtime.restored.discard(id);
    expect(await a.runtime.tracer.where(id)).to.include({ state: 'here', host: b.url });
  });

  it('gives no verdict on a transfer to the store that it was', async () => {
    const { a, b } = await start();
    const bringBack = await backUp(b);
    Object.assign(b.faults, { DISPATCH: loseReply, RESOLVE: loseRequest });
    (await a.create()).dispatch(b.url).catch(() => {});
    await a.says('is in doubt');
    await bringBack();
    delete b.faults.RESOLVE;
    await eventually(() => expect(a.runtime.transfers.inDoubt()[0]?.problem).to.include('Another server'));
  });

  it('holds back a posted aglet, in the outbox and in the port, and queues it again on release', async () => {
    const { a, b, c } = await start();
    await b.context.getPort('inbox').open([a.identity.owner], { collectors: [c.identity.owner] });
    const aglet = await a.create();
    const id = String(aglet.getAgletID());
    const lastStep = async () => (await a.runtime.tracer.where(id)).trail.at(-1);
    const collect = async () =>
      (await c.runtime.portService.collector.collect({ port: 'inbox', address: b.url })).aglets;
    a.cannotReach.add(b);
    await a.context.getPort('inbox', b.url).postAglet(aglet);
    expect(await lastStep()).to.include({ host: a.url, state: 'waiting', port: 'inbox', isInOutbox: true });
    await (await backUp(a))();
    expect(a.store.outbox.all()).to.eql([]);

    a.cannotReach.clear();
    await a.runtime.restored.release(id);
    await a.sees(aglet, 'gone');
    expect(await lastStep()).to.include({ host: b.url, state: 'waiting', port: 'inbox' });
    await (await backUp(b))();
    expect(await collect()).to.eql([]);
    await b.runtime.restored.release(id);
    expect(await collect()).to.eql([id]);
  });

  it('does not hand a collector the same post again', async () => {
    const { a, b } = await start();
    await b.context.getPort('inbox').open([], { collectors: [a.identity.owner] });
    await tell(await b.create(), 'send', { to: b.url, values: ['once'] });
    await eventually(() => expect(b.store.ports.backlogOf('inbox').count).to.equal(1));
    const collect = () => a.runtime.portService.collector.collect({ port: 'inbox', address: b.url });
    a.faults.DELIVER = loseReply;
    await collect().catch(() => {});
    delete a.faults.DELIVER;
    await (await backUp(b))();
    await eventually(collect);
    expect([a, b].map(({ store }) => store.ports.backlogOf('inbox').count)).to.eql([1, 0]);
  });

  it('sends its waiting posts, but none twice', async () => {
    const { a, b } = await start();
    const [sender, taker] = [await a.create(), await b.create()];
    await tell(taker, 'open', 'anyone');
    b.faults.POST = loseReply;
    await tell(sender, 'send', { to: b.url, values: ['delivered', 'waiting'] });
    await a.says('wait here');
    await (await backUp(a))();
    delete b.faults.POST;

    await tell(await a.create(), 'send', { to: b.url, values: ['new'] });
    await eventually(() => expect(a.store.outbox.queues()).to.eql([]));
    for (let n = 0; n < 3; n++) await tell(taker, 'take');
    expect(await tell(taker, 'take')).to.eql(['delivered', 'waiting', 'new', undefined]);
  });
});
