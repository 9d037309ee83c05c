import { TestNetwork } from 'aglets/testing';
import { expect } from 'chai';

describe('NewAglet', () => {
  // Three hosts in this process, new for each test.
  let network: TestNetwork;
  beforeEach(async () => {
    network = await TestNetwork.start({ hosts: ['home', 'north', 'south'] });
  });
  afterEach(() => network.stop());

  it('visits every other host, and comes home', async () => {
    const aglet = await network.host('home').create('new-aglet.ts');

    expect(network.failures).to.deep.equal([]);
    expect(network.journeyOf(aglet)).to.deep.equal(['home', 'north', 'south', 'home']);
    expect(network.host('home').output).to.deep.equal(['Home again. Hosts visited: 2']);
  });

  it('turns back when a host is down', async () => {
    await network.host('south').stop();
    const aglet = await network.host('home').create('new-aglet.ts');

    expect(network.journeyOf(aglet)).to.deep.equal(['home', 'north', 'home']);
  });
});
