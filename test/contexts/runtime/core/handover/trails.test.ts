import { expect } from 'chai';
import { AgletProxy } from '../../../../../lib/aglet-proxy.ts';
import { rejectionOf } from '../../../../support/scratch.ts';
import { type Host, tell, useHosts } from './hosts.ts';

describe('an aglet on its travels', () => {
  const startHosts = useHosts();

  it('tours A, B, C and A, with only B and C trusting A', async () => {
    const { a, b, c } = await startHosts();
    const aglet = await a.create();
    await tell(aglet, 'set', { route: [b.url, c.url, a.url] });
    await tell(aglet, 'go');
    await a.sees(aglet, 'here', 3);
    expect(await tell(aglet, 'where')).to.equal(a.url);
  });

  it('is refused by a host that does not trust its owner, with the command that would admit it', async () => {
    const { a, b } = await startHosts();
    const { message } = await rejectionOf((await b.create()).dispatch(a.url));
    expect(message).to.include(`aglets trust ${b.identity.owner}`);
    expect(b.countOf('FETCH')).to.equal(0);
  });

  it('has clones and children abroad that belong to its owner, and can go on and go home', async () => {
    const { a, b, c } = await startHosts();
    const aglet = await (await a.create()).dispatch(b.url);
    for (const offspring of [await aglet.clone(), await tell<AgletProxy>(aglet, 'child')]) {
      await offspring.dispatch(c.url);
      await offspring.dispatch(a.url);
      expect(a.rowOf(offspring)).to.include({ status: 'here', owner: a.identity.owner, home: b.url });
    }
  });

  it('is followed by a proxy that knew it two hosts ago', async () => {
    const { a, b, c } = await startHosts();
    const aglet = await a.create();
    const old = a.proxyFor(aglet);
    await (await aglet.dispatch(b.url)).dispatch(c.url);
    expect(await tell(old, 'where')).to.equal(c.url);
    expect(old.getAddress()).to.equal(c.url);
  });

  it('is followed by the messages that were queued for it, in order', async () => {
    const { a, b } = await startHosts();
    const aglet = await a.create();
    const transfer = b.hold('DISPATCH', 'request');
    const moving = aglet.dispatch(b.url);
    await transfer.reached;
    const replies = Promise.all(['count', 'count', 'count', 'where'].map((kind) => tell(aglet, kind)));
    transfer.release();
    await moving;
    expect(await replies).to.deep.equal([1, 2, 3, b.url]);
  });

  it('is found through its home when a host has forgotten it, even by a server with an older trace', async () => {
    const { a, b, c } = await startHosts();
    await a.trust(c);
    const aglet = await a.create();
    for (const { url } of [c, b, a]) await aglet.dispatch(url);
    b.sql('DELETE FROM aglets');
    await b.trust(c);
    const seenFrom = ({ runtime }: Host) =>
      new AgletProxy(
        { id: String(aglet.getAgletID()), address: c.url, home: a.url, hop: 1 },
        runtime.operatorContext().link,
      );
    expect(await tell(seenFrom(c), 'where')).to.equal(a.url);
  });

  it('is known to be disposed of, wherever that happened', async () => {
    const { a, b } = await startHosts();
    const aglet = await (await a.create()).dispatch(b.url);
    await aglet.dispose();
    expect((await rejectionOf(tell(a.proxyFor(aglet), 'where'))).message).to.include('has been disposed of');
  });
});
