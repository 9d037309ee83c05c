import { expect } from 'chai';
import { AtpStatus } from '../../../../../atp/frames/status.ts';
import { failureOf } from '../../../../../contexts/runtime/core/failures.ts';
import { Unknown, writeBody } from '../../../../../contexts/runtime/core/network/wire.ts';
import { serialize } from '../../../../../lib/serialization.ts';
import { eventually, rejectionOf } from '../../../../support/scratch.ts';
import { loseReply, loseRequest, tell, travellerCode, useHosts } from '../../core/handover/hosts.ts';
import { drained, takeAll } from './post-hosts.ts';

describe('posts', () => {
  const startHosts = useHosts();

  /** A's aglet at B, and a port at A. */
  async function abroad(limits = {}) {
    const { a, b } = await startHosts(limits);
    const aglet = await (await a.create()).dispatch(b.url);
    await a.context.getPort('inbox').open();
    const send = (...values: unknown[]) => tell(b.proxyFor(aglet), 'send', { to: a.url, values });
    return { a, b, aglet, send };
  }

  it('arrive as they were sent, and name their sender', async () => {
    const { a, aglet, send } = await abroad();
    const value = new Map([['nul\0and \ud800', 1n]]);
    await send(value);
    const post = await eventually(async () => (await a.context.getPort('inbox').take()) ?? expect.fail('No post yet'));
    expect(post).to.deep.equal({ value, sender: aglet.getAgletID(), owner: a.identity.owner });
  });

  it('show their passport once on a link, and again if the receiver has forgotten it', async () => {
    const { a, b, send } = await abroad();
    await send(1, 2);
    await drained(b);
    a.faults.POST = async () => {
      delete a.faults.POST;
      return { status: AtpStatus.NOT_FOUND, body: writeBody(failureOf(new Unknown('Show it again.'))) };
    };
    await send(3);
    await drained(b);
    expect(a.posts.map((body) => body.includes('"passport"'))).to.deep.equal([true, false, false, true]);
    expect(await takeAll(a)).to.deep.equal([1, 2, 3]);
  });

  it('arrive once and in order across an outage and restarts of both sides, after the aglet has ended', async () => {
    const { a, b, aglet, send } = await abroad();
    await a.crash();
    await send(1, 2);
    await send(3);
    await b.proxyFor(aglet).dispose();
    await b.says('wait here');
    await b.restart();
    await a.start();
    await drained(b);
    await a.restart();
    expect(await takeAll(a)).to.deep.equal([1, 2, 3]);
  });

  it('are stored once though acknowledgements are lost, even when taken meanwhile and across restarts', async () => {
    const { a, b, send } = await abroad();
    a.faults.POST = loseReply;
    await send(1, 2);
    await eventually(() => expect(a.countOf('POST')).to.be.above(2));
    expect(await takeAll(a)).to.deep.equal([1]);
    await Promise.all([a.restart(), b.restart()]);
    delete a.faults.POST;
    await drained(b);
    expect(await takeAll(a)).to.deep.equal([2]);
  });

  describe('that have piled up', () => {
    const values = Array.from({ length: 40 }, (_, number) => number);

    it('go several in a request', async () => {
      const { a, b, send } = await abroad();
      await send(...values);
      await drained(b);
      expect(a.countOf('POST')).to.be.below(10);
      expect(await takeAll(a)).to.deep.equal(values);
    });

    it('are stored once though every other acknowledgement is lost', async () => {
      const { a, b, send } = await abroad();
      a.faults.POST = (handle) => (a.countOf('POST') % 2 === 0 ? loseReply(handle) : handle());
      await send(...values.slice(0, 8));
      await drained(b);
      expect(await takeAll(a)).to.deep.equal(values.slice(0, 8));
    });

    it('are not lost when one that went along in vain is held, and the first is offered again', async () => {
      const { a, b, send } = await abroad();
      const { outbox } = b.store;
      let held = 0;
      a.faults.POST = async (handle) => {
        if (!a.posts.at(-1)?.includes('"followers"')) return handle();
        delete a.faults.POST;
        held = outbox.all()[1].seq;
        await b.store.commit(() => outbox.hold(held, 'For a test.'));
        return loseRequest(handle);
      };
      await send(1, 2, 3, 4);
      await eventually(() => expect(outbox.all().map(({ seq }) => seq)).to.deep.equal([held]));
      await b.store.commit(() => outbox.release(outbox.all()[0], []));
      b.runtime.portService.outbox.start();
      await drained(b);
      expect(await takeAll(a)).to.deep.equal([1, 2, 4, 3]);
    });

    it('do not pass one for which their port has no room', async () => {
      const { a, b, send } = await abroad();
      await a.runtime.ports.open(a.runtime.operator, 'inbox', [], { maxSize: 1100 });
      const uneven = [0, 0, 0, 'x'.repeat(1000), 'y'.repeat(1000), 1, 2];
      await send(...uneven);
      await b.says('is full');
      const taken: unknown[] = [];
      await eventually(async () => expect(taken.push(...(await takeAll(a)))).to.equal(uneven.length));
      expect(taken).to.deep.equal(uneven);
    });
  });

  it('wait while their port is full, and a full outbox refuses more', async () => {
    const { a, b, send } = await abroad({ backlogCount: 2 });
    await send(1, 2);
    await eventually(() => expect(a.store.ports.backlogOf('inbox').count).to.equal(2));
    await drained(b);
    await send(3, 4);
    await b.says('is full');
    expect((await rejectionOf(send(5))).message).to.include('waiting to be delivered');
    const taken: unknown[] = [];
    await eventually(async () => expect(taken.push(...(await takeAll(a)))).to.equal(4));
    expect(taken).to.deep.equal([1, 2, 3, 4]);
  });

  it('wait until their owner is trusted and the port exists, and the log gives each reason', async () => {
    const { a, b } = await startHosts();
    await tell(await b.create(), 'send', { to: a.url, values: ['hello'] });
    await b.says(`aglets trust ${b.identity.owner}`);
    await a.trust(b);
    await b.says('has no port "inbox" yet');
    await a.context.getPort('inbox').open([b.identity.owner]);
    await drained(b);
    expect(await takeAll(a)).to.deep.equal(['hello']);
  });

  it("cannot be taken from another owner's port", async () => {
    const { b, aglet } = await abroad();
    await b.context.getPort('inbox').open('anyone');
    for (const kind of ['take', 'open']) {
      expect((await rejectionOf(tell(aglet, kind, []))).message).to.include('belongs to another owner');
    }
  });

  it('go only to the ports that the passport names, which it may not read', async () => {
    const { a } = await startHosts();
    await a.context.getPort('inbox').open();
    const createWith = async (port: string) => {
      const source = { bundle: await travellerCode(), rights: { sites: [], ports: [port] } };
      const { id } = await a.runtime.factory.create({ source, className: null, init: serialize(null), context: '' });
      return a.context.getAgletProxy(a.url, id);
    };
    const [named, other] = [await createWith('inbox'), await createWith('other')];
    const letter = { to: a.url, values: [1] };
    await tell(named, 'send', letter);
    expect((await rejectionOf(tell(other, 'send', letter))).message).to.include('does not include the port "inbox"');
    expect((await rejectionOf(tell(named, 'take'))).message).to.include('not open or take');
    await eventually(async () => expect(await takeAll(a)).to.deep.equal([1]));
  });

  describe('that an aglet takes', () => {
    async function withTaker() {
      const { a, send } = await abroad({ patienceMs: 100 });
      const taker = await a.create();
      await tell(taker, 'open', []);
      await send(1, 2);
      await a.says('posts wait');
      await eventually(() => expect(a.store.ports.backlogOf('inbox').count).to.equal(2));
      return { a, taker };
    }

    it('leave the port together with its state, and come back if a crash undoes the turn', async () => {
      const { a, taker } = await withTaker();
      await tell(taker, 'take');
      await taker.sendOnewayMessage('take and hang');
      await a.says('hanging');
      await a.restart();
      expect(await tell(a.proxyFor(taker), 'take')).to.deep.equal([1, 2]);
    });

    it('are kept from other takers during its turn, and come back if it is dropped', async () => {
      const { a, taker } = await withTaker();
      await taker.sendOnewayMessage('take and hang');
      await a.says('hanging');
      expect(await takeAll(a)).to.deep.equal([2]);
      await taker.dispose();
      expect(await takeAll(a)).to.deep.equal([1]);
    });
  });
});
