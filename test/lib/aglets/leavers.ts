import { Aglet, type AgletEvent, MobilityEvent } from 'aglets';

// Each hears that it is leaving in one way only.

function note(event: AgletEvent): void {
  if (event.getID() === MobilityEvent.DISPATCHING) console.log('leaving');
}

export class ByMethod extends Aglet {
  override onDispatching(event: MobilityEvent) {
    note(event);
  }
}

export class ByHook extends Aglet {
  override processMobilityEvent(event: MobilityEvent) {
    note(event);
  }
}

export class ByEveryEvent extends Aglet {
  override dispatchEvent(event: AgletEvent) {
    note(event);
  }
}

export class Doorman {
  onDispatching(event: MobilityEvent) {
    note(event);
  }
}

export class ByListener extends Aglet {
  override onCreation() {
    this.addMobilityListener(new Doorman());
  }
}
