import { expect } from 'chai';
import { Store } from '../../../../../contexts/runtime/store/store.ts';
import type { AuditEvent } from '../../../../../contexts/runtime/store/tables/audit-entry.ts';
import { eventually, rejectionOf } from '../../../../support/scratch.ts';
import { type Host, loseRequest, tell, useHosts } from '../../core/handover/hosts.ts';

describe('the audit log', () => {
  const startHosts = useHosts();
  const entriesOf = (host: Host, ...events: AuditEvent[]) =>
    host.runtime.audit.list({ limit: 100, events: events.length > 0 ? events : undefined });

  it("tells a visitor's whole stay in order, and nothing of the server's own aglets", async () => {
    const { a, b } = await startHosts();
    await a.context.getPort('inbox').open();
    const aglet = await (await a.create()).dispatch(b.url);
    await tell(aglet, 'send', { to: a.url, values: ['news'] });
    await eventually(() => expect(b.store.outbox.all()).to.eql([]));
    const copy = await aglet.clone();
    await copy.dispose();
    await a.context.retractAglet(b.url, aglet.getAgletID());

    const entries = (await entriesOf(b)).filter(({ event }) => event !== 'answered');
    expect(entries.map(({ event }) => event)).to.deep.equal(['arrived', 'posted', 'born', 'ended', 'left']);
    const [arrived, posted, born, , left] = entries;
    expect(arrived).to.include({ owner: a.identity.owner, aglet: String(aglet.getAgletID()), className: 'Traveller' });
    expect(posted?.place).to.include('port inbox');
    expect(born?.detail).to.equal(`clone of ${aglet.getAgletID()}`);
    expect(left?.place).to.equal(arrived?.place);
    expect([arrived, posted, left].map((entry) => entry?.bytes)).to.satisfy((sizes) => sizes.every((size) => size > 0));
    expect(await entriesOf(a)).to.deep.equal([]);
  });

  it('keeps arrivals and posts through a crash', async () => {
    const { a, b } = await startHosts();
    await a.context.getPort('inbox').open();
    const aglet = await (await a.create()).dispatch(b.url);
    await tell(aglet, 'send', { to: a.url, values: [1, 2] });
    await eventually(() => expect(b.store.outbox.all()).to.eql([]));
    await b.restart();
    expect(await entriesOf(b, 'arrived', 'posted')).to.have.length(3);
  });

  it('says so when an aglet that was sent away has stayed', async () => {
    const { a, b } = await startHosts();
    const aglet = await (await a.create()).dispatch(b.url);
    a.faults.DISPATCH = loseRequest;
    await rejectionOf(aglet.dispatch(a.url));
    await eventually(async () => {
      expect((await entriesOf(b, 'left', 'stayed')).map(({ event }) => event)).to.deep.equal(['left', 'stayed']);
    });
  });

  it('counts like events together', async () => {
    const { b } = await startHosts();
    for (let time = 0; time < 3; time++) b.runtime.audit.tally({ event: 'messaged', owner: 'key', bytes: 10 });
    const [entry, another] = await entriesOf(b);
    expect(entry).to.include({ count: 3, bytes: 30 });
    expect(another).to.equal(undefined);
  });

  it('keeps what it has gathered when a transaction fails, and stores it once', async () => {
    const { b } = await startHosts();
    const { audit } = b.runtime;
    audit.tally({ event: 'messaged', owner: 'key' });
    const failing = b.store.commit(() => {
      audit.write({ event: 'arrived', owner: 'key' });
      throw new Error('No.');
    });
    await rejectionOf(failing);
    b.sql("CREATE TRIGGER broken BEFORE INSERT ON audit BEGIN SELECT raise(ABORT, 'broken'); END");
    await audit.save();
    await b.says('cannot be stored');
    b.sql('DROP TRIGGER broken');
    await b.store.commit(() => audit.write({ event: 'left', owner: 'key' }));
    expect((await entriesOf(b)).map(({ event, count }) => `${event} ${count}`)).to.eql(['messaged 1', 'left 1']);
  });

  it("lets a flood wash out only its own owner's entries of its own kind", async () => {
    const store = new Store(':memory:');
    await store.commit(() => {
      store.audit.add({ event: 'arrived', owner: 'loud' }, 1, 1, 1000);
      store.audit.add({ event: 'posted', owner: 'quiet' }, 1, 1, 1000);
      for (let bytes = 1; bytes <= 100; bytes++) store.audit.add({ event: 'posted', owner: 'loud', bytes }, 2, 1, 1000);
    });
    const entries = store.audit.list({ limit: 1000 });
    store.close();
    expect(entries.length).to.be.below(12);
    expect(entries.slice(0, 2).map(({ event, owner }) => `${event} ${owner}`)).to.deep.equal([
      'arrived loud',
      'posted quiet',
    ]);
    expect(entries.at(-1)?.bytes).to.equal(100);
  });
});
