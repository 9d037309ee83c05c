import type { Aglet } from '../aglet.ts';
import { registerBuiltInClass } from '../class-registry.ts';
import { messageOf } from '../error-record.ts';
import { MobilityAdapter } from '../events.ts';
import { RequestRefusedException, ServerNotFoundException } from '../exceptions.ts';
import { type Message, toMessage } from '../message.ts';
import type { Destination } from '../ticket.ts';

/** One move, and a message that the aglet sends itself on arrival, before `run`. */
abstract class OneStopItinerary extends MobilityAdapter {
  private readonly aglet: Aglet;
  private message: Message | null = null;

  constructor(aglet: Aglet) {
    super();
    this.aglet = aglet;
    aglet.addMobilityListener(this);
  }

  override async onArrival(): Promise<void> {
    const { message } = this;
    this.message = null;
    if (message) await this.aglet.getProxy().sendFutureMessage(message).getReply();
  }

  protected async moveTo(address: Destination, message?: Message | string): Promise<void> {
    this.message = message === undefined ? null : toMessage(message);
    try {
      await this.aglet.dispatch(address);
    } finally {
      // Only a failed dispatch comes back.
      this.message = null;
    }
  }
}

/** @example await this.itinerary.go('atp://127.0.0.1:4435', 'sayHello'); */
export class SimpleItinerary extends OneStopItinerary {
  /** Move, and there handle the message. On success this never returns. */
  go(address: Destination, message?: Message | string): Promise<void> {
    return this.moveTo(address, message);
  }
}
registerBuiltInClass(SimpleItinerary, 'SimpleItinerary');

/** Goes to the first of several hosts that will have the aglet. */
export class AlternateItinerary extends OneStopItinerary {
  private readonly alternates = new Set<string>();

  addAlternate(address: Destination): void {
    this.alternates.add(String(address));
  }

  removeAlternate(address: Destination): void {
    this.alternates.delete(String(address));
  }

  /** On success this never returns. Rejects with `ServerNotFoundException` if no host accepts. */
  async go(message?: Message | string): Promise<void> {
    const refusals: string[] = [];
    for (const address of this.alternates) {
      try {
        await this.moveTo(address, message);
      } catch (error) {
        // A veto, or state that cannot travel, would be the same for every host.
        if (!(error instanceof RequestRefusedException || error instanceof ServerNotFoundException)) throw error;
        refusals.push(messageOf(error));
      }
    }
    throw new ServerNotFoundException(
      `No alternate took the aglet. ${refusals.join(' ') || 'Call addAlternate first.'}`,
    );
  }

  override toJSON(): object {
    return { ...(super.toJSON() as object), alternates: [...this.alternates] };
  }
}
registerBuiltInClass(AlternateItinerary, 'AlternateItinerary');
