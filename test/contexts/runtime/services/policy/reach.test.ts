import { expect } from 'chai';
import { SITE, siteFiles } from '../../../../support/indexing.ts';
import { scratchFolder } from '../../../../support/scratch.ts';
import { useServers } from '../../../../support/servers.ts';
import { expectFailure, play, witness } from '../../../../support/witness.ts';
import { startVisit } from './support.ts';

describe('where a visitor may go', () => {
  const start = useServers();

  it('is on tour, to a server that trusts only its owner and that its home has met', async () => {
    const { home, visit } = await startVisit(start);
    const next = await start();
    await next.trust(home);
    const aglet = await visit();
    const address = async () => (await aglet.getAgletInfo()).getAddress();
    await aglet.dispatch(next.url);
    expect(await address()).to.equal(next.url);
    await aglet.dispatch(home.url);
    expect(await address()).to.equal(home.url);
  });

  it('is nowhere that its home does not vouch for', async () => {
    const { visit } = await startVisit(start);
    const gone = await start();
    await gone.stop();
    await expectFailure((await visit()).dispatch(gone.url), 'RequestRefusedException', 'has not vouched');
  });

  it('is, from a web host, only home and the servers that it trusts', async () => {
    const sites = [{ url: SITE, source: scratchFolder(siteFiles(1)) }];
    const [host, home, next] = await Promise.all([start({ sites }), start({ domain: 'trusted' }), start()]);
    await Promise.all([host.trust(home, { domain: 'trusted' }), next.trust(home)]);
    const aglet = await (await witness(home)).dispatch(host.url);
    await expectFailure(aglet.dispatch(next.url), 'RequestRefusedException', `--destination ${next.server.url}`);
    await host.trust(next);
    await aglet.dispatch(next.url);
  });

  it('holds for messages, posts, lists, retracts and children, and for its own word only', async () => {
    const { host, home, trust, visit } = await startVisit(start, { reach: 'home' });
    const other = await start();
    await Promise.all([other.trust(home), other.trust(host), host.trust(other)]);
    const aglet = await visit();
    const [there, id] = [`'${other.url}'`, "'00000000000000aa'"];
    for (const call of [
      `getAgletProxy(${there}, ${id}).sendMessage('hello')`,
      `getPort('news', ${there}).post(1)`,
      `getAgletProxiesAt(${there})`,
      `retractAglet(${there}, ${id})`,
      `createAgletAt(${there}, null, null, {})`,
    ]) {
      await expectFailure(play(aglet, `await this.getAgletContext().${call}`), 'MessageException', 'does not let');
    }
    const list = `return (await this.getAgletContext().getAgletProxiesAt(${there})).length`;
    await trust({ destinations: other.url });
    expect(await play(aglet, list)).to.equal(0);
    await trust();
    await host.context.getAgletProxy(host.url, aglet.getAgletID()).dispatch(other.url);
  });
});
