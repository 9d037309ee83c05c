import { Aglet, type AgletProxy, MachineAglet, type MachineDefinition, Message } from 'aglets';

/** Only changes a field. */
export default class Collector extends Aglet {
  numbers: number[] = [];

  override handleMessage(message: Message): boolean {
    if (message.sameKind('add')) this.numbers.push(message.getArg());
    else message.sendReply(this.numbers);
    return true;
  }
}

/** Replies while its turn is still running. */
export class Lingerer extends Aglet {
  numbers: number[] = [];

  override async handleMessage(message: Message): Promise<boolean> {
    if (message.sameKind('add')) this.numbers.push(message.getArg());
    message.sendReply(message.sameKind('add') ? null : this.numbers);
    await new Promise((resolve) => setTimeout(resolve, 20));
    return true;
  }
}

/** Never leaves its state. */
export class Auction extends MachineAglet<'open', 'add' | 'all'> {
  numbers: number[] = [];

  define(): MachineDefinition<'open', 'add' | 'all'> {
    const add = { action: (message: Message) => this.numbers.push(message.getArg()) };
    return { initial: 'open', states: { open: { on: { add, all: { action: () => this.numbers } } } } };
  }
}

/** Changes nothing itself. */
export class Relay extends Aglet {
  behind!: AgletProxy;

  override onCreation(behind: AgletProxy): void {
    this.behind = behind;
  }

  override async handleMessage(message: Message): Promise<boolean> {
    message.sendReply(await this.behind.sendMessage(new Message(message.getKind(), message.getArg())));
    return true;
  }
}
