import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import type { TestNetwork } from '../../contexts/tools/testing/index.ts';
import type { AgletProxy } from '../../lib/index.ts';
import { A, describeOnNetworks } from '../support/networks.ts';
import { expectFailure } from '../support/witness.ts';

const LISTENER = new URL('aglets/listener.ts', import.meta.url);
const LEAVERS = new URL('aglets/leavers.ts', import.meta.url);
const EACH_ONCE =
  'Cloning Cloned Clone Dispatching Arrival bystander Deactivating Activation Reverting Arrival bystander'.split(' ');

/** What is logged as it is cloned, and the copy is sent away, stored, woken and retracted. */
async function heardInALife(network: TestNetwork, aglet: AgletProxy) {
  const start = network.output.length;
  const copy = await aglet.clone();
  await copy.dispatch(A);
  await copy.deactivate();
  await copy.activate();
  await network.host('home').context.retractAglet(A, copy.getAgletID());
  await network.settle();
  return network.output.slice(start);
}

describeOnNetworks('listeners', (start) => {
  it('hear each event once, however often they were added, the aglet itself too', async () => {
    const network = await start();
    expect(await heardInALife(network, await network.host('home').create(LISTENER))).to.have.members(EACH_ONCE);
  });

  it('leave out an aglet that has removed itself, until it adds itself again', async () => {
    const network = await start();
    const aglet = await network.host('home').create(LISTENER);
    await aglet.sendMessage('stopListening');
    expect(await heardInALife(network, aglet)).to.deep.equal(['bystander', 'bystander']);
    await aglet.sendMessage('listen');
    expect(await heardInALife(network, aglet)).to.have.members(EACH_ONCE);
  });

  for (const className of ['ByMethod', 'ByHook', 'ByEveryEvent', 'ByListener']) {
    it(`hear of each departure: ${className}`, async () => {
      const network = await start();
      const aglet = await network.host('home').context.createAglet(fileURLToPath(LEAVERS), className);
      await aglet.dispatch(A);
      await aglet.dispatch(network.host('home').url);
      expect(network.output).to.deep.equal(['leaving', 'leaving']);
    });
  }

  it('of a context hear each event once too', async () => {
    const network = await start();
    await (await network.host('home').create(LISTENER)).sendMessage('watch');
    await network.host('home').create(LISTENER);
    expect(network.output).to.deep.equal(['agletCreated']);
  });

  it('cannot be functions, which would never be called', async () => {
    const aglet = await (await start()).host('home').create(LISTENER);
    await expectFailure(aglet.sendMessage('addFunction'), 'MessageException', 'A listener is an object');
  });
});
