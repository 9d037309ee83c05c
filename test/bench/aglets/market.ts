import { Aglet, type ContractName, ContractNet, Contractor, DIRECTORY_CHANGED, type Message } from 'aglets';

const JOB: ContractName<string, number, string> = 'painting';

export class Painter extends Aglet {
  jobs = new Contractor(this, JOB);

  override onCreation(): void {
    this.getAgletContext().getDirectory().register(JOB);
  }

  override handleMessage(message: Message) {
    if (message.sameKind('watch')) this.getAgletContext().getDirectory().watch(JOB);
    if (message.sameKind('watch') || message.sameKind(DIRECTORY_CHANGED)) return true;
    return this.jobs.answer(message, { bid: () => Math.random(), perform: (task) => `Painted ${task}` });
  }
}

/** Hires so many painters, who all watch the directory, and lets them bid. */
export default class Market extends Aglet {
  count = 0;

  override onCreation(count: number): void {
    this.count = count;
  }

  override async handleMessage(message: Message): Promise<boolean> {
    const context = this.getAgletContext();
    if (message.sameKind('hire')) {
      const painters = await Promise.all(Array.from({ length: this.count }, () => context.createAglet(null, Painter)));
      await Promise.all(painters.map((painter) => painter.sendMessage('watch')));
    } else if (message.sameKind('join')) {
      await context.createAglet(null, Painter);
    } else {
      const painters = await context.getDirectory().search(JOB);
      const { status } = await new ContractNet(JOB, 'a fence').negotiate(painters, { rank: (bids) => bids });
      if (status !== 'done') throw new Error(`The negotiation ended as ${status}.`);
    }
    return true;
  }
}
