import { Aglet, type Message } from 'aglets';

/** Sends itself that many messages that go well, and gives the stacks of the two failures that follow. */
export default class Persistent extends Aglet {
  override async handleMessage(message: Message): Promise<boolean> {
    if (!message.sameKind('try')) return message.sameKind('known');
    for (let left = message.getArg<number>(); left > 0; left--) await this.getProxy().sendMessage('known');
    message.sendReply([await this.stackOfFailure(), await this.stackOfFailure()]);
    return true;
  }

  private stackOfFailure(): Promise<unknown> {
    const reply = this.getProxy().sendMessage('unknown');
    return reply.catch((error) => error.stack);
  }
}
