import { Aglet } from '../aglet.ts';
import type { AgletContext } from '../aglet-context.ts';
import type { AgletID } from '../aglet-id.ts';
import type { AgletProxy } from '../aglet-proxy.ts';
import { registerBuiltInClass } from '../class-registry.ts';
import { MessengerItinerary } from '../itineraries/messenger-itinerary.ts';
import type { Message } from '../message.ts';
import type { Destination } from '../ticket.ts';
import { giveUp } from '../way-home.ts';

type Errand = [destination: Destination, recipient: AgletID, message: Message];

class CourierItinerary extends MessengerItinerary {
  override handleException(error: unknown): void {
    giveUp(this.aglet, this.getAgletAt(0), error);
  }

  protected override waitsForStop(): boolean {
    return true;
  }

  protected override onTermination(): Promise<void> {
    return this.aglet.dispose();
  }
}
registerBuiltInClass(CourierItinerary, 'CourierItinerary');

/**
 * A courier: it goes to an aglet's host, which it tries for an hour, delivers one message, and ends.
 * If it cannot, its owner sees a failure.
 */
export class Messenger extends Aglet {
  /** An aglet needs no code base. A program that embeds a server gives the path of any aglet's file. */
  static create(context: AgletContext, ...args: Errand | [codeBase: string | null, ...Errand]): Promise<AgletProxy> {
    return context.createAglet(args.length === 4 ? args[0] : null, Messenger, args.slice(-3));
  }

  override async onCreation([destination, recipient, message]: Errand): Promise<void> {
    const itinerary = new CourierItinerary(this, message);
    itinerary.addAglet(destination, recipient);
    await itinerary.startTrip();
  }
}
registerBuiltInClass(Messenger, 'Messenger');
