import path from 'node:path';
import { expect } from 'chai';
import { explore, TestNetwork } from '../../contexts/tools/testing/index.ts';
import { agletsOn } from '../support/networks.ts';

const COUNTER = path.join(import.meta.dirname, '../contexts/tools/testing/aglets/counter.ts');

describe('createAgletAt, when the host falls silent', () => {
  let network: TestNetwork;
  afterEach(() => network.stop());

  for (const [what, from, to] of [
    ['the aglet', 'home', 'away'],
    ['the answer', 'away', 'home'],
  ] as const) {
    it(`leaves no aglet that nobody holds, if ${what} is lost`, async () => {
      network = await TestNetwork.start({ hosts: ['home', 'away'] });
      const create = () => network.host('home').create(COUNTER, network.host('away').url);
      const tills = () => agletsOn(network).filter(({ className }) => className === 'Till');
      // With the code admitted, the next request is the one that carries an aglet.
      await create();
      network.partition(from, to, { oneWay: true });
      await create();
      await network.advance(11_000);
      expect(JSON.stringify(network.failures)).to.include('did not answer within 10 s');
      expect(tills()).to.have.length.above(1);

      await network.heal();
      await network.advance(300_000);
      expect(tills()).to.have.length(1);
    });

    it(`leaves none either if its own host crashes while ${what} is missing`, async () => {
      network = await TestNetwork.start({ hosts: ['home', 'away'] });
      const create = () => network.host('home').create(COUNTER, network.host('away').url);
      await create();
      network.partition(from, to, { oneWay: true });
      await network.host('home').context.createAglet(COUNTER, null, network.host('away').url);
      await network.advance(2000);
      expect(agletsOn(network, ['home']).map(({ className }) => className)).to.include('Till');
      await network.host('home').crash();
      await network.heal();
      await network.host('home').start();
      await network.advance(300_000);
      // The second counter's `onCreation` has run again, and made another.
      const classes = agletsOn(network).map(({ className, state }) => `${className} ${state}`);
      expect(classes.sort()).to.eql(['Counter active', 'Counter active', 'Till active', 'Till active']);
    });
  }
});

describe('createAgletAt, under the faults of many seeds @long', () => {
  it('leaves no aglet that has never started', () =>
    explore({ hosts: ['home', 'away'], seeds: 150 }, async (network) => {
      await network.host('home').context.createAglet(COUNTER, null, network.host('away').url);
      await network.advance(2000);
      await network.heal();
      await network.advance(300_000);
      for (const failure of network.failures) expect(JSON.stringify(failure)).to.match(/RequestRefused|in doubt/);
      expect(agletsOn(network).filter(({ state }) => state !== 'active')).to.eql([]);
      expect(agletsOn(network, ['home']).map(({ className }) => className)).not.to.include('Till');
    })).timeout(300_000);
});
