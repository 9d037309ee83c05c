import { expect } from 'chai';
import { Passport } from '../../../../../atp/identity/passport.ts';
import { askPort } from '../../../../../contexts/runtime/services/ports/methods.ts';
import { serialize } from '../../../../../lib/serialization.ts';
import { eventually, rejectionOf } from '../../../../support/scratch.ts';
import { type Host, tell, useHosts } from '../../core/handover/hosts.ts';
import { holds } from './post-hosts.ts';

const failureOf = async (promise: Promise<unknown>) => (await rejectionOf(promise)).message;

describe('those who share a server with ports', () => {
  const startHosts = useHosts();

  /** The passport of a new aglet of A's, once it is at B. */
  async function visitorOf(a: Host, b: Host) {
    const aglet = await (await a.create()).dispatch(b.url);
    return { aglet, passport: Passport.verify(b.rowOf(aglet)?.passport ?? '') };
  }
  const route = { address: '', port: 'inbox' };
  const post = async (from: Host, to: Host, passport: Passport, seq: number) => {
    const fields = { ...route, seq, type: 'value', passport: String(passport) } as const;
    return askPort(await from.endpoint.connect(to.url), 'POST', fields, { payload: Buffer.from(serialize(seq)) });
  };

  it("cannot post under the operator's id, nor under that of an aglet which the server knows", async () => {
    const { a, b } = await startHosts();
    await a.context.getPort('inbox').open();
    const { passport } = await visitorOf(a, b);
    const child = (id: string) => passport.forOffspring(b.identity, { id, className: 'C', home: b.url, createdAt: 0 });
    for (const id of ['0'.repeat(16), String((await a.create()).getAgletID())]) {
      expect(await failureOf(post(b, a, child(id), 1))).to.include('belongs to another sender');
    }
    await post(b, a, child('c'.repeat(16)), 1);
    await holds(a, 1);
  });

  it('get a share each of a port that the server reads, and are served in turn', async () => {
    const { a, b } = await startHosts({ backlogCount: 24 });
    const { ports, portService, operator } = a.runtime;
    await ports.open(operator, 'inbox', []);
    portService.inbox.screen('inbox', () => undefined);
    const [loud, quiet] = [(await visitorOf(a, b)).passport, (await visitorOf(a, b)).passport];
    for (const seq of [1, 2, 3]) await post(b, a, loud, seq);
    expect((await rejectionOf(post(b, a, loud, 4))).name).to.equal('PortFull');
    await post(b, a, quiet, 5);
    const order: string[] = [];
    const use = async ({ body }: { body: Uint8Array }) => order.push(Buffer.from(body).toString());
    while (await ports.consume(operator, 'inbox', use, { inTurn: true }));
    expect(order.indexOf(serialize(5))).to.be.oneOf([0, 1]);
    expect(order.filter((each) => each !== serialize(5))).to.eql([1, 2, 3].map((seq) => serialize(seq)));
  });

  it('keep the right to withdraw a post, however many a stranger has withdrawn', async () => {
    const { a, b, c } = await startHosts({ withdrawnCount: 2 });
    await a.context.getPort('inbox').open();
    const { passport } = await visitorOf(a, b);
    const { owner } = a.identity;
    const stranger = await c.endpoint.connect(a.url);
    for (const port of ['x', 'y', 'z']) await askPort(stranger, 'WITHDRAW', { address: '', port, seq: 1, owner });
    expect(a.store.marks.countWithdrawn()).to.equal(2);
    await askPort(await b.endpoint.connect(a.url), 'WITHDRAW', { ...route, seq: 1, owner, passport: String(passport) });
    expect((await rejectionOf(post(b, a, passport, 1))).name).to.equal('OfferWithdrawn');
  });

  it('cannot keep a name from the operator, nor take that of a server which dials in', async () => {
    const { a, b, c } = await startHosts();
    const { aglet, passport } = await visitorOf(a, b);
    const { ports, operator } = b.runtime;
    const visitor = { owner: passport.owner, passport };
    expect(await failureOf(ports.open(visitor, `for-${c.identity.owner}`, []))).to.include('is kept for the server');
    await tell(aglet, 'open', []);
    expect(await failureOf(ports.open(operator, 'inbox', []))).to.include('close it');
    await ports.close(operator, 'inbox');
    await ports.open(operator, 'inbox', []);
    expect(ports.get('inbox').owner).to.equal(b.identity.owner);
  });

  describe("cannot take a visitor out of another's port", () => {
    /** C's port at B holds a visitor of A's, and C collects. */
    async function collectOn(terms: object) {
      const { a, b, c } = await startHosts();
      await b.trust(c);
      const { aglet } = await visitorOf(a, b);
      await b.runtime.ports.open({ owner: c.identity.owner }, 'inbox', 'anyone', { takesAglets: true });
      await b.context.getPort('inbox').postAglet(b.proxyFor(aglet));
      await holds(b, 1);
      const collect = () => c.runtime.portService.collector.collect({ port: 'inbox', address: b.url });
      const allow = (policy: object) => b.runtime.policies.configure({ owners: { [a.identity.owner]: policy } });
      allow(terms);
      return { b, c, collect, allow };
    }

    it("when its owner's bytes are spent", async () => {
      const { collect, allow } = await collectOn({ bytesPerDay: 0 });
      expect((await collect()).refusals.join()).to.include('a day');
      allow({});
      expect((await collect()).aglets).to.have.length(1);
    });

    it('to a server beyond its reach, unless that is among its destinations', async () => {
      const { b, c, collect, allow } = await collectOn({ reach: 'home' });
      expect((await collect()).refusals.join()).to.include('does not let');
      await b.endpoint.connect(c.url);
      allow({ reach: 'home', destinations: [c.url] });
      await eventually(async () => expect((await collect()).aglets).to.have.length(1));
    });
  });
});
