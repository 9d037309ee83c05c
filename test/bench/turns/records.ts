import { Aglet, type AgletProxy, Message } from 'aglets';

/** Its state is a list of small records, of about 50 characters each. */
export default class Records extends Aglet {
  records: { id: number; name: string; price: number; isSold: boolean }[] = [];

  override onCreation(count: number): void {
    for (let id = 0; id < count; id++) this.records.push({ id, name: `lot ${id}`, price: id * 1.5, isSold: false });
  }

  override async handleMessage(message: Message): Promise<boolean> {
    const last = this.records[this.records.length - 1];
    if (message.sameKind('change')) message.sendReply(++last.price);
    else if (message.sameKind('read')) message.sendReply(last.price);
    else if (message.sameKind('call')) message.sendReply(await this.call(message.getArg()));
    else return false;
    return true;
  }

  /** Gives how many calls it made, and in how many milliseconds. */
  private async call({
    callee,
    kind,
    ms,
  }: {
    callee: AgletProxy;
    kind: string;
    ms: number;
  }): Promise<[number, number]> {
    const start = Date.now();
    let calls = 0;
    for (; Date.now() - start < ms; calls++) await callee.sendMessage(new Message(kind, null));
    return [calls, Date.now() - start];
  }
}

export class QuickRecords extends Records {
  static override durable = false;
}
