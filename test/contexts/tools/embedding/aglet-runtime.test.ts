import { expect } from 'chai';
import { packageFile } from '../../../../contexts/common/package-files.ts';
import { AgletRuntime, Aglets } from '../../../../contexts/tools/embedding/index.ts';
import { ContextEvent } from '../../../../lib/index.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { useServers } from '../../../support/servers.ts';
import { BORN, describeInBothDomains, expectFailure, expectTrace, witness } from '../../../support/witness.ts';

describeInBothDomains("a program's control of its server", (hosts) => {
  it('kills an aglet in mid-turn, without onDisposing', async () => {
    const { home } = hosts;
    const aglet = await witness(home, { run: 'await new Promise(() => {})' });
    await expectTrace(home, aglet, BORN);
    await expectFailure(hosts.away.server.killAglet(aglet), 'InvalidAgletException', 'not on this server');
    const ids: number[] = [];
    home.context.addContextListener({ agletRemoved: (event) => void ids.push(event.getID()) });
    await home.server.killAglet(aglet);
    expect(ids).to.deep.equal([ContextEvent.DISPOSED]);
    await expectTrace(home, aglet, `${BORN} [disposed]`);
  });

  it('shuts a context down as the original did, and starts it again', async () => {
    const host = await hosts.start();
    const [plain, survivor] = [await witness(host), await witness(host, { shutdown: 'await this.deactivate()' })];
    await host.context.shutdown();
    await expectTrace(host, plain, `${BORN} shutdown onDisposing [disposed]`);
    await host.context.start();
    expect(await survivor.isActive()).to.equal(true);
    await survivor.deactivate();
    await host.context.start(false);
    expect(await survivor.isValid()).to.equal(false);

    const last = await witness(host);
    await host.server.shutdown('closing');
    await expectTrace(host, last, `${BORN} closing onDisposing [disposed]`);
  });
});

describe('AgletRuntime and Aglets', () => {
  const start = useServers();

  it("create, list and reach aglets on another server through the process's one runtime", async () => {
    const other = await start();
    expect(() => Aglets.getAgletProxies(other.url)).to.throw('AgletRuntime.init');
    const runtime = await AgletRuntime.init({ data: scratchFolder(), port: 0 });
    try {
      await expectFailure(AgletRuntime.init({ data: scratchFolder(), port: 0 }), 'IllegalStateException');
      await other.server.trust(runtime.getOwnerName());
      const hello = await Aglets.createAglet(other.url, packageFile('sample-aglets/hello.ts'));
      expect((await Aglets.getAgletProxies(other.url)).map(String)).to.deep.equal([String(hello)]);
      expect(await Aglets.getAgletProxy(other.url, hello.getAgletID()).sendMessage('places')).to.deep.equal([
        other.url,
      ]);
    } finally {
      await runtime.stop();
    }
  });
});
