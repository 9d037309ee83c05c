import { expect } from 'chai';
import { packageFile } from '../../../../contexts/common/package-files.ts';
import type { TestNetwork } from '../../../../contexts/tools/testing/index.ts';
import { Message } from '../../../../lib/index.ts';
import { A, describeOnNetworks } from '../../../support/networks.ts';
import { rejectionOf } from '../../../support/scratch.ts';

const learnerOn = (network: TestNetwork) =>
  network.host('home').create(packageFile('test/contexts/runtime/domains/aglets/learner.ts'));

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

describeOnNetworks('A reply after the handler has returned', (start) => {
  it('throws an error that says what to do, since the sender has had null', async () => {
    const network = await start();
    expect(await (await learnerOn(network)).sendMessage('tellOfLateReply')).to.equal(null);
    await network.advance(10);
    expect(network.output.join()).to.match(/^IllegalStateException: .* comes too late.*enableDeferedReply/);
  });

  it('is fine if it was deferred, needed no waiting, or has no sender who waits', async () => {
    const network = await start();
    const learner = await learnerOn(network);
    expect(await learner.sendMessage('replyDeferred')).to.equal('late');
    expect(await learner.sendMessage('replyAtOnce')).to.equal('in time');
    await learner.sendOnewayMessage('replyLate');
    await network.advance(10);
  });
});

describeOnNetworks('The console', (start) => {
  it('keeps timers, counts and groups for each aglet', async () => {
    const network = await start();
    const [first, second] = [await learnerOn(network), await learnerOn(network)];
    await first.sendMessage('startMeasuring');
    await network.advance(250);
    for (const learner of [first, second]) await learner.sendMessage('stopMeasuring');
    expect(network.output).to.eql([
      'default: 1',
      ...['Report', '  default: 2', '  trip: 250ms', 'Assertion failed: 2 is odd'],
      ...['Report', '  default: 1', '  trip: console.time was not called here. Its timers stay behind in a move.'],
      'Assertion failed: 2 is odd',
    ]);
  });

  it('draws tables', async () => {
    const network = await start();
    const learner = await learnerOn(network);
    await learner.sendMessage(new Message('tabulate', learner));
    expect(network.output).to.eql([
      '(index)  who      bid\n0        "Ada"    12\n1        "Grace"',
      `(index)  Values\npeer     ${learner}`,
    ]);
  });
});
