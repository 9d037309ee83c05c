import * as api from 'aglets';

const AWAY = 'atp://a:4434/';
const sleep = (ms: number) => new Promise<void>((done) => setTimeout(done, ms));

/** Each of these spends a second away, in which a test can take its home down, and says "back" at home. */
abstract class Homer extends api.Aglet {
  away = AWAY;

  override async onCreation(away = AWAY) {
    this.away = away;
    await this.setOut(this.getAgletInfo().getOrigin());
  }

  abstract setOut(home: string): Promise<void>;

  async afterWork() {}

  override async handleMessage(message: api.Message) {
    if (message.sameKind('ping')) message.sendReply('pong');
    else if (message.sameKind('back')) console.log('back');
    else if (message.sameKind('return')) await this.afterWork();
    else {
      await sleep(1000);
      await this.afterWork();
    }
    return true;
  }
}

export class Plan extends api.SeqPlanItinerary {
  override handleTripException() {
    console.log('handled');
  }
}

export class Planner extends Homer {
  setOut(home: string) {
    const plan = new Plan(this);
    plan.addPlan(this.away, 'work');
    plan.addPlan(home, 'back');
    return plan.startTrip();
  }
}

export class Simple extends Homer {
  itinerary = new api.SimpleItinerary(this);

  setOut() {
    return this.itinerary.go(this.away, 'work');
  }

  override async afterWork() {
    await this.itinerary.go(this.getAgletInfo().getOrigin(), 'back').catch(() => console.log('handled'));
  }
}

/** It stays away until it is told to return. */
export class Guest extends Simple {
  override setOut() {
    return this.itinerary.go(this.away);
  }
}

export class Alternate extends Simple {
  override async afterWork() {
    const either = new api.AlternateItinerary(this);
    either.addAlternate(`${this.away}nowhere`);
    either.addAlternate(this.getAgletInfo().getOrigin());
    await either.go('back').catch(() => console.log('handled'));
  }
}

type State = 'away' | 'home' | 'lost';

export class Machine extends api.MachineAglet<State, 'ping'> {
  away = AWAY;

  override onCreation(away = AWAY) {
    this.away = away;
  }

  define(): api.MachineDefinition<State, 'ping'> {
    return {
      initial: 'away',
      on: { ping: { action: () => 'pong' } },
      states: {
        away: { at: () => this.away, entry: () => sleep(1000), next: 'home' },
        home: {
          at: () => this.getAgletInfo().getOrigin(),
          entry: () => console.log(this.getFailure() ?? 'back'),
          onFailure: 'lost',
        },
        lost: { entry: () => console.log(this.getFailure()?.includes('gave up') && 'handled') },
      },
    };
  }
}

export class Worker extends api.Slave {
  initializeJob() {}

  doJob() {
    return sleep(1000);
  }

  override handleMessage(message: api.Message) {
    message.sendReply('pong');
    return true;
  }
}

/** It has news only once, so a notification that is dropped never comes. */
export class Watcher extends api.Notifier {
  checks = 0;

  initializeCheck() {
    return sleep(1000);
  }

  doCheck() {
    return ++this.checks === 1;
  }

  override async handleMessage(message: api.Message) {
    if (!message.sameKind('ping')) return super.handleMessage(message);
    message.sendReply('pong');
    return true;
  }
}

export default class Master extends api.Aglet {
  override handleMessage() {
    console.log('back');
    return true;
  }
}
