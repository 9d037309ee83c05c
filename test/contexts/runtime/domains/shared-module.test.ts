import { expect } from 'chai';
import { Message } from '../../../../lib/index.ts';
import { describeOnNetworks } from '../../../support/networks.ts';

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
