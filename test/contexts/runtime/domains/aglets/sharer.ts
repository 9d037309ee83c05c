import { Aglet, type AgletProxy, Message } from 'aglets';

const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

// All sharers in a realm have these.
let open: () => void;
const gate = new Promise<void>((resolve) => {
  open = resolve;
});
const watchers: (() => void)[] = [];
const sharers: Sharer[] = [];

export default class Sharer extends Aglet {
  passes = 0;

  override async handleMessage(message: Message): Promise<boolean> {
    switch (message.getKind()) {
      case 'direct': {
        const create = () => this.getAgletContext().createAglet(null, null);
        const [waiter, opener, third] = [await create(), await create(), await create()];
        const reply = waiter.sendMessage(new Message(message.getArg(), third));
        await pause(5000);
        await opener.sendMessage('open');
        await opener.dispose();
        message.sendReply(await reply);
        break;
      }
      case 'pass':
        await gate;
        message.sendReply([++this.passes, await message.getArg<AgletProxy>().sendMessage('ponder')]);
        break;
      case 'watch':
        message.enableDeferedReply(true);
        watchers.push(() => message.sendReply('opened'));
        break;
      case 'join':
        sharers.push(this);
        break;
      case 'raise':
        for (const sharer of sharers) sharer.passes++;
        break;
      case 'count':
        message.sendReply(this.passes);
        break;
      case 'ponder':
        await pause(100);
        message.sendReply('pondered');
        break;
      default:
        open();
        for (const tell of watchers) tell();
    }
    return true;
  }
}
