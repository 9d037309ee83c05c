import { expect } from 'chai';
import { TestNetwork } from '../../../../contexts/tools/testing/index.ts';
import { Message } from '../../../../lib/index.ts';
import { describeOnNetworks } from '../../../support/networks.ts';
import { rejectionOf } from '../../../support/scratch.ts';
import { DOMAINS, inDomain } from '../../../support/servers.ts';

const SHARER = new URL('aglets/sharer.ts', import.meta.url);

describeOnNetworks("Aglets that share a module's variables", (start) => {
  async function openFor(kind: string): Promise<unknown> {
    const network = await start();
    return (await network.host('home').create(SHARER)).sendMessage(new Message('direct', kind));
  }

  it('go on as themselves when another settles their promise and leaves', async () => {
    expect(await openFor('pass')).to.eql([1, 'pondered']);
  });

  it("send a reply that another's turn has made for them", async () => {
    expect(await openFor('watch')).to.equal('opened');
  });
});

for (const domain of DOMAINS) {
  describe(`An aglet that has failed to leave, ${inDomain(domain)}`, () => {
    let network: TestNetwork;
    afterEach(() => network.stop());

    it('remembers what another changed through a module variable', async () => {
      network = await TestNetwork.start({ hosts: ['home', 'away'], domain });
      const [home, away] = [network.host('home'), network.host('away')];
      const [leaver, other] = [await home.create(SHARER), await home.create(SHARER)];
      await leaver.sendMessage('join');
      // Once one has been admitted, the next is frozen without asking first.
      await (await home.create(SHARER)).dispatch(away.url);
      network.degrade({ loss: 1 });
      const refusal = rejectionOf(leaver.dispatch(away.url));
      await network.advance(500);
      expect(home.list().map(({ state }) => state)).to.include('leaving');
      await other.sendMessage('raise');
      await network.heal();
      await refusal;
      for (const failure of network.failures) expect(failure).to.include('in doubt');
      expect(await leaver.sendMessage('count')).to.equal(1);
      await home.crash();
      await home.start();
      expect(await leaver.sendMessage('count')).to.equal(1);
    });
  });
}
