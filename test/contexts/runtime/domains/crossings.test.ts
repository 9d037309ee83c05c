import path from 'node:path';
import { expect } from 'chai';
import { TestNetwork } from '../../../../contexts/tools/testing/index.ts';
import { type AgletProxy, Message } from '../../../../lib/index.ts';
import { eventually } from '../../../support/scratch.ts';
import { useServers } from '../../../support/servers.ts';
import { describeInBothDomains, failuresOf, play, witness } from '../../../support/witness.ts';

const PERSISTENT = path.join(import.meta.dirname, 'aglets/persistent.ts');

async function namesCaller(aglet: AgletProxy, calls: number): Promise<boolean[]> {
  const stacks = await aglet.sendMessage<string[]>(new Message('try', calls));
  return stacks.map((stack) => stack.includes('stackOfFailure'));
}

describeInBothDomains('What a realm and its host exchange', (hosts) => {
  it("arrives as the realm's own objects", async () => {
    const script = 'return this.getAgletContext().getHosts() instanceof Array';
    expect(await play(await witness(hosts.home), script)).to.equal(true);
  });

  it('is read as JSON would read it', async () => {
    const script = `this.getAgletContext().setAlarm(new String('ring'), 60_000);
      await this.getAgletContext().getPort(new String('box')).open(undefined, { takesAglets: new Boolean(false) });
      return 1`;
    expect(await play(await witness(hosts.home), script)).to.equal(1);
  });

  it('includes the end of a turn that leaves a promise open', async () => {
    expect(
      await play(await witness(hosts.home), 'void (async () => await new Promise(() => {}))(); return 1'),
    ).to.equal(1);
  });

  it('loses no rejection among thousands of promises that have no handler', async () => {
    const aglet = await witness(hosts.home);
    await play(aglet, `Promise.reject(new Error('first')); for (let i = 0; i < 2500; i++) Promise.resolve({})`);
    await eventually(() => expect(failuresOf(hosts.home, aglet).join()).to.include('first'), 10_000);
  });
});

for (const domain of ['sandbox', 'trusted'] as const) {
  describe(`The caller's line of a failed call, in the ${domain} domain`, () => {
    const start = useServers();

    it('is known on a server for the first calls, and again after a failure', async () => {
      const aglet = await (await start({ domain })).create(PERSISTENT);
      expect(await namesCaller(aglet, 3)).to.eql([true, true]);
      expect(await namesCaller(aglet, 120)).to.eql([false, true]);
    });

    it('is always known on a server that notes every call', async () => {
      const aglet = await (await start({ domain, notesEveryCall: true })).create(PERSISTENT);
      expect(await namesCaller(aglet, 120)).to.eql([true, true]);
    });

    it('is always known in a test network', async () => {
      const network = await TestNetwork.start({ hosts: ['home'], domain });
      try {
        expect(await namesCaller(await network.host('home').create(PERSISTENT), 120)).to.eql([true, true]);
      } finally {
        await network.stop();
      }
    });
  });
}
