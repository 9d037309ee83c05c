import v8 from 'node:v8';
import vm from 'node:vm';
import { expect } from 'chai';
import type { TestNetwork } from '../../../contexts/tools/testing/index.ts';
import { AgletID, AgletProxy, Message } from '../../../lib/index.ts';
import { A, B, DEAD, describeOnNetworks, HOME } from '../../support/networks.ts';

const KEEPER = new URL('aglets/keeper.ts', import.meta.url);
const keeperOn = (network: TestNetwork, host = 'home') => network.host(host).create(KEEPER);
const ask = <Reply>(aglet: AgletProxy, kind: string, arg?: unknown) => aglet.sendMessage<Reply>(new Message(kind, arg));
/** As another holder would send it, or anybody could make it up. */
const claim = (aglet: AgletProxy, address: string, hop: number) =>
  new AgletProxy({ id: String(aglet.getAgletID()), address, home: address, hop });

describeOnNetworks('Values', (start) => {
  it('keep their classes and fields over a hop and a restart', async () => {
    const network = await start();
    const keeper = await keeperOn(network);
    await ask(keeper, 'pack');
    await keeper.dispatch(A);
    await network.host('a').stop();
    await network.host('a').start();
    expect(await ask(keeper, 'unpack')).to.eql([
      [2, true],
      [2, 'kg'],
      [true, 'none', 'north', true],
      ['a', 0],
      [true, 'AbortError'],
      [true, 'h', 'home'],
      [true, 5, 'close'],
    ]);
    expect(network.warnings).to.eql([]);
  });

  it('keep the properties of a large typed array, however they were added', async () => {
    const network = await start();
    const recorder = await network.host('home').create(new URL('aglets/recorder.ts', import.meta.url));
    await ask(recorder, 'take', Object.defineProperty(new Float32Array(5000), 'unit', { value: 'V' }));
    await ask(recorder, 'label');
    await network.host('home').crash();
    await network.host('home').start();
    const samples = await ask<Float32Array>(
      network.host('home').context.getAgletProxy(recorder.getAgletID()) as AgletProxy,
      'give',
    );
    expect(Reflect.ownKeys(samples).slice(5000)).to.have.members(['unit', 'rate', 'keys', 'hidden', 'first', 'second']);
    expect(samples).to.be.instanceOf(Float32Array).and.include({ unit: 'V', rate: 44_100, keys: 88, hidden: 1 });
  });

  it('keep a URL and its searchParams linked', async () => {
    expect(await ask(await keeperOn(await start()), 'relink')).to.eql(['http://h/?a=2', 'http://h/?b=3']);
  });

  it('are refused by their paths when they cannot', async () => {
    const refusals = await ask<string[]>(await keeperOn(await start()), 'refusals');
    expect(refusals.map((text) => text.replace(/\. [A-Z].*/, ''))).to.eql([
      'value.getter.now cannot travel: it is a getter or a setter',
      'value.safe cannot travel: its class Safe has a #private member or an accessor field (#code), which would be lost',
      'value.proxy cannot travel: it is a Proxy',
      'value.format cannot travel: it is a built-in NumberFormat, whose contents are hidden',
      'value.controller cannot travel: it is a built-in AbortController, whose contents are hidden',
      'value.iterator cannot travel: it is an iterator',
      'value.weak cannot travel: it is a built-in WeakSet, whose contents are hidden',
      'value.error cannot travel: it is an instance of Unexported',
    ]);
  });

  it('are not refused in code that 0.1.0 compiled, if it took them', async () => {
    const veteran = await (await start()).host('home').create(new URL('aglets/veteran.ts', import.meta.url));
    await ask(veteran, 'pack');
    await veteran.dispatch(A);
    const kept = ['lost', '"1970-01-01T00:00:00.005Z"', '{"0":7}', '{"coins":2}', '{"one":1}', '{"a":1}', '[1]'];
    expect(await ask(veteran, 'show')).to.eql(kept);
  });

  it('arrive whole as a subclass of Message, and when a handler throws them', async () => {
    const network = await start();
    const [near, far] = [await keeperOn(network), await keeperOn(network)];
    await far.dispatch(A);
    expect(await ask(near, 'deal', far)).to.eql([
      [true, 5],
      [true, 'north', true, true],
    ]);
  });

  it('say so where their class is missing', async () => {
    const keeper = await keeperOn(await start());
    const tally = await ask<Map<string, number> & { total(): number }>(keeper, 'tally');
    expect([...tally]).to.eql([['a', 2]]);
    expect(() => tally.total()).to.throw('total belongs to the class Scorecard, which this code lacks');
    const thrown = await ask(keeper, 'fail', 'unexported').catch((error) => error.getException());
    expect(thrown).to.include({ message: 'lost', attempts: 3, retry: '(left behind: it is a function)' });
    expect(thrown.constructor.name).to.include('Unexported, which its sender did not export');
  });

  it('are pointed out when they were changed and stay behind in a #private field', async () => {
    const network = await start();
    const keeper = await keeperOn(network);
    const { warn } = console;
    const printed: string[] = [];
    console.warn = (text) => printed.push(text);
    try {
      for (const leave of [() => keeper.dispatch(A), () => keeper.clone(), () => keeper.dispatch(B)]) {
        if (network.warnings.length < 4) await ask(keeper, 'changePrivately');
        await leave();
      }
      await ask(keeper, 'changePrivately');
      await keeper.deactivate();
    } finally {
      console.warn = warn;
    }
    const fates = [
      'stays behind when the aglet moves',
      'is not copied to a clone',
      'is not kept while the aglet sleeps',
    ];
    const expected = fates.flatMap((fate) =>
      ['visits', 'seen'].map(
        (name) =>
          `warning: this.#${name} has changed, but a #private field ${fate}. To keep it, write "private ${name}".`,
      ),
    );
    expect([network.warnings, network.output]).to.eql([expected, []]);
    expect(printed).to.eql(expected.map((text) => `Keeper: ${text}`));
  });
});

describeOnNetworks("An aglet's proxy", (start) => {
  it('is one object in a realm however it was got, and so is its ID, also after a hop', async () => {
    const keeper = await keeperOn(await start());
    const friend = await ask<AgletProxy>(keeper, 'befriend');
    await keeper.dispatch(A);
    expect(await ask(keeper, 'strangers', friend)).to.eql([]);
  });

  it("is one object in a test's own code, for each host", async () => {
    const network = await start();
    const { context } = network.host('home');
    const heard: unknown[] = [];
    context.addContextListener({ agletCreated: (event) => void heard.push(event.getAgletProxy()) });
    const keeper = await keeperOn(network);
    const ways = [...heard, ...context.getAgletProxies(), await ask(keeper, 'me'), await keeper.dispatch(A)];
    const seenByA = network.host('a').context.getAgletProxy(keeper.getAgletID());
    expect(new Set([keeper, ...ways, await context.retractAglet(A, keeper.getAgletID())]).size).to.equal(1);
    expect(seenByA?.getAgletID()).to.equal(keeper.getAgletID());
  });

  it('goes on working for others when the aglet that first had it has left', async () => {
    const network = await start();
    const [first, second, target] = [await keeperOn(network), await keeperOn(network), await keeperOn(network, 'a')];
    await ask(first, 'shelve', target);
    await first.dispose();
    expect(await ask(second, 'askShelved')).to.equal(A);
  });

  it('keeps a better address than a stale one, and falls back on a newer one', async () => {
    const network = await start();
    const [holder, target] = [await keeperOn(network), await keeperOn(network)];
    await target.dispatch(A);
    await ask(holder, 'shelve', target);
    expect(await ask(holder, 'addressOf', claim(target, DEAD, 0))).to.equal(A);
    await target.dispatch(B);
    await network.host('a').crash();
    expect(await ask(holder, 'addressOf', target)).to.equal(B);
    expect(await ask(holder, 'askShelved')).to.equal(B);
  });

  it('is not led away by an address that a message makes up', async () => {
    const network = await start();
    const [holder, target] = [await keeperOn(network), await keeperOn(network, 'a')];
    await ask(holder, 'shelve', target);
    await ask(holder, 'addressOf', claim(target, DEAD, 1e9));
    expect(await ask(holder, 'askShelved')).to.equal(A);
    expect(await ask(holder, 'addressOf', target)).to.equal(A);
  });
});

describe('Proxies and IDs', () => {
  it('are let go when nothing holds them', async () => {
    v8.setFlagsFromString('--expose-gc');
    const [id, link] = ['00000000000000aa', {} as never];
    const ref = { id, address: HOME, home: HOME, hop: 0 };
    const references = [new WeakRef(new AgletID(id)), new WeakRef(AgletProxy.of(ref, link, 'host'))];
    await new Promise(setImmediate);
    vm.runInNewContext('gc')();
    expect(references.map((each) => each.deref())).to.eql([undefined, undefined]);
    expect(String(AgletProxy.of(ref, link, 'host'))).to.equal(`${HOME}#${id}`);
  });
});
