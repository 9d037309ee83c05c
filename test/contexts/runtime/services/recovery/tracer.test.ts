import { expect } from 'chai';
import { rejectionOf } from '../../../../support/scratch.ts';
import { type Host, useHosts } from '../../core/handover/hosts.ts';

describe('tracing an aglet', () => {
  const start = useHosts();

  async function toured() {
    const { a, b, c } = await start();
    const aglet = await a.create();
    const id = String(aglet.getAgletID());
    await aglet.dispatch(b.url);
    await aglet.dispatch(c.url);
    const trailFrom = async ({ runtime }: Host, from?: string) =>
      (await runtime.tracer.where(id, from)).trail.map(({ host, state }) => [host, state]);
    return { a, b, c, aglet, id, trailFrom };
  }

  it('goes hop by hop to where it is, without waking it, and to where it ended', async () => {
    const { a, b, c, aglet, id, trailFrom } = await toured();
    await aglet.deactivate(0);
    const { trail } = await a.runtime.tracer.where(id);
    expect(trail).to.have.length(3);
    expect(trail[0]).to.include({ host: a.url, hop: 0, state: 'gone', to: b.url });
    expect(trail[1]).to.include({ host: b.url, hop: 1, state: 'gone', to: c.url });
    expect(trail[2]).to.include({ host: c.url, hop: 2, state: 'here', activity: 'inactive' });
    await aglet.dispose();
    expect((await trailFrom(b)).at(-1)).to.eql([c.url, 'disposed']);
  });

  it('ends at a host that cannot be reached or has forgotten it, and can start beyond that', async () => {
    const { a, b, c, trailFrom } = await toured();
    b.sql('DELETE FROM aglets RETURNING id');
    expect((await trailFrom(a)).at(-1)).to.eql([b.url, 'unknown']);
    await b.crash();
    expect((await trailFrom(a)).at(-1)).to.eql([b.url, 'unreachable']);
    expect(await trailFrom(a, c.url)).to.eql([[c.url, 'here']]);
  });

  it('shows an aglet that is on its way', async () => {
    const { a, b } = await start();
    const aglet = await a.create();
    const held = b.hold('DISPATCH', 'request');
    const moving = aglet.dispatch(b.url);
    await held.reached;
    expect(await a.runtime.tracer.where(String(aglet.getAgletID()))).to.include({ state: 'leaving', host: a.url });
    held.release();
    await moving;
  });

  it('tells a server that the aglet was never handed to nothing', async () => {
    const { a, c } = await start();
    const id = String((await a.create()).getAgletID());
    expect((await rejectionOf(c.runtime.tracer.where(id, a.url))).message).to.include('has no trace');
  });
});
