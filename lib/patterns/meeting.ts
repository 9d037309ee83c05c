import type { Aglet } from '../aglet.ts';
import { AgletID } from '../aglet-id.ts';
import { registerBuiltInClass } from '../class-registry.ts';
import { AgletNotFoundException } from '../exceptions.ts';
import { Message } from '../message.ts';
import { Printable } from '../printable.ts';
import type { Destination } from '../ticket.ts';

const ANSWER_MS = 10_000;

/**
 * A rendezvous. Give each participant a copy; each goes to its place and calls `ready`. Those already there get a
 * message whose kind is `getID()` and whose argument is the newcomer's ID, and reply with their own ID.
 */
export class Meeting extends Printable {
  private readonly place: string;
  private id = `meet.${Math.random().toString(36).slice(2)}`;
  private colleagues: AgletID[];
  private attachedInfo: unknown = null;

  /** `colleagues` are aglets that live at the place, and without which there is no meeting. */
  constructor(place: Destination, colleagues: AgletID[] = []) {
    super();
    this.place = String(place);
    this.colleagues = [...colleagues];
  }

  /** Announce the aglet. Resolves to the IDs of those who answer within 10 s, and of the colleagues. */
  async ready(aglet: Aglet): Promise<AgletID[]> {
    const context = aglet.getAgletContext();
    const absent = this.colleagues.find((id) => !context.getAgletProxy(id));
    if (absent) throw new AgletNotFoundException(`The meeting needs the aglet ${absent}, which is not here.`);

    // In this order, so that it never waits for itself or for a later arrival.
    aglet.unsubscribeMessage(this.id);
    const replies = context.multicastMessage(new Message(this.id, aglet.getAgletID()));
    aglet.subscribeMessage(this.id);
    await replies.waitForAllReplies(ANSWER_MS);

    const present: AgletID[] = [];
    while (replies.isAnyAvailable()) {
      const future = await replies.getNextFutureReply();
      const id = await future?.getReply().catch(() => null);
      if (id instanceof AgletID && !this.colleagues.some((colleague) => colleague.equals(id))) present.push(id);
    }
    return [...present, ...this.colleagues];
  }

  getID(): string {
    return this.id;
  }

  /** Meetings that were made apart are the same one if they are given the same name. */
  setID(name: string): void {
    this.id = `meet.${name}`;
  }

  getPlace(): string {
    return this.place;
  }

  setColleagues(colleagues: AgletID[]): void {
    this.colleagues = [...colleagues];
  }

  getAttachedInfo<Info = unknown>(): Info {
    return this.attachedInfo as Info;
  }

  setAttachedInfo(info: unknown): void {
    this.attachedInfo = info;
  }
}
registerBuiltInClass(Meeting, 'Meeting');
