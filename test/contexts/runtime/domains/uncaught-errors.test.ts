import fs from 'node:fs';
import { expect } from 'chai';
import { packageFile } from '../../../../contexts/common/package-files.ts';
import { TestNetwork } from '../../../../contexts/tools/testing/index.ts';
import { type AgletProxy, Message } from '../../../../lib/index.ts';
import { rejectionOf } from '../../../support/scratch.ts';
import { DOMAINS, useServers } from '../../../support/servers.ts';

const CARELESS = packageFile('test/contexts/runtime/domains/aglets/careless.ts');
const CARELESS_START = packageFile('test/contexts/runtime/domains/aglets/careless-start.ts');
const UNAWAITED = 'A promise that nothing awaited failed:';

function placeOf(text: string, file = CARELESS) {
  const lines = fs.readFileSync(file, 'utf8').split('\n');
  return `.ts:${lines.findIndex((line) => line.includes(text)) + 1}:`;
}

for (const domain of DOMAINS) {
  describe(`An error that nothing catches, in the ${domain} domain`, () => {
    const startServer = useServers();
    let network: TestNetwork;
    let aglet: AgletProxy;
    let other: AgletProxy;
    let seen = 0;

    before(async () => {
      network = await TestNetwork.start({ hosts: ['home'], domain });
      other = await network.host('home').create(CARELESS);
    });
    beforeEach(async () => {
      aglet = await network.host('home').create(CARELESS);
      seen = network.events.length;
    });
    afterEach(() => void network.failures);
    after(() => network.stop());

    const send = (kind: string) => aglet.sendMessage(new Message(kind, other));
    const failures = () => network.events.slice(seen).filter(({ type }) => type === 'agletFailed');

    async function expectFailure(text: string, source: string, withinMs = 100) {
      await network.advance(withinMs);
      expect(failures().map((each) => [each.aglet?.id, each.text])).to.eql([[String(aglet.getAgletID()), text]]);
      expect(failures()[0]?.error?.frames?.split('\n')[0]).to.include(placeOf(source));
    }

    const kinds =
      'function,private method,generator,forEach,in then,finally,reject,resolve,all,race,subclass,branches,abort';
    for (const kind of kinds.split(',')) {
      it(`is reported once, with its line: ${kind}`, async () => {
        await send(kind);
        await expectFailure(`${UNAWAITED} Error: ${kind}`, `new Error('${kind}')`);
      });
    }

    for (const [kind, what] of Object.entries({ timer: 'A timer', microtask: 'A callback' })) {
      it(`is reported from a ${kind}`, async () => {
        await send(kind);
        await expectFailure(`${what} failed: Error: ${kind}`, `new Error('${kind}')`);
      });
    }

    for (const [kind, text, source] of [
      ['object', '{"code":7}', 'code: 7'],
      ['text', 'too slow', "reject('too slow')"],
      ['thrown text', 'no thrown text', 'throw `no'],
    ] as const) {
      it(`need not be an Error to have its line: ${kind}`, async () => {
        await send(kind);
        await expectFailure(`${UNAWAITED} Error: ${text}`, source);
      });
    }

    it('has the first error of Promise.any as its cause', async () => {
      await send('any');
      await network.advance(100);
      expect(failures()[0]?.error?.cause?.frames).to.include(placeOf("new Error('any')"));
    });

    it("points to the sender's line for a message, and for a future reply that is not read in a minute", async () => {
      const why = 'MessageException: The handler of "throw" failed: Error: thrown';
      await send('message');
      await expectFailure(`${UNAWAITED} ${why}`, 'void other.sendMessage');
      seen = network.events.length;
      await send('future');
      await expectFailure(`A future reply that nothing read failed: ${why}`, 'void other.sendFutureMessage', 61_000);
    });

    for (const kind of ['then leave', 'then stay']) {
      it(`is reported from a turn that never returns: ${kind}`, async () => {
        await aglet.sendOnewayMessage(kind);
        await expectFailure(`${UNAWAITED} Error: ${kind}`, `new Error('${kind}')`, 5000);
      });
    }

    it("is reported for a message whose sender has left, with the handler's line", async () => {
      await send('ask and leave');
      await network.advance(100);
      expect(failures().map(({ text }) => text?.split(':')[0])).to.eql([
        'A message that it no longer waited for failed',
      ]);
      expect(failures()[0]?.error?.cause?.frames).to.include(placeOf("new Error('thrown')"));
    });

    it('is reported from a handler whose sender has stopped waiting', async () => {
      await rejectionOf(aglet.sendMessage('throw', { timeout: 1 }));
      await expectFailure('Handling "throw" failed: Error: thrown', "new Error('thrown')");
    });

    it('is reported from onCloned, where it is no veto', async () => {
      await aglet.clone();
      await expectFailure('onCloned failed: SecurityException: too late to refuse', 'too late to refuse');
    });

    it('is reported from the last jobs of onDisposing', async () => {
      await aglet.dispose();
      await expectFailure(`${UNAWAITED} Error: last words`, "new Error('last words')");
    });

    it('belongs to the aglet that made the promise, whichever one settles it', async () => {
      await send('wait');
      await other.sendMessage('wake');
      await expectFailure(`${UNAWAITED} Error: woken`, "new Error('woken')");
    });

    it('is reported from the top of the file, a field and the constructor', async () => {
      const started = await network.host('home').create(CARELESS_START);
      await network.advance(100);
      const messages = failures().map(({ error }) => error?.message);
      expect(messages).to.eql(['top', 'field', 'constructor', 'timer at the top']);
      for (const { aglet, error } of failures()) {
        expect(aglet?.id).to.equal(String(started.getAgletID()));
        expect(error?.frames).to.include(placeOf(`Error('${error?.message}')`, CARELESS_START));
      }
    });

    it('is no failure if it is handled a little later', async () => {
      await send('careful');
      await network.advance(120_000);
      expect(failures()).to.eql([]);
    });

    for (const [kind, source] of Object.entries({ forEach: "Error('forEach')", future: "Error('thrown')" })) {
      it(`fails a test that does not look for it: ${kind}`, async () => {
        const own = await TestNetwork.start({ hosts: ['home'], domain });
        const careless = await own.host('home').create(CARELESS);
        await careless.sendMessage(new Message(kind, careless));
        if (kind === 'future') await own.advance(100);
        expect((await rejectionOf(own.stop())).message)
          .to.include('Careless on home: A ')
          .and.include(placeOf(source));
      });
    }

    it('is cut short in a flood, and not hidden by one of output', async () => {
      const server = await startServer({ domain, limits: { logLines: 5, logWindowMs: 600_000 } });
      const flooder = await server.context.createAglet(CARELESS);
      await flooder.sendMessage('flood');
      await flooder.sendMessage('none');
      expect(server.failures).to.have.length(5);
      expect(server.output.at(-1)).to.equal('(errors are left out: more than 5 lines in 600 s)');
    });

    it("leaves the author's functions, promises and generators as they were written", async () => {
      expect(await send('reflect')).to.eql([
        ['twoArguments', 2, 'AsyncFunction'],
        ['[object AsyncFunction]', '[object AsyncGeneratorFunction]', '[object Function]', '[object Function]'],
        [true, true, true],
        true,
      ]);
      expect(await send('iterate')).to.eql([1, 2, 3]);
    });
  });
}
