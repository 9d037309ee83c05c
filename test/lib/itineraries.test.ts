import { expect } from 'chai';
import type { TestNetwork } from '../../contexts/tools/testing/index.ts';
import { A, B, DEAD, describeOnNetworks, HOME, linesOf } from '../support/networks.ts';
import { agletFile } from '../support/scratch.ts';

/** An aglet that runs `script` on the message "go", and logs other messages as `host:kind`. */
async function traveller(network: TestNetwork, script: string, { members = '', classes = '' } = {}) {
  const file = agletFile(`
    import * as api from 'aglets';
    const [HOME, A, B, DEAD] = ${JSON.stringify([HOME, A, B, DEAD])};
    export class Say extends api.Task {
      constructor(text) { super(); this.text = text; }
      execute(trip) {
        if (this.text === 'fail') throw new Error('no luck');
        console.log(this.text, trip.getCurrentAddress(), trip.atLastDestination());
      }
    }
    export class Trip extends api.SeqItinerary { onTermination() { console.log('end', this.getOrigin()); } }
    ${classes}
    export default class Traveller extends api.Aglet {
      say(text) { console.log(new URL(this.getAgletContext().getHostingURL()).hostname + ':' + text); }
      async handleMessage(m) {
        if (m.sameKind('go')) { ${script} }
        else if (m.sameKind('logbook')) m.sendReply([this.meta.getVisitedHosts(), this.meta.getNonVisitedHosts()]);
        else this.say(m.getKind());
        if (m.sameKind('nap')) await this.deactivate(1000);
        if (m.sameKind('slow')) await new Promise((done) => setTimeout(done, 1000));
        return true;
      }
      ${members}
    }`);
  const proxy = await network.host('home').create(file);
  const reply = await proxy.sendMessage('go');
  await network.settle();
  return { proxy, reply };
}

const members = ['onDispatching', 'onArrival', 'run'].map((name) => `${name}() { this.say('${name}'); }`).join('\n');
const plan = (stops: string) =>
  `const plan = new api.SeqPlanItinerary(this); for (const stop of [${stops}]) plan.addPlan(...stop); await plan.startTrip();`;

describeOnNetworks('itineraries', (start) => {
  it("keeps the original's order for SimpleItinerary: onArrival, the message, run", async () => {
    const network = await start();
    const { proxy, reply } = await traveller(network, `await new api.SimpleItinerary(this).go(A, 'landed');`, {
      members,
    });
    expect(proxy.equals(reply)).to.equal(true);
    expect(network.output.join(' ')).to.equal('home:run home:onDispatching a:onArrival a:landed a:run');
  });

  it("keeps the original's order for SeqPlanItinerary: onArrival, run, the message, past a dead stop", async () => {
    const network = await start();
    const { proxy, reply } = await traveller(network, plan(`[A, 'stop0'], [DEAD, 'stop1'], [HOME, 'stop2']`), {
      members,
    });
    expect(proxy.equals(reply)).to.equal(true);
    expect(linesOf(network).join(' ')).to.equal(
      'home:run home:onDispatching a:onArrival a:run a:stop0 ' +
        `a:onDispatching Skipping ${DEAD} a:onDispatching home:onArrival home:run home:stop2`,
    );
  });

  it('forgets the message of a move that failed', async () => {
    const network = await start();
    await traveller(
      network,
      `await new api.SimpleItinerary(this).go(DEAD, 'landed').catch((e) => this.say(e.name)); await this.dispatch(A);`,
    );
    expect(network.output).to.deep.equal(['home:RequestRefusedException']);
  });

  it('takes the first alternate that accepts, fails if none does, and keeps a logbook', async () => {
    const network = await start();
    const { proxy } = await traveller(
      network,
      `
      this.meta = new api.MetaItinerary(this);
      const either = new api.AlternateItinerary(this);
      either.addAlternate(DEAD);
      await either.go().catch((error) => this.say(error.name));
      either.addAlternate(A); either.addAlternate(B); either.removeAlternate(A);
      await either.go('landed');`,
    );
    expect(network.output).to.deep.equal(['home:ServerNotFoundException', 'b:landed']);
    expect(await proxy.sendMessage('logbook')).to.deep.equal([[B], [DEAD]]);
  });

  it('goes on past a failing task and a dead stop, and stays at the last', async () => {
    const network = await start();
    const { proxy } = await traveller(
      network,
      `
      const trip = new Trip(this);
      trip.addTask(HOME, new Say('removed')); trip.addTask(A, new Say('fail')); trip.addTask(DEAD, new Say('never'));
      trip.addAddress(HOME); trip.addTask(B, new Say('last'));
      trip.removeTaskAt(trip.indexOf(HOME));
      await trip.startTrip();`,
    );
    expect(linesOf(network)).to.deep.equal([
      `The task at ${A} failed: no luck`,
      `Skipping ${DEAD}`,
      `last ${B} true`,
      `end ${HOME}`,
    ]);
    expect(network.journeyOf(proxy)).to.deep.equal(['home', 'a', 'home', 'b']);
  });

  it('ends a repeating trip on which no stop answers', async () => {
    const network = await start();
    await traveller(
      network,
      `const trip = new Trip(this); trip.addAddress(DEAD); trip.setRepeat(true); await trip.startTrip();`,
    );
    expect(linesOf(network)).to.deep.equal([`Skipping ${DEAD}`, `end ${HOME}`]);
  });

  it('repeats a trip, goes on after a nap, and pauses when retracted', async () => {
    const network = await start();
    const script = plan(`[A, 'nap'], [B, 'slow']`).replace('await', 'plan.setRepeat(true); await');
    const { proxy } = await traveller(network, script);
    await network.advance(3500);
    expect(network.output).to.deep.equal(['a:nap', 'b:slow', 'a:nap', 'b:slow']);
    await network.advance(1000);
    await network.host('home').context.retractAglet(`${A}#${proxy.getAgletID()}`);
    await proxy.activate();
    await network.advance(5000);
    expect(network.output.slice(4)).to.deep.equal(['a:nap']);
    expect(network.journeyOf(proxy).at(-1)).to.equal('home');
  });

  it('goes on when a nap at a stop is vetoed', async () => {
    const network = await start();
    const classes = `export class Veto { onDeactivating() { throw new api.SecurityException('no'); } }`;
    const script = plan(`[A, 'nap'], [B, 'last']`).replace('await', 'this.addPersistencyListener(new Veto()); await');
    await traveller(network, script, { classes });
    expect(network.output.at(-1)).to.equal('b:last');
  });

  it('does the work at a stop again after a crash, and goes on', async () => {
    const network = await start();
    await traveller(network, plan(`[A, 'slow'], [B, 'last']`));
    await network.host('a').crash();
    await network.host('a').start();
    await network.advance(1000);
    expect(network.output).to.deep.equal(['a:slow', 'a:slow', 'b:last']);
  });

  it("does a SlaveItinerary's task at every stop that answers", async () => {
    const network = await start();
    await traveller(
      network,
      `const trip = new api.SlaveItinerary(this, [A, DEAD], new Say('job')); trip.addPlan(B); await trip.startTrip();`,
    );
    expect(linesOf(network)).to.deep.equal([`job ${A} false`, `Skipping ${DEAD}`, `job ${B} true`]);
  });

  it('carries one message to several aglets', async () => {
    const network = await start();
    const { proxy } = await traveller(
      network,
      `
      const round = new api.MessengerItinerary(this, 'news');
      round.addAglet(DEAD, this.getAgletID());
      for (const host of [A, B]) round.addAglet(host, (await this.getAgletContext().createAgletAt(host, null)).getAgletID());
      console.log(round.getAglets()[0]);
      await round.startTrip();`,
    );
    expect(linesOf(network)).to.deep.equal([`${DEAD}#${proxy.getAgletID()}`, `Skipping ${DEAD}`, 'a:news', 'b:news']);
  });

  it('goes from meeting to meeting, and holds none without its colleagues', async () => {
    const network = await start();
    const classes = `export class Count extends api.MeetingTask {
      execute(trip, present) { console.log(trip.getCurrentMeeting().getPlace(), present.length); }
    }`;
    await traveller(
      network,
      `
      const clerk = (await this.getAgletContext().createAgletAt(B, null)).getAgletID();
      const trip = new api.MeetingsItinerary(this);
      for (const place of [DEAD, A, B]) trip.addMeetingTask(new Count(new api.Meeting(place, [clerk])));
      await trip.startTrip();`,
      { classes },
    );
    const [dead, absent, held] = linesOf(network);
    expect([dead, held]).to.deep.equal([`Skipping ${DEAD}`, `${B} 1`]);
    expect(absent).to.include('which is not here');
  });
});
