import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect } from 'chai';
import { deferred } from '../../../../../contexts/common/time/deferred.ts';
import { Gatherings } from '../../../../../contexts/runtime/core/resident/gatherings.ts';
import { VirtualClock } from '../../../../../contexts/tools/testing/virtual-clock.ts';

describe('a gathering of states', () => {
  let clock: VirtualClock;
  let gatherings: Gatherings;
  let ready: string[];

  /** Gives how to let that aglet's state come, which resolves to those that may be committed by then. */
  function ask(name: string, owner = 'ada') {
    const state = deferred();
    gatherings.join(owner, state.promise).then(
      () => ready.push(name),
      () => ready.push(`${name} failed`),
    );
    return (error?: Error) => {
      if (error) state.reject(error);
      else state.resolve();
      return nextTurn(ready);
    };
  }

  beforeEach(() => {
    clock = new VirtualClock(0);
    gatherings = new Gatherings(clock);
    ready = [];
  });

  it("waits for the same owner's states, and for nobody else's", async () => {
    const [first, second, stranger] = [ask('first'), ask('second'), ask('stranger', 'bob')];
    expect(await first()).to.eql([]);
    expect(await stranger()).to.eql(['stranger']);
    expect(await second()).to.have.members(['stranger', 'first', 'second']);
  });

  it('ends when the last state fails', async () => {
    const [first, second] = [ask('first'), ask('second')];
    await first();
    expect(await second(new Error())).to.have.members(['first', 'second failed']);
  });

  it('goes on in groups beside a state that never comes', async () => {
    ask('stuck');
    for (const name of ['first', 'second']) {
      expect(await ask(name)()).not.to.include(name);
      clock.fireNext(clock.now() + 10);
      expect(await nextTurn(ready)).to.include(name);
    }
  });
});
