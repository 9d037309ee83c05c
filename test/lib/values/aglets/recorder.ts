import { Aglet, type Message } from 'aglets';

export default class Recorder extends Aglet {
  samples!: Float32Array & { rate?: number };

  override handleMessage(message: Message): boolean {
    if (message.sameKind('take')) this.samples = message.getArg();
    if (message.sameKind('label')) {
      this.samples.rate = 44_100;
      Object.assign(this.samples, { keys: 88 });
      Object.defineProperty(this.samples, 'hidden', { value: 1 });
      Reflect.defineProperty(this.samples, 'first', { value: 1 });
      Object.defineProperties(this.samples, { second: { value: 2 }, 7: { value: 3 } });
    }
    message.sendReply(message.sameKind('give') ? this.samples : null);
    return true;
  }
}
