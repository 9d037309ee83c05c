import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { type TestHost, TestNetwork } from '../../../../../contexts/tools/testing/index.ts';
import { type AgletProxy, Message } from '../../../../../lib/index.ts';
import { rejectionOf } from '../../../../support/scratch.ts';
import { DOMAINS, inDomain } from '../../../../support/servers.ts';

const CLERK = fileURLToPath(new URL('aglets/clerk.ts', import.meta.url));
const TILL = fileURLToPath(new URL('aglets/till.ts', import.meta.url));

for (const domain of DOMAINS) {
  describe(`The edges of durable turns, ${inDomain(domain)}`, () => {
    let network: TestNetwork;
    let home: TestHost;
    let clerk: AgletProxy;
    const read = () => clerk.sendMessage('read');

    async function crash() {
      await home.crash();
      await home.start();
    }

    async function tell(kind: string, arg?: string) {
      await clerk.sendOnewayMessage(new Message(kind, arg));
      await network.settle();
    }

    beforeEach(async () => {
      network = await TestNetwork.start({ hosts: ['home', 'away'], domain });
      home = network.host('home');
      clerk = await home.context.createAglet(CLERK, null, await network.host('away').create(TILL));
      await network.settle();
    });
    afterEach(() => network.stop());

    it('commit a write or an alarm before a message leaves, though no field has changed', async () => {
      for (const kind of ['writeAndTell', 'remindAndTell']) {
        await tell(kind);
        await crash();
      }
      await network.advance(5000);
      expect(await read()).to.include({ note: 1, rings: 1 });
    });

    for (const [job, jobs] of Object.entries({ ask: 0, count: 1, announce: 1 })) {
      it(`leave a post in its port until the turn that took it ends: ${job}`, async () => {
        await tell('post', job);
        await crash();
        await network.settle();
        expect(await read()).to.deep.include({ things: [job], jobs });
      });
    }

    it('commit before a message leaves if there was no post to take', async () => {
      await tell('findNoPost');
      await crash();
      expect(await read()).to.include({ jobs: 1 });
    });

    it('take no post with a state from before the aglet had it', async () => {
      const spare = () => home.context.getPort('spare');
      await spare().open();
      await spare().post('spare');
      await network.settle();
      await tell('takeWhileTelling');
      await crash();
      expect(await spare().take()).to.include({ value: 'spare' });
    });

    it("commit what an operation's callbacks changed before its outcome is told", async () => {
      await clerk.clone();
      await crash();
      await rejectionOf(clerk.dispatch(network.host('away').url));
      await crash();
      expect(await read()).to.include({ clones: 1, vetoes: 1 });
    });

    it("hold a delegate's reply for the rest of its turn too", async () => {
      const till = await home.create(TILL);
      await (await home.context.createAglet(CLERK, null, till)).sendMessage('replyPauseAdd');
      await crash();
      expect(await till.sendMessage('read')).to.include({ total: 1 });
    });

    it('commit no write of a turn whose reply was refused for its state', async () => {
      expect((await rejectionOf(clerk.sendMessage('writeSpoilReply'))).message).to.match(/this\.things\[0\]/);
      await network.advance(1000);
      expect(await read()).to.deep.include({ note: undefined, things: [] });
      expect(network.failures).to.have.length(1);
    });

    it('blame a timer, and not the next message, while another turn is parked', async () => {
      await tell('park');
      await tell('spoilInTimer');
      await network.advance(10);
      expect(await read()).to.deep.include({ things: [] });
      expect(network.failures.join()).to.match(/^A timer failed.*this\.things\[0\]/);
    });

    it("report an operation's callback that leaves what cannot be stored", async () => {
      await tell('spoilInCallback');
      await clerk.clone();
      await network.advance(1000);
      expect(await read()).to.deep.include({ things: [] });
      expect(network.failures.join()).to.match(/this\.things\[0\] cannot travel/);
    });
  });
}
