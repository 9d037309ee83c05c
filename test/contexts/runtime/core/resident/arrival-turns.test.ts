import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { TestNetwork } from '../../../../../contexts/tools/testing/index.ts';
import { DOMAINS, inDomain } from '../../../../support/servers.ts';

const GUEST = fileURLToPath(new URL('aglets/guest.ts', import.meta.url));

for (const domain of DOMAINS) {
  describe(`The first turns after an arrival, ${inDomain(domain)}`, () => {
    let network: TestNetwork;

    async function arrive(plan: string) {
      const guest = await network.host('home').context.createAglet(GUEST, null, plan);
      await guest.dispatch(network.host('away').url);
      await network.settle();
      return guest;
    }

    async function crash() {
      await network.host('away').crash();
      await network.host('away').start();
    }

    beforeEach(async () => {
      network = await TestNetwork.start({ hosts: ['home', 'away'], domain });
    });
    afterEach(() => network.stop());

    for (const plan of ['stay', 'sleep']) {
      it(`store what onArrival has changed within a second, if run is to ${plan}`, async () => {
        const guest = await arrive(plan);
        await network.advance(1000);
        await crash();
        expect(await guest.sendMessage('read')).to.deep.include({ calls: ['onArrival', 'onActivation'] });
      });
    }

    it("commit onArrival's write and its fields together, before run has ended", async () => {
      const guest = await arrive('write');
      await crash();
      expect(await guest.sendMessage('read')).to.deep.include({ calls: ['onArrival', 'onActivation'], note: 1 });
    });

    it('go back to the state that arrived if run leaves one that cannot be stored', async () => {
      const guest = await arrive('spoil');
      expect(await guest.sendMessage('read')).to.deep.equal({ plan: 'spoil', calls: [], note: undefined });
      expect(network.failures).to.have.length(1);
    });
  });
}
