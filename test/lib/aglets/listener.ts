import { Aglet, type Message, MobilityAdapter } from 'aglets';

export class Bystander extends MobilityAdapter {
  override onArrival() {
    console.log('bystander');
  }
}

export default class Listener extends Aglet {
  override onCreation() {
    const bystander = new Bystander();
    this.addMobilityListener(bystander);
    this.addMobilityListener(bystander);
    this.listen();
    this.listen();
  }

  listen() {
    this.addMobilityListener(this);
    this.addCloneListener(this);
    this.addPersistencyListener(this);
  }

  override handleMessage(message: Message) {
    if (message.sameKind('listen')) this.listen();
    else if (message.sameKind('addFunction')) this.addMobilityListener((() => {}) as never);
    else if (message.sameKind('watch')) for (const _ of [1, 2]) this.getAgletContext().addContextListener(this);
    else {
      this.removeMobilityListener(this);
      this.removeCloneListener(this);
      this.removePersistencyListener(this);
    }
    return true;
  }

  agletCreated() {
    console.log('agletCreated');
  }
}

for (const name of [
  'Cloning',
  'Clone',
  'Cloned',
  'Dispatching',
  'Reverting',
  'Arrival',
  'Deactivating',
  'Activation',
]) {
  Reflect.set(Listener.prototype, `on${name}`, () => console.log(name));
}
