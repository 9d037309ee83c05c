import { expect } from 'chai';
import { eventually, rejectionOf } from '../../../../support/scratch.ts';
import { type Host, loseReply, loseRequest, tell, useHosts } from '../../core/handover/hosts.ts';
import { drained, takeAll } from '../ports/post-hosts.ts';

describe("a visitor's posts", () => {
  const startHosts = useHosts();
  const controlOf = (host: Host) => host.runtime.portService.outboxControl;
  const entriesOf = (host: Host) => controlOf(host).list();
  const statesOf = (host: Host) => entriesOf(host).map(({ state }) => state);
  const releaseAll = (host: Host) => controlOf(host).release(entriesOf(host).map(({ seq }) => seq));
  const auditedOf = (host: Host) => host.runtime.audit.list({ limit: 100, events: ['posted'] });

  /** An aglet of A is on B, and can post to A's port. */
  async function startVisit() {
    const { a, b, c } = await startHosts();
    await a.context.getPort('inbox').open([], { takesAglets: true });
    const visit = async () => (await a.create()).dispatch(b.url);
    const aglet = await visit();
    const post = (values: unknown[], sender = aglet) => tell(sender, 'send', { to: a.url, values });
    return { a, b, c, aglet, visit, post };
  }

  it('stay after untrust, a restart and new trust, and are logged only when they are released', async () => {
    const { a, b, visit, post } = await startVisit();
    b.cannotReach.add(a);
    await post([1, 2]);
    await b.runtime.enforcer.untrust(a.identity.owner);
    b.cannotReach.clear();
    await b.restart();
    await b.says('The outbox holds back 2 posts');
    await b.trust(a);
    await b.runtime.enforcer.review();
    await post([3], await visit());
    await drained(b);
    expect([await takeAll(a), statesOf(b)]).to.eql([[3], ['held', 'held']]);
    expect(await auditedOf(b)).to.have.length(1);

    expect((await rejectionOf(controlOf(b).retry([entriesOf(b)[0].seq]))).message).to.include('aglets outbox release');
    const releasedAt = Date.now();
    await releaseAll(b);
    await drained(b);
    expect(await takeAll(a)).to.eql([1, 2]);
    expect((await auditedOf(b)).filter(({ at }) => at >= releasedAt)).to.have.length(2);
  });

  it('stay under their quota through untrust and a release', async () => {
    const { a, b, post } = await startVisit();
    b.cannotReach.add(a);
    await post([1]);
    const terms = { key: a.identity.owner, domain: 'sandbox', sites: 'all', policy: { bytesPerDay: 0 } } as const;
    await b.store.commit(() => b.store.trust.put(terms));
    await b.runtime.enforcer.review();
    b.cannotReach.clear();
    await b.says('bytes-per-day');
    await b.runtime.enforcer.untrust(a.identity.owner);
    expect(statesOf(b)).to.eql(['held']);
    await releaseAll(b);
    await eventually(() => expect(entriesOf(b)[0].reason).to.include('a day'));
    expect([statesOf(b), a.countOf('POST'), await auditedOf(b)]).to.eql([['waiting'], 0, []]);
  });

  it('leave on release while their owner is untrusted, unless it is untrusted once more first', async () => {
    const { a, b, post } = await startVisit();
    b.cannotReach.add(a);
    await post([1]);
    for (const _ of [1, 2]) {
      await b.runtime.enforcer.untrust(a.identity.owner, { keep: true });
      expect(statesOf(b)).to.eql(['held']);
      await releaseAll(b);
    }
    b.cannotReach.clear();
    await drained(b);
    expect(await takeAll(a)).to.eql([1]);
  });

  it("stay within their owner's reach after a release", async () => {
    const { a, b, c, aglet } = await startVisit();
    await c.context.getPort('inbox').open('anyone');
    await Promise.all([b.trust(c), c.trust(b)]);
    await b.context.getAgletProxiesAt(c.url);
    b.cannotReach.add(c);
    await tell(aglet, 'send', { to: c.url, values: [1] });
    await b.runtime.enforcer.evict(String(aglet.getAgletID()), { keep: true });
    const terms = { key: a.identity.owner, domain: 'sandbox', sites: 'all', policy: { reach: 'home' } } as const;
    await b.store.commit(() => b.store.trust.put(terms));
    await b.runtime.enforcer.review();
    b.cannotReach.clear();
    await releaseAll(b);
    await eventually(() => expect(entriesOf(b)[0]?.reason).to.include('does not let'));
    expect([statesOf(b), await takeAll(c)]).to.eql([['waiting'], []]);
  });

  it("are held when their aglet is evicted, and its owner's other aglets' pass them", async () => {
    const { a, b, aglet, visit, post } = await startVisit();
    const other = await visit();
    b.cannotReach.add(a);
    await post([1]);
    await post([2], other);
    await b.runtime.enforcer.evict(String(aglet.getAgletID()), { keep: true });
    b.cannotReach.clear();
    await drained(b);
    expect(await takeAll(a)).to.eql([2]);
    expect(entriesOf(b).map(({ reason }) => reason)).to.eql(['Its aglet was evicted.']);
    await controlOf(b).discard([entriesOf(b)[0].seq]);
    expect(await auditedOf(b)).to.have.length(1);
  });

  for (const [lost, fault] of Object.entries({ offer: loseRequest, acknowledgement: loseReply })) {
    for (const isPassed of [false, true]) {
      it(`arrive once if held with the ${lost} lost, ${isPassed ? 'passed by another ' : ''}and released`, async () => {
        const { a, b, aglet, visit, post } = await startVisit();
        const other = await visit();
        a.faults.POST = (handle) => {
          b.cannotReach.add(a);
          delete a.faults.POST;
          return fault(handle);
        };
        await post([1]);
        await b.says('wait here');
        await b.runtime.enforcer.evict(String(aglet.getAgletID()), { keep: true });
        b.cannotReach.clear();
        if (isPassed) await post([2], other);
        await drained(b);
        await releaseAll(b);
        await drained(b);
        expect(await takeAll(a)).to.have.members(isPassed ? [1, 2] : [1]);
      });
    }
  }

  for (const sites of [['https://example.org/'], []]) {
    it(`${sites.length > 0 ? 'are held' : 'still go home'} after the end of a class that could read ${sites.length} sites`, async () => {
      const { b: teacher, c: student } = await startHosts();
      const word = String(await teacher.runtime.classroom.teacher.invite(600_000, { name: '', sites }));
      await student.runtime.classroom.student.join(word, { name: '', sites: [] });
      await student.context.getPort('inbox').open();
      const aglet = await (await student.create()).dispatch(teacher.url);
      teacher.cannotReach.add(student);
      await tell(aglet, 'send', { to: student.url, values: [1] });
      await teacher.runtime.classroom.teacher.end(teacher.store.classroom.open()[0].id);
      teacher.cannotReach.clear();
      await drained(teacher);
      expect([statesOf(teacher), await takeAll(student)]).to.eql(sites.length > 0 ? [['held'], []] : [[], [1]]);
    });
  }

  it('include a posted aglet, which untrust does not send home and its owner cannot fetch', async () => {
    const { a, b, aglet } = await startVisit();
    b.cannotReach.add(a);
    await b.context.getPort('inbox', a.url).postAglet(b.proxyFor(aglet));
    expect(await b.runtime.enforcer.untrust(a.identity.owner)).to.eql([]);
    b.cannotReach.clear();
    expect((await rejectionOf(a.context.retractAglet(b.url, aglet.getAgletID()))).message).to.include('operator keeps');
    expect(statesOf(b)).to.eql(['held']);
    await releaseAll(b);
    await a.sees(aglet, 'here');
  });

  it("are not collected from the host's port after untrust, by their owner or by another", async () => {
    const { a, b, c, aglet } = await startVisit();
    await b.context.getPort('inbox').open('anyone', { collectors: [a.identity.owner, c.identity.owner] });
    await tell(aglet, 'send', { to: b.url, values: [1] });
    await drained(b);
    await b.context.getPort('inbox').post(2);
    await drained(b);
    await b.runtime.enforcer.untrust(a.identity.owner, { keep: true });
    expect((await rejectionOf(a.context.getPort('inbox', b.url).collect())).message).to.include('does not trust');
    expect((await c.context.getPort('inbox', b.url).collect()).problems.join()).to.include('no longer lets it leave');
    expect([await takeAll(c), await takeAll(b)]).to.eql([[2], [1]]);
  });
});
