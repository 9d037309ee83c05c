import { expect } from 'chai';
import { packageFile } from '../../../contexts/common/package-files.ts';
import type { TestNetwork } from '../../../contexts/testing/index.ts';
import { A, describeOnNetworks } from '../../support/networks.ts';
import { rejectionOf } from '../../support/scratch.ts';

const learnerOn = (network: TestNetwork) =>
  network.host('home').create(packageFile('test/contexts/domains/aglets/learner.ts'));

describeOnNetworks("An error's lines", (start) => {
  const framesOf = async (kind: string) => {
    const { cause } = await rejectionOf((await learnerOn(await start())).sendMessage(kind));
    return String((cause as Error).stack)
      .split('\n')
      .slice(1);
  };

  it("begin where it was thrown, and not in its class's constructor", async () => {
    expect((await framesOf('refuse'))[0]).to.match(/refuse \(learner\.ts:26:/);
  });

  it('are ten for a recursion that never ends', async () => {
    expect(await framesOf('recurse')).to.have.length(10);
  });
});

describeOnNetworks('A #private field', (start) => {
  it('is not pointed out if run sets it afresh on every host', async () => {
    const network = await start();
    const { warn } = console;
    console.warn = () => {};
    try {
      await (await learnerOn(network)).dispatch(A);
    } finally {
      console.warn = warn;
    }
    expect(network.warnings.map((text) => /#\w+/.exec(text)?.[0])).to.eql(['#runs', '#first']);
  });
});
