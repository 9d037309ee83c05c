import { Aglet, type AgletProxy, Message } from 'aglets';

export class Racer extends Aglet {
  async handleMessage(message: Message) {
    const { judge, name } = message.getArg<{ judge: AgletProxy; name: string }>();
    const laps = [1, 2, 3].map((lap) => judge.sendOnewayMessage(new Message('lap', `${name}${lap}`)));
    await Promise.all(laps);
    return true;
  }
}

/** Has a racer on each host, and notes the order in which their messages come. */
export default class Judge extends Aglet {
  laps: string[] = [];

  async run() {
    const context = this.getAgletContext();
    const racers: AgletProxy[] = [];
    for (const host of context.getProperty<string[]>('hosts', [])) {
      const racer = await context.createAglet(null, Racer);
      racers.push(host === context.getHostingURL() ? racer : await racer.dispatch(host));
    }
    const judge = this.getProxy();
    await Promise.all(
      racers.map((racer, index) => racer.sendOnewayMessage(new Message('go', { judge, name: 'abc'[index] }))),
    );
  }

  handleMessage(message: Message) {
    if (message.sameKind('lap')) console.log(this.laps.push(message.getArg()), Math.random(), crypto.randomUUID());
    else message.sendReply(this.laps);
    return true;
  }
}
