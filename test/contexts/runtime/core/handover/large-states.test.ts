import { expect } from 'chai';
import { Passport } from '../../../../../atp/identity/passport.ts';
import { storeNameOf } from '../../../../../contexts/runtime/core/network/peers.ts';
import { ask, Unknown } from '../../../../../contexts/runtime/core/network/wire.ts';
import { writeDelta } from '../../../../../contexts/runtime/store/deltas/delta.ts';
import { hashOfState } from '../../../../../contexts/runtime/store/tables/state-table.ts';
import type { AgletProxy } from '../../../../../lib/index.ts';
import type { Hoard } from '../../../../support/aglets/hoarder.ts';
import { bytesWrittenBy, HOARDS, hoarderFile } from '../../../../support/hoards.ts';
import { eventually } from '../../../../support/scratch.ts';
import { type Host, loseReply, tell, useHosts } from './hosts.ts';

const SIZE = 2 ** 19;
const SMALL = 20_000;

describe('An aglet with a large state', () => {
  const startHosts = useHosts();
  let file: string;
  before(async () => {
    file = await hoarderFile();
  });

  async function hoarderAt(host: Host, hoard: Hoard = 'a string') {
    const aglet = await host.context.createAglet(file, null, [hoard, SIZE]);
    await tell(aglet, 'read');
    return aglet;
  }
  const idOf = (aglet: AgletProxy) => String(aglet.getAgletID());
  const snapshotAt = (host: Host, aglet: AgletProxy) => host.store.aglets.checkpointOf(idOf(aglet)).snapshot;
  const keptAt = (host: Host, { identity }: Host) => host.store.aglets.holdingsOf(identity.owner).kept;

  for (const hoard of HOARDS) {
    it(`stores and sends only what has changed, also round a ring and over restarts: ${hoard}`, async () => {
      const { a, b, c } = await startHosts();
      const aglet = await hoarderAt(a, hoard);
      await aglet.dispatch(b.url);
      await tell(aglet, 'read');
      expect(await bytesWrittenBy(b.file, () => tell(aglet, 'change'))).to.be.within(1, 64_000);
      await b.restart();
      await b.proxyFor(aglet).dispatch(c.url);
      await tell(c.proxyFor(aglet), 'change');
      const sent = snapshotAt(c, aglet);
      await a.restart();
      await a.context.retractAglet(c.url, aglet.getAgletID());
      expect(snapshotAt(a, aglet)).to.equal(sent);
      await a.proxyFor(aglet).dispatch(b.url);
      expect(await tell(a.proxyFor(aglet), 'change')).to.equal(3);
      expect(b.dispatchSizes[0]).to.be.above(SIZE / 2);
      expect(a.dispatchSizes).to.have.length(1);
      expect(b.dispatchSizes).to.have.length(2);
      expect(Math.max(a.dispatchSizes[0], b.dispatchSizes[1])).to.be.below(30_000);
    });
  }

  const LOSSES: Record<string, (host: Host) => unknown> = {
    dropped: ({ store }) => store.states.forgetOld(Infinity),
    'cut short': ({ store }) => store.run("UPDATE state_steps SET stamp = 'x', delta = x'01'"),
    damaged: ({ store }) => store.run("UPDATE state_steps SET stamp = 'x', delta = zeroblob(length(delta))"),
  };
  for (const [how, lose] of Object.entries(LOSSES)) {
    it(`comes whole to a host that has ${how} the older state`, async () => {
      const { a, b } = await startHosts();
      const aglet = await hoarderAt(a);
      await aglet.dispatch(b.url);
      await tell(aglet, 'change');
      const sent = snapshotAt(b, aglet);
      await a.store.commit(() => lose(a));
      await aglet.dispatch(a.url);
      expect(a.dispatchSizes.map((size) => size < SMALL)).to.eql([true, false]);
      await a.restart();
      expect(snapshotAt(a, aglet)).to.equal(sent);
    });
  }

  it('comes back as a delta before its departure is settled, and once only if the verdict is lost', async () => {
    const { a, b } = await startHosts();
    const aglet = await hoarderAt(a);
    const held = b.hold('DISPATCH', 'reply');
    const leaving = aglet.dispatch(b.url);
    await held.reached;
    a.faults.DISPATCH = loseReply;
    await b.proxyFor(aglet).dispatch(a.url);
    held.release();
    await leaving;
    expect(a.dispatchSizes.map((size) => size < SMALL)).to.eql([true]);
    expect(await tell(a.proxyFor(aglet), 'change')).to.equal(1);
  });

  it('leaves only so much behind, and nothing once it has ended there or become small', async () => {
    const { a, b } = await startHosts({ keptStateSize: 2.5 * SIZE });
    const aglets = [await hoarderAt(a), await hoarderAt(a), await hoarderAt(a)];
    for (const aglet of aglets) await aglet.dispatch(b.url);
    await eventually(() => expect(keptAt(a, a)).to.be.within(1.5 * SIZE, 2.5 * SIZE));
    await tell(aglets[1], 'drop');
    for (const aglet of aglets.slice(1)) await aglet.dispatch(a.url);
    await aglets[2].dispose();
    expect(a.sql('SELECT id FROM states UNION SELECT id FROM state_steps')).to.eql([]);
  });

  it("leaves a state that counts against its owner's quota, and gives way to what is needed", async () => {
    const { a, b } = await startHosts();
    const policy = { storage: 1.5 * SIZE };
    await b.store.commit(() => b.store.trust.put({ key: a.identity.owner, domain: 'sandbox', sites: 'all', policy }));
    const [first, second] = [await hoarderAt(a), await hoarderAt(a)];
    await first.dispatch(b.url);
    await first.dispatch(a.url);
    expect(b.runtime.quotas.usage().find(({ owner }) => owner === a.identity.owner)?.storage.used).to.be.above(
      SIZE * 0.8,
    );
    await second.dispatch(b.url);
    await eventually(() => expect(keptAt(b, a)).to.equal(0));
  });

  it('has a clone with a state of its own', async () => {
    const { a } = await startHosts();
    const aglet = await hoarderAt(a);
    const clone = await aglet.clone();
    await tell(clone, 'change');
    await aglet.dispose();
    await a.restart();
    expect(await tell(a.proxyFor(clone), 'change')).to.equal(2);
  });

  it('tells later hosts nothing by which to test a guess at what it has erased', async () => {
    const { a, b, c } = await startHosts();
    const aglet = await hoarderAt(a);
    await aglet.dispatch(b.url);
    await tell(aglet, 'change');
    await aglet.dispatch(c.url);
    const told = JSON.stringify(c.sql('SELECT origins FROM states'));
    expect(told).to.include(a.store.id);
    expect(told).not.to.include(hashOfState(a.store.states.read(idOf(aglet))));
  });

  it('can go to a host of which it was given a false origin', async () => {
    const { a, b } = await startHosts();
    const aglet = await hoarderAt(a);
    const store = storeNameOf((await a.endpoint.connect(b.url)).peer);
    await a.store.commit(() =>
      a.store.states.setOrigins(idOf(aglet), [{ store, hash: 'x', spans: [[0, 2 ** 31, 99]] }]),
    );
    await aglet.dispatch(b.url);
    expect(await tell(aglet, 'change')).to.equal(1);
  });

  it('leaves a state on which no other aglet can build, and at which there is only one guess', async () => {
    const { a, b } = await startHosts();
    const [aglet, other] = [await hoarderAt(a), await a.create()];
    const state = a.store.states.read(idOf(aglet));
    for (const each of [aglet, other]) await each.dispatch(b.url);
    const [{ base }] = a.sql('SELECT hash AS base FROM states') as { base: string }[];
    const link = await b.endpoint.connect(a.url);
    const payload = Buffer.concat([Buffer.from('{"format":2}\n'), writeDelta(state.subarray(0, 1), [[0, 0, 1]])]);
    async function guess(as: AgletProxy, first: string) {
      const passport = String(Passport.verify(b.rowOf(as)?.passport ?? ''));
      await ask(link, 'ADMIT', { passport });
      const delta = { base, hash: hashOfState(Buffer.from(first)) };
      const fields = { destination: storeNameOf(link.peer), seq: 1, floor: 0, hop: 2, passport, from: b.url, delta };
      return ask(link, 'DISPATCH', fields, { payload }).catch((error) => error);
    }
    expect(await guess(other, '{')).to.be.instanceOf(Unknown);
    expect(a.sql('SELECT 1 FROM states WHERE hash NOT NULL')).to.have.length(1);
    expect(await guess(aglet, 'x')).to.be.instanceOf(Unknown);
    expect(await guess(aglet, '{')).to.be.instanceOf(Unknown);
  });
});
