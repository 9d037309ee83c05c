import { Aglet, type Message } from 'aglets';

type Plan = 'stay' | 'sleep' | 'spoil' | 'write';

/** Changes its fields on arriving, and then follows its plan in `run`. */
export default class Guest extends Aglet {
  plan?: Plan;
  calls: unknown[] = [];

  override onCreation(plan: Plan) {
    this.plan = plan;
  }

  override async onArrival() {
    this.calls.push('onArrival');
    if (this.plan === 'write') await this.getAgletContext().getStorage('notes').set('note', 1);
  }

  override onActivation() {
    this.calls.push('onActivation');
    this.plan = 'stay';
  }

  override async run() {
    if (this.calls.length === 0) return;
    if (this.plan === 'spoil') Object.assign(this, { [Symbol()]: 1, more: this.calls.push(() => {}) });
    else if (this.plan !== 'stay') await new Promise((done) => setTimeout(done, 30_000));
  }

  override async handleMessage(message: Message) {
    message.sendReply({ ...this, note: await this.getAgletContext().getStorage('notes').get('note') });
    return true;
  }
}
