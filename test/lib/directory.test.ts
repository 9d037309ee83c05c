import path from 'node:path';
import { expect } from 'chai';
import type { TestHost, TestNetwork } from '../../contexts/tools/testing/index.ts';
import { messageOf } from '../../lib/error-record.ts';
import { type AgletProxy, Message } from '../../lib/index.ts';
import { A, B, describeOnNetworks, HOME } from '../support/networks.ts';

const VENDOR = path.join(import.meta.dirname, 'aglets/vendor.ts');
const tell = (proxy: AgletProxy, kind: string, arg: unknown = null) => proxy.sendMessage(new Message(kind, arg));
const refusal = (attempt: Promise<unknown>) => attempt.then(() => 'no refusal', messageOf);

async function shopOn(host: TestHost, description: unknown) {
  const shop = await host.create(VENDOR);
  await tell(shop, 'offer', description);
  return shop;
}

async function listed(network: TestNetwork) {
  const { entries } = await network.host('home').context.getDirectory().searchAll('shop');
  return entries.map(({ description, host }) => `${description} at ${host}`);
}

describeOnNetworks('the directory', (start) => {
  it('finds a service here, on one host or on all, and names the hosts that gave no answer', async () => {
    const [home, a, b] = (await start()).hosts;
    const shop = await shopOn(a, new Set(['tea']));
    await shopOn(home, 'jam');
    const directory = home.context.getDirectory();
    const [{ proxy, ...entry }, ...others] = await directory.search('shop', A);
    expect([entry, others]).to.eql([{ owner: a.id, description: new Set(['tea']), host: A }, []]);
    expect(proxy.equals(shop)).to.equal(true);
    expect((await directory.search('shop')).map(({ description }) => description)).to.eql(['jam']);
    expect(await directory.search('bank', A)).to.eql([]);

    await b.crash();
    const { entries, missed } = await directory.searchAll('shop');
    expect([entries.map(({ host }) => host), missed.map(({ name }) => name)]).to.eql([[HOME, A], ['b']]);
    expect(await refusal(directory.search('shop', `${A}attic`))).to.include('no context named "attic"');
    expect(await refusal(directory.searchAll(''))).to.include('bad service');
  });

  it('lists an entry where its aglet is, for a clone too, until it is withdrawn or the aglet ends', async () => {
    const network = await start();
    const shop = await shopOn(network.host('a'), 'tea');
    await shop.dispatch(B);
    expect(await listed(network)).to.eql([`tea at ${B}`]);
    const copy = await shop.clone();
    await tell(shop, 'offer', 'jam');
    expect(await listed(network)).to.eql([`jam at ${B}`, `tea at ${B}`]);
    await tell(shop, 'withdraw');
    await copy.dispose();
    expect(await listed(network)).to.eql([]);
  });

  it('keeps entries through sleep and a crash, and undoes those of a turn that is undone', async () => {
    const network = await start();
    const a = network.host('a');
    const [sleeper, shop] = [await shopOn(a, 'tea'), await shopOn(a, 'jam')];
    await sleeper.deactivate();
    expect(await refusal(tell(shop, 'spoil'))).to.include('this.spoilt');
    expect(await listed(network)).to.have.members([`tea at ${A}`, `jam at ${A}`]);
    await a.crash();
    await a.start();
    expect(await listed(network)).to.have.members([`tea at ${A}`, `jam at ${A}`]);
    await sleeper.dispose();
    expect(await listed(network)).to.eql([`jam at ${A}`]);
  });

  it('tells a watcher of each change on any host, of a host that dies and returns, and of nothing else', async () => {
    const network = await start();
    const [home, a, b] = network.hosts;
    const newsOf = async (change: () => Promise<unknown>) => {
      const { length } = home.output;
      await change();
      await network.advance(60_000);
      return home.output.slice(length);
    };
    const [watcher, shop] = [await home.create(VENDOR), await shopOn(a, 'tea')];
    expect(await newsOf(() => tell(watcher, 'watchAll'))).to.eql(['[tea]']);
    expect(await newsOf(() => shop.deactivate(1000))).to.eql([]);
    await shopOn(b, 'jam');
    await network.settle();
    expect(home.output.at(-1)).to.equal('[jam,tea]');
    expect(await newsOf(() => b.crash())).to.eql(['[tea]']);
    expect(await newsOf(() => b.start())).to.eql(['[jam,tea]']);
    expect(await newsOf(() => shop.dispose())).to.eql(['[jam]']);
    await tell(watcher, 'unwatch');
    expect(await newsOf(() => shopOn(a, 'oil'))).to.eql([]);

    await tell(watcher, 'watch');
    expect(await newsOf(() => shopOn(a, 'ink'))).to.eql([]);
    expect(await newsOf(() => shopOn(home, 'nut'))).to.eql(['[ink,jam,nut,oil]']);
  });

  it('refuses too much, and those whom the host does not admit', async () => {
    const [home, a] = (await start({ trust: false })).hosts;
    const shop = await shopOn(a, 'tea');
    expect(await refusal(home.context.getDirectory().search('shop', A))).to.include('does not trust');
    expect(await refusal(tell(shop, 'offer', 'x'.repeat(5000)))).to.include('up to 4096 characters');
    expect(await refusal(tell(shop, 'offerMany', 16))).to.include('may offer 16 services');
    expect(await refusal(tell(shop, 'watchMany', 65))).to.include('may have 64 watches');
    expect(await refusal(tell(shop, 'watch', 'nowhere'))).to.include('not an ATP address');
  });

  it('keeps any number of private names for an aglet, which travel with it and come before services', async () => {
    const [home, a] = (await start()).hosts;
    const [keeper, named, shop] = [await home.create(VENDOR), await home.create(VENDOR), await shopOn(a, 'tea')];
    const names = ['shop', '', 'x'.repeat(5000), ...Array.from({ length: 300 }, (_, index) => `clerk ${index}`)];
    await tell(
      keeper,
      'bind',
      names.map((name) => [name, named]),
    );
    await keeper.dispatch(A);
    await a.crash();
    await a.start();
    for (const name of names.slice(0, 4)) expect(named.equals(await tell(keeper, 'lookup', name))).to.equal(true);
    expect(await tell(shop, 'lookup', 'clerk 1')).to.equal(null);
    expect(await home.context.getDirectory().search('clerk 1', A)).to.eql([]);
    await tell(keeper, 'unbind', 'shop');
    expect(shop.equals(await tell(keeper, 'lookup', 'shop'))).to.equal(true);

    expect(await refusal(tell(keeper, 'bind', [['boss', 'no proxy']]))).to.include('to an AgletProxy');
    expect(await refusal(tell(keeper, 'lookup', 7))).to.include('A name is a string');
    expect(() => home.context.getDirectory().bind('boss', named)).to.throw('Only an aglet');
  });

  it('takes over the names of a Finder that an earlier version stored', async () => {
    const home = (await start()).host('home');
    const boss = await home.create(VENDOR);
    const finder = (await tell(boss, 'oldFinder', [
      ['boss', boss],
      ['gone', boss],
    ])) as AgletProxy;
    await tell(finder, 'Unregister', { NAME: 'gone' });
    await home.crash();
    await home.start();
    expect(boss.equals(await tell(finder, 'Lookup', { NAME: 'boss' }))).to.equal(true);
    expect(await tell(finder, 'Lookup', { NAME: 'gone' })).to.equal(null);
  });

  it('is where a Finder looks for a name that it was not given', async () => {
    const shop = await shopOn((await start()).host('home'), 'tea');
    expect(shop.equals(await tell(shop, 'find', 'shop'))).to.equal(true);
    for (const name of ['bank', '']) expect(await tell(shop, 'find', name)).to.equal(null);
  });
});
