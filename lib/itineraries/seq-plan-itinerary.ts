import { registerBuiltInClass } from '../class-registry.ts';
import { type Message, toMessage } from '../message.ts';
import { ITINERARY_STEP } from '../own-alarms.ts';
import type { Destination } from '../ticket.ts';
import { SeqItinerary, Task } from './seq-itinerary.ts';

class PlanTask extends Task {
  readonly message: Message;

  constructor(message: Message) {
    super();
    this.message = message;
  }

  async execute(itinerary: SeqItinerary): Promise<void> {
    await itinerary.getOwnerAglet().sendFutureMessage(this.message).getReply();
  }
}
registerBuiltInClass(PlanTask, 'PlanTask');

/**
 * At each stop, after `run`, the aglet handles the message planned for it, and then moves on.
 *
 * @example
 * const plan = new SeqPlanItinerary(this);
 * plan.addPlan(shop, 'askPrice');
 * plan.addPlan(home, 'report');
 * await plan.startTrip();
 */
export class SeqPlanItinerary extends SeqItinerary {
  addPlan(address: Destination, message: Message | string): void {
    this.addTask(address, new PlanTask(toMessage(message)));
  }

  getMessageAt(index: number): Message | null {
    const task = this.getTaskAt(index);
    return task instanceof PlanTask ? task.message : null;
  }

  removePlanAt(index: number): void {
    this.removeTaskAt(index);
  }

  protected override beginWork(): void {
    this.aglet.getAgletContext().setAlarm(ITINERARY_STEP, 0);
  }
}
registerBuiltInClass(SeqPlanItinerary, 'SeqPlanItinerary');
