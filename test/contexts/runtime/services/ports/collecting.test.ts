import { expect } from 'chai';
import { Passport } from '../../../../../atp/identity/passport.ts';
import { askPort } from '../../../../../contexts/runtime/services/ports/methods.ts';
import { eventually, rejectionOf } from '../../../../support/scratch.ts';
import { type Host, loseReply, loseRequest, tell, useHosts } from '../../core/handover/hosts.ts';
import { drained, holds, postAll, takeAll } from './post-hosts.ts';

describe('a port on a third server', () => {
  const startHosts = useHosts();

  /** A posts to a port at B, from which C collects. Nobody can dial C, and B does not trust it. */
  async function mailbox(limits = {}) {
    const { a, b, c } = await startHosts(limits);
    for (const host of [a, b]) host.cannotReach.add(c);
    await b.context.getPort('inbox').open([a.identity.owner], { collectors: [c.identity.owner] });
    const ref = { port: 'inbox', address: b.url };
    const collect = (host = c) => host.runtime.portService.collector.collect(ref);
    const postAglet = async () => {
      const aglet = await a.create();
      await tell(aglet, 'count');
      await a.context.getPort('inbox', b.url).postAglet(aglet);
      return aglet;
    };
    return { a, b, c, ref, collect, postAglet };
  }
  const idsOn = (host: Host) => host.runtime.residents.list().map(({ id, state }) => `${id} ${state}`);

  it('gives its collector a port like any new one', async () => {
    const { c, collect } = await mailbox();
    await collect();
    await c.context.getPort('inbox').open();
    expect(c.store.ports.get('inbox')).to.deep.include({ senders: [], takesAglets: true });
  });

  describe('keeps an aglet', () => {
    it('that was posted while it was down, and its collector runs it with its state', async () => {
      const { a, b, c, collect, postAglet } = await mailbox();
      await b.crash();
      const aglet = await postAglet();
      await a.restart();
      expect(idsOn(a)).to.deep.equal([`${aglet.getAgletID()} posted`]);
      await b.start();
      await a.sees(aglet, 'gone', 1);
      await b.restart();
      expect(await collect()).to.deep.include({ aglets: [String(aglet.getAgletID())], left: 0 });
      expect(await tell(c.proxyFor(aglet), 'count')).to.equal(2);
      expect([idsOn(a), idsOn(b), a.store.outbox.all()]).to.deep.equal([[], [], []]);
      expect(Passport.verify(c.rowOf(aglet)?.passport ?? '').hosts).to.deep.equal([b.identity.owner, c.identity.owner]);
      await c.proxyFor(aglet).dispatch(a.url);
    });

    it('from running there, whatever its owner or the operator asks', async () => {
      const { a, b, postAglet } = await mailbox();
      const aglet = await postAglet();
      await a.sees(aglet, 'gone');
      for (const proxy of [aglet, b.proxyFor(aglet)]) {
        const asks = [
          () => proxy.activate(),
          () => proxy.deactivate(1),
          () => proxy.clone(),
          () => proxy.dispatch(b.url),
        ];
        for (const request of [...asks, () => tell(proxy, 'count')]) {
          expect((await rejectionOf(request())).message).to.include('waits in the port "inbox"');
        }
      }
      expect(idsOn(b)).to.deep.equal([`${aglet.getAgletID()} posted`]);
    });

    it('until its owner retracts it or disposes of it', async () => {
      const { a, b, postAglet } = await mailbox();
      const [wanted, unwanted] = [await postAglet(), await postAglet()];
      await holds(b, 2);
      await drained(a);
      await unwanted.dispose();
      expect(await tell(await a.context.retractAglet(b.url, wanted.getAgletID()), 'count')).to.equal(2);
      await holds(b, 0);
    });

    for (const [what, fault] of Object.entries({ request: loseRequest, reply: loseReply })) {
      it(`once, though the ${what} of each hand-over is lost and all three restart`, async () => {
        const { a, b, c, collect, postAglet } = await mailbox();
        Object.assign(b.faults, { DISPATCH: fault, RESOLVE: loseRequest });
        Object.assign(c.faults, { DISPATCH: fault, RESOLVE: loseRequest });
        const aglet = await postAglet();
        await eventually(() => expect(b.countOf('RESOLVE')).to.be.above(0));
        await a.crash();
        await b.restart();
        Object.assign(b.faults, { DISPATCH: undefined, RESOLVE: undefined });
        await a.start();
        await a.sees(aglet, 'gone');
        const first = collect().catch(() => {});
        await eventually(() => expect(c.countOf('RESOLVE')).to.be.above(0));
        await Promise.all([b.restart(), c.restart(), first]);
        Object.assign(c.faults, { DISPATCH: undefined, RESOLVE: undefined });
        expect(await collect()).to.include({ left: 0 });
        expect([idsOn(a), idsOn(b), idsOn(c)]).to.deep.equal([[], [], [`${aglet.getAgletID()} active`]]);
      });
    }

    it('that the collector refuses, and hands out what is behind it', async () => {
      const { a, b, c, collect, postAglet } = await mailbox();
      await b.context.getPort('inbox').postAglet(await b.create());
      await holds(b, 1);
      const welcome = await postAglet();
      await postAll(a, b, 'behind');
      await holds(b, 3);
      const { refusals, ...rest } = await collect();
      expect(rest).to.deep.equal({ aglets: [String(welcome.getAgletID())], posts: 1, left: 1 });
      expect(refusals.join()).to.include(`aglets trust ${b.identity.owner}`);
      await c.trust(b);
      expect(await collect()).to.include({ left: 0 });
    });

    it('for its own server to collect, if that chooses to', async () => {
      const { a, b, postAglet } = await mailbox();
      await a.sees(await postAglet(), 'gone');
      await postAll(b, b, 'stays');
      await holds(b, 2);
      const { aglets } = await b.context.getPort('inbox').collect();
      expect(await Promise.all(aglets.map((aglet) => tell(aglet, 'count')))).to.deep.equal([2]);
      expect(await takeAll(b)).to.deep.equal(['stays']);
    });

    it('out while it is full, without setting it aside', async () => {
      const { a, b, collect, postAglet } = await mailbox({ backlogCount: 1, postPatienceMs: 5 });
      await a.sees(await postAglet(), 'gone');
      const second = await postAglet();
      await a.says('is full');
      await collect();
      await b.sees(second, 'here');
    });
  });

  describe('hands out posts', () => {
    it('in order and with their senders, however many there are', async () => {
      const { a, b, c, collect } = await mailbox();
      const values = Array.from({ length: 101 }, (_, index) => index);
      await Promise.all(values.map((value) => postAll(a, b, value)));
      await drained(a);
      expect(await collect()).to.include({ posts: 101, left: 0 });
      expect(await c.context.getPort('inbox').take()).to.include({ value: 0, owner: a.identity.owner });
      expect(await takeAll(c)).to.deep.equal(values.slice(1));
    });

    it('in rounds whose answer is waited for long only if a large post has been announced', async () => {
      const { a, b, c, collect } = await mailbox();
      const values = [1, 'x'.repeat(200_000), 2];
      await postAll(a, b, ...values);
      await drained(a);
      const link = await c.endpoint.connect(b.url);
      const request = link.request.bind(link);
      const minutes: number[] = [];
      link.request = (asked, options) => {
        if (asked.method === 'COLLECT') minutes.push((options?.timeoutMs ?? 0) / 60_000);
        return request(asked, options);
      };
      expect(await collect()).to.include({ posts: 3, left: 0 });
      expect(await takeAll(c)).to.deep.equal(values);
      expect(minutes).to.have.length(2);
      expect(minutes[0]).to.be.below(1.5);
      expect(minutes[1]).to.be.above(7);
    });

    for (const [what, fault] of Object.entries({ request: loseRequest, reply: loseReply })) {
      it(`once, and to nobody else, when the ${what} is lost`, async () => {
        const { a, b, c, collect } = await mailbox();
        await postAll(a, b, 1, 2, 3);
        await drained(a);
        c.faults.DELIVER = fault;
        expect((await collect()).obstacle).to.include('Bad gateway');
        delete c.faults.DELIVER;
        await Promise.all([b.restart(), c.restart()]);
        expect((await b.context.getPort('inbox').take())?.value).to.equal(2);
        await collect();
        expect([await takeAll(c), await takeAll(b)]).to.deep.equal([[1, 3], []]);
      });
    }

    it("only as the collector's own port has room", async () => {
      const { a, b, c, collect } = await mailbox();
      await c.context.getPort('inbox').open([], { maxCount: 1 });
      await postAll(a, b, 1, 2);
      await drained(a);
      expect((await collect()).obstacle).to.include('is full');
      expect(await takeAll(c)).to.deep.equal([1]);
      await collect();
      expect(await takeAll(c)).to.deep.equal([2]);
    });

    it('only to those whom it names, and only when they ask', async () => {
      const { a, b, c, collect } = await mailbox();
      expect((await rejectionOf(collect(a))).message).to.include(`--collector ${a.identity.owner}`);
      await b.context.getPort('inbox').open([], { collectors: 'anyone' });
      expect((await rejectionOf(collect(c))).message).to.include('does not trust');
      const unasked = {
        port: 'inbox',
        seq: 1,
        type: 'value',
        sender: '0'.repeat(16),
        owner: b.identity.owner,
      } as const;
      const refusal = await rejectionOf(askPort(await b.endpoint.connect(a.url), 'DELIVER', unasked));
      expect(refusal.message).to.include('is not collecting');
    });
  });

  it('serves a standing order at once, asks nothing while idle, and goes on after restarts of both', async () => {
    const { a, b, c, ref, postAglet } = await mailbox();
    await c.runtime.portService.followed.follow(ref);
    await eventually(() => expect(b.countOf('AWAIT')).to.equal(1));
    await postAll(a, b, 1);
    await eventually(() => expect(b.countOf('AWAIT')).to.equal(2));
    expect(await takeAll(c)).to.deep.equal([1]);
    expect(b.countOf('COLLECT')).to.equal(2);
    await b.crash();
    await c.says('is held up');
    await c.restart();
    const aglet = await postAglet();
    await b.start();
    await c.sees(aglet, 'here');
    expect(await c.runtime.portService.followed.unfollow(ref)).to.equal(true);
    await c.restart();
    expect(c.runtime.portService.followed.list()).to.deep.equal([]);
  });
});
