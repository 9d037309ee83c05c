import { Aglet, type AgletProxy, Message } from 'aglets';

const RECORDS = 20;

/** The aglet of every measurement. It counts what it gets done until a deadline, so a slow machine takes no longer. */
export default class Runner extends Aglet {
  /** About 1 kB in all. */
  records: { id: number; name: string; price: number; isSold: boolean }[] = [];
  stops: string[] = [];
  until = 0;
  hops = 0;

  override onCreation(): void {
    for (let id = 0; id < RECORDS; id++) {
      this.records.push({ id, name: Math.random().toString(36).slice(2, 10), price: id * 1.5, isSold: false });
    }
  }

  override async run(): Promise<void> {
    if (Date.now() >= this.until) return;
    this.stops.reverse();
    await this.dispatch(this.stops[0]);
  }

  override onArrival(): void {
    if (Date.now() < this.until) this.hops++;
  }

  override async handleMessage(message: Message): Promise<boolean> {
    if (message.sameKind('ping')) message.sendReply(message.getArg());
    else if (message.sameKind('hops')) message.sendReply(this.hops);
    else if (message.sameKind('call')) message.sendReply(await this.call(message.getArg()));
    else if (message.sameKind('breed')) await this.breed(message.getArg());
    else if (message.sameKind('shuttle')) await this.shuttle(message.getArg());
    else return false;
    return true;
  }

  private async shuttle({ stops, until }: { stops: string[]; until: number }): Promise<void> {
    Object.assign(this, { stops, until, hops: 0 });
    await this.run();
  }

  private async call({ callee, until }: { callee: AgletProxy; until: number }): Promise<number> {
    let calls = 0;
    for (; Date.now() < until; calls++) {
      const reply = await callee.sendMessage(new Message('ping', calls));
      if (reply !== calls) throw new Error(`Call ${calls} got the reply ${reply}.`);
    }
    return calls;
  }

  private async breed(count: number): Promise<void> {
    const context = this.getAgletContext();
    await Promise.all(Array.from({ length: count }, () => context.createAglet(null, 'Runner')));
  }
}

/** Release 0.1.0 has no durable turns, and ignores this. */
export class QuickRunner extends Runner {
  static override durable = false;
}
