import { expect } from 'chai';
import { eventually } from '../../../../support/scratch.ts';
import {
  BORN,
  describeInBothDomains,
  expectFailure,
  expectTrace,
  play,
  traceOf,
  witness,
} from '../../../../support/witness.ts';

const CONTEXT = 'const context = this.getAgletContext();';

describeInBothDomains('Host services', (hosts) => {
  it('keep alarms and schedules through a sleep and a move, and leave timers behind', async () => {
    const aglet = await witness(hosts.home, {
      onDeactivating: `${CONTEXT} context.setAlarm('alarm', 0); context.setSchedule('tick', '* * * * * *'); setInterval(() => console.log('timer'), 300)`,
    });
    await aglet.deactivate();
    await aglet.dispatch(hosts.away.url);
    await eventually(() => expect(traceOf(hosts.away, aglet)).to.match(/run alarm tick/));
    expect(traceOf(hosts.home, aglet)).to.equal(`${BORN} onDeactivating [deactivated] [dispatched]`);
    await aglet.dispose();
  });

  it('refuse schedules that are wrong, or would stall the server', async () => {
    const aglet = await witness(hosts.home);
    for (const cron of ['often', '1-99999999 * * * *', '0 0 31 2 *', '0 0 L-30 2 *']) {
      await expectFailure(
        play(aglet, `${CONTEXT} context.setSchedule('tick', '${cron}')`),
        'IllegalArgumentException',
        cron,
      );
    }
  });

  it('show a writer its staged writes over what is stored, in the order of the store', async () => {
    const aglet = await witness(hosts.home);
    const store = `${CONTEXT} const store = context.getStorage('staged');`;
    await play(aglet, `${store} await store.setMany([['a', 1], ['b', 2], ['c', 3], ['😀', 4]])`);
    const expected = [
      ['b', 20],
      ['c', 3],
      ['\uffee', 5],
      ['😀', 4],
    ];
    expect(
      await play(
        aglet,
        `${store} await store.delete('a'); await store.setMany([['b', 20], ['\uffee', 5]]); return store.list({ limit: 4 })`,
      ),
    ).to.eql(expected);
    expect(await play(aglet, `${store} return store.list()`)).to.eql(expected);
    expect(
      await play(aglet, `${store} await store.clear(); await store.set('z', 1); return store.getMany(['b', 'z'])`),
    ).to.eql([undefined, 1]);
    expect(await play(aglet, `${store} return store.list()`)).to.eql([['z', 1]]);
  });

  it('let one aglet write to a storage, and a successor take it over', async () => {
    const [first, second] = [await witness(hosts.home), await witness(hosts.home)];
    const add = `${CONTEXT} const store = context.getStorage('shared'); await store.set('n', ((await store.get('n')) ?? 0) + 1); return store.get('n')`;
    await play(first, add);
    await expectFailure(play(second, add), 'IllegalStateException', 'Another aglet');
    await first.dispose();
    expect(await play(second, add)).to.equal(2);
  });

  it('commit writes that are made outside any turn, without filling the mailbox meanwhile', async () => {
    const server = await hosts.start({ limits: { mailboxCount: 10 } });
    const aglet = await witness(server);
    const writes = `for (let n = 0; n < 30; n++) await context.getStorage('s').set('n', n); await this.getProxy().sendOnewayMessage('written')`;
    await play(
      aglet,
      `${CONTEXT} setTimeout(async () => { while (!this.count) await sleep(2); try { ${writes} } finally { this.count++ } })`,
    );
    await play(aglet, 'this.count = 1; while (this.count < 2) await sleep(2)');
    await expectTrace(server, aglet, `${BORN} written`);
    await eventually(async () => expect(await server.context.getStorage('s').get('n')).to.equal(29));
  });

  it('tell an aglet what happens in its context', async () => {
    const listener = await witness(hosts.away);
    await play(
      listener,
      `${CONTEXT} context.addContextListener({ agletAdded: (e) => console.log(e.type), agletDisposed: () => console.log('gone') })`,
    );
    await (await witness(hosts.away)).dispose();
    await expectTrace(hosts.away, listener, `${BORN} agletCreated gone`);
  });

  it("outlive a program's listeners that throw, and say so", async () => {
    const lines: unknown[] = [];
    const fail = () => {
      throw new Error('deaf');
    };
    const server = await hosts.start({
      onEvent: ({ type, text }) => (type === 'agletCreated' ? fail() : lines.push(text)),
    });
    server.context.addContextListener({ agletCreated: fail, showMessage: fail });
    expect(await (await witness(server)).sendMessage('count')).to.equal(1);
    expect(lines).to.include.members(['A listener failed on agletCreated: deaf', 'A context listener failed: deaf']);
  });
});
