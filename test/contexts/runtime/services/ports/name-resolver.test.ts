import { expect } from 'chai';
import { askPort } from '../../../../../contexts/runtime/services/ports/methods.ts';
import { eventually, rejectionOf } from '../../../../support/scratch.ts';
import { type Host, loseReply, loseRequest, tell, useHosts } from '../../core/handover/hosts.ts';
import { drained, holds, postAll, takeAll } from './post-hosts.ts';

describe("a port's name", () => {
  const startHosts = useHosts();

  /** A posts by name. The port is at B, whose owner also has the server `next`. */
  async function named() {
    const [{ a, b, c: next }, { b: one, c: two }] = await Promise.all([startHosts(), startHosts()]);
    next.identity = b.identity;
    for (const host of [a, b, next]) {
      host.repositories = [one.url, two.url];
      await Promise.all([host.restart(), one.trust(host), two.trust(host)]);
    }
    await register(b);
    return { a, b, next, one, two };
  }

  async function register(host: Host, addresses?: string[]) {
    await host.context.getPort('inbox').open('anyone');
    return host.runtime.portService.namePublisher.register('inbox', addresses);
  }

  it('is all that a sender needs, for posts and aglets, while one repository is down or all are', async () => {
    const { a, b, one, two } = await named();
    await one.crash();
    await postAll(a, 'by name', 1);
    await drained(a);
    await two.crash();
    await a.restart();
    await postAll(a, 'by name', 2);
    await a.context.findPort('inbox').postAglet(await a.create());
    await holds(b, 3);
    expect(await takeAll(b)).to.deep.equal([1, 2]);
  });

  it('reaches a repository that was down, and may have several addresses', async () => {
    const { a, b, one, two } = await named();
    await two.crash();
    const reports = await register(b, [two.url, one.url, b.url]);
    expect(reports.map(({ problem }) => problem !== undefined)).to.deep.equal([false, true]);
    await postAll(a, 'by name', 1);
    await holds(b, 1);
    await two.start();
    await eventually(() => expect(two.store.names.get('inbox')?.addresses).to.have.length(3));
  });

  it('stays with its owner, at the repository and at a sender that has used it', async () => {
    const { a, b, one, two } = await named();
    await a.runtime.portService.names.find('inbox');
    const claim = { name: 'inbox', addresses: [a.url], version: Date.now() * 2, updatedAt: 0 };
    const link = await a.endpoint.connect(one.url);
    expect((await rejectionOf(askPort(link, 'REGISTER', claim))).message).to.include('belongs to another owner');
    expect((await rejectionOf(register(a))).message).to.include('belongs to another owner');
    await Promise.all([one, two].map((host) => host.runtime.portService.names.forget('inbox')));
    await askPort(link, 'REGISTER', claim);
    expect((await a.runtime.portService.names.find('inbox')).owner).to.equal(b.identity.owner);
  });

  it('that nobody has registered makes posts wait, and needs a repository', async () => {
    const { a, one } = await named();
    await a.context.findPort('other').post(1);
    await a.says('No repository knows a port named "other"');
    expect((await rejectionOf(postAll(one, 'by name', 1))).message).to.include('--repository');
  });

  for (const [what, fault] of Object.entries({ request: loseRequest, reply: loseReply })) {
    it(`follows a move with nothing doubled or out of order, though a ${what} was lost`, async () => {
      const { a, b, next } = await named();
      const aglet = await a.create();
      await a.context.findPort('inbox').postAglet(aglet);
      await postAll(a, 'by name', 1);
      await drained(a);
      Object.assign(b.faults, { POST: fault, WITHDRAW: loseRequest });
      await postAll(a, 'by name', 2, 3);
      await eventually(() => expect(b.countOf('WITHDRAW')).to.be.above(0));
      await next.runtime.portService.move('inbox', b.url);
      await a.says('has not said whether it stored');
      delete b.faults.WITHDRAW;
      await drained(a);
      expect([await takeAll(next), await takeAll(b)]).to.deep.equal([[1, 2, 3], []]);
      expect(next.rowOf(aglet)?.activity).to.equal('posted');
      await next.context.getPort('inbox').collect();
      expect(await tell(next.proxyFor(aglet), 'count')).to.equal(1);
    });
  }

  it('leads a standing order to its new server, which gives out the posts in order', async () => {
    const { a, b, next } = await named();
    await b.context.getPort('inbox').open('anyone', { collectors: [a.identity.owner] });
    await postAll(a, 'by name', 1, 2);
    await drained(a);
    const delivery = next.hold('DELIVER', 'request');
    const moving = next.runtime.portService.move('inbox', b.url);
    await delivery.reached;
    await a.runtime.portService.followed.follow({ port: 'inbox', address: '' });
    await a.says('has moved');
    delivery.release();
    await moving;
    await holds(a, 2);
    expect(await takeAll(a)).to.deep.equal([1, 2]);
  });

  it('is not taken back by the server that it has left, and a post can be forced past that one', async () => {
    const { a, b, next, one } = await named();
    Object.assign(b.faults, { POST: loseRequest, WITHDRAW: loseRequest });
    await postAll(a, 'by name', 1);
    await eventually(() => expect(b.countOf('POST')).to.be.above(0));
    await b.crash();
    await register(next);
    await a.says('retry --force');
    await a.runtime.portService.outboxControl.retry([a.store.outbox.all()[0]?.seq ?? 0], { isForced: true });
    await holds(next, 1);
    await b.start();
    await b.says('has since been registered');
    expect(one.store.names.get('inbox')?.addresses).to.deep.equal([next.url.slice(0, -1)]);
  });
});
