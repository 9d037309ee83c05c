import { Aglet, type AgletProxy, type Message } from 'aglets';

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

class Refusal extends Error {}
class TooLow extends Refusal {}

export default class Learner extends Aglet {
  #cache: string[] = [];
  #runs = 0;
  #first = '';

  async run() {
    this.#cache = await Promise.resolve(['loaded']);
    this.#runs = this.#runs + this.#cache.length;
    if (this.#runs === 1) this.#first = 'here';
    this.setText(this.#first);
  }

  handleMessage(message: Message) {
    Reflect.get(this, message.getKind()).call(this, message);
    return true;
  }

  refuse() {
    throw new TooLow('too low');
  }

  recurse(): number {
    return this.recurse() + 1;
  }

  async replyLate(message: Message) {
    await pause(10);
    message.sendReply('late');
  }

  async tellOfLateReply(message: Message) {
    await this.replyLate(message).catch((error) => console.log(String(error)));
  }

  async replyDeferred(message: Message) {
    message.enableDeferedReply();
    await this.replyLate(message);
  }

  async replyAtOnce(message: Message) {
    for (let step = 0; step < 20; step++) await step;
    message.sendReply('in time');
  }

  startMeasuring() {
    console.time('trip');
    console.count();
  }

  stopMeasuring() {
    console.group('Report');
    console.count();
    console.timeEnd('trip');
    console.groupEnd();
    console.assert(false, '%d is odd', 2);
  }

  tabulate(message: Message) {
    console.table([{ who: 'Ada', bid: 12 }, { who: 'Grace' }]);
    console.table(new Map<string, AgletProxy | number>([['peer', message.getArg()]]));
  }
}
