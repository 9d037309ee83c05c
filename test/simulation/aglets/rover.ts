import { Aglet, type Message } from 'aglets';

/** The simulation's traveller. The checks find its numbers in its stored state, as `#m7#` and `#p1a2b-3#`. */
export default class Rover extends Aglet {
  /** So that a change is a small part of its state. */
  ballast = '.'.repeat(900);
  /** Each has its index appended, or the serializer would write a repeat only once. */
  counted: string[] = [];
  route: string[] = [];
  posted = 0;
  postsTo = '';
  /** The posts that its host has taken from it. */
  sent: string[] = [];

  override onCreation(postsTo: string): void {
    this.postsTo = postsTo;
  }

  override onClone(): void {
    this.route = [];
  }

  override async onDispatching(): Promise<void> {
    if (this.route.length % 2 === 1) await this.post(this.postsTo);
  }

  override async run(): Promise<void> {
    for (let stop = this.route.shift(); stop; stop = this.route.shift()) await this.dispatch(stop).catch(() => {});
  }

  override async handleMessage(message: Message): Promise<boolean> {
    const arg = message.getArg<never>();
    switch (message.getKind()) {
      case 'count':
        this.counted.push(arg + this.counted.length);
        message.sendReply(arg);
        break;
      case 'tour':
        this.route = arg;
        await this.run();
        break;
      case 'post':
        for (const [address, port] of arg as string[][]) await this.post(address, port);
        break;
      case 'mail':
        await this.getAgletContext().getPort('depot', arg).postAglet(this.getProxy());
        break;
      case 'split':
        await this.clone();
        break;
      case 'nap':
        await this.deactivate(arg);
        break;
      case 'dawdle':
        await new Promise((resolve) => setTimeout(resolve, arg));
        break;
      case 'end':
        await this.dispose();
    }
    return true;
  }

  private async post(address?: string, port = 'inbox'): Promise<void> {
    const mark = `#p${this.getAgletID()}-${++this.posted}#`;
    await this.getAgletContext()
      .getPort(port, address)
      .post(mark)
      .then(() => this.sent.push(mark))
      .catch(() => {});
  }
}
