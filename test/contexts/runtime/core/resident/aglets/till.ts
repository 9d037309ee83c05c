import { Aglet, type AgletProxy, MachineAglet, type MachineDefinition, Message, POST_WAITING } from 'aglets';

const pause = (ms: number) => new Promise<void>((done) => setTimeout(done, ms));
const LONG_MS = 30_000;

class Unexported {}

/** Each kind of message changes it in another way. */
export default class Till extends Aglet {
  total = 0;
  things: unknown[] = [];
  nested = {
    map: new Map([['a', { count: 0 }]]),
    set: new Set<number>(),
    date: new Date(0),
    bytes: new Uint8Array(5),
    url: new URL('https://example.org/'),
    sparse: [] as number[],
  };
  isReady = false;
  accessor level = 0;
  #things?: unknown[];
  #deferred?: Message;

  override async onCreation(partner?: AgletProxy) {
    if (partner) {
      this.total++;
      await partner.sendMessage('add');
      await pause(LONG_MS);
    }
    this.isReady = true;
  }

  override async handleMessage(message: Message) {
    const context = this.getAgletContext();
    const other = message.getArg<AgletProxy>();
    const { nested } = this;
    const cases: Record<string, () => unknown> = {
      read: () => message.sendReply({ ...this, level: this.level }),
      add: () => message.sendReply(++this.total),
      replyFirst: () => {
        message.sendReply();
        this.total++;
      },
      replyPauseAdd: async () => {
        message.sendReply();
        await pause(50);
        this.total++;
      },
      addReplyPause: async () => {
        message.sendReply(++this.total);
        await pause(LONG_MS);
      },
      addReplyWait: async () => {
        message.sendReply(++this.total);
        await this.waitMessage();
      },
      addThrow: () => {
        this.total++;
        throw new Error('late');
      },
      addPause: async () => {
        this.total++;
        await pause(LONG_MS);
      },
      addInTimer: () => setTimeout(() => this.total++, 10),
      addInAlarm: () => context.setAlarm('add', 10),
      addAndTell: async () => {
        this.total++;
        await other.sendOnewayMessage('add');
        await pause(LONG_MS);
      },
      addAndFetch: async () => {
        this.total++;
        await context.getService<{ call(): Promise<void> }>('outside').call();
        await pause(LONG_MS);
      },
      defer: () => {
        this.#deferred = message;
        message.enableDeferedReply();
        setTimeout(() => this.#deferred?.sendReply(++this.total), 5000);
      },
      relay: async () => message.sendReply(await other.sendMessage('add')),
      remind: () => context.setAlarm('add', 5000),
      startTicking: () => context.setAlarm('tick', 0),
      tick: async () => {
        this.total++;
        await (await context.createAglet(null, Till)).sendMessage('add');
        await pause(LONG_MS);
        this.isReady = false;
      },

      inMap: () => (nested.map.get('a') as { count: number }).count++,
      inSet: () => nested.set.add(1),
      inDate: () => nested.date.setTime(1),
      inBytes: () => nested.bytes[4]++,
      besideBytes: () => Object.assign(nested.bytes, { used: 1 }),
      inUrl: () => nested.url.searchParams.set('a', 'b'),
      inSparse: () => Object.assign(nested.sparse, { 100000000: 1 }),
      inAccessor: () => this.level++,
      newKey: () => Object.assign(nested, { more: undefined }),

      holdThings: () => {
        this.#things = this.things;
      },
      holdsThings: () => message.sendReply(this.#things === this.things),
      spoil: async () => {
        for (const kind of ['inMap', 'inSet', 'inDate', 'inBytes', 'inUrl', 'newKey']) cases[kind]();
        await context.getStorage('notes').set('note', 1);
        context.setAlarm('add', 10);
        message.sendReply(++this.total);
        this.things.push(new Unexported());
      },
      note: async () => message.sendReply(await context.getStorage('notes').get('note')),
      spoilLater: async () => {
        message.sendReply();
        await pause(10);
        this.things.push(() => {});
      },
      spoilInTimer: () => setTimeout(() => this.things.push(Symbol()), 10),
      spoilAndTell: async () => {
        this.things.push(new Unexported());
        await other.sendMessage('add');
      },
      spoilForGood: () => {
        this.things.push(new Unexported());
        Object.freeze(this.things);
      },
      holdPromise: async () => {
        this.things.push(pause(2000));
        await this.things[0];
        this.things = ['done'];
      },
      grow: () => this.things.push('x'.repeat(17 * 2 ** 20)),

      open: () => context.getPort('inbox').open(),
      post: () => context.getPort('inbox').post(message.getArg()),
      [POST_WAITING]: async () => {
        const post = await context.getPort('inbox').take<string>();
        if (!post) return;
        this.total++;
        if (post.value === 'slow') await pause(LONG_MS);
        this.things.push(post.value === 'bad' ? new Unexported() : post.value);
      },
    };
    await cases[message.getKind()]();
    return true;
  }
}

export class QuickTill extends Till {
  static override durable = false;
}

export class Forgetful extends Aglet {
  basket = new Unexported();
}

export class Auction extends MachineAglet<'open' | 'closed', 'bid' | 'close'> {
  bids: unknown[] = [];

  define(): MachineDefinition<'open' | 'closed', 'bid' | 'close'> {
    return {
      initial: 'open',
      states: {
        open: {
          on: {
            bid: { action: () => this.bids.push(10) },
            close: { action: () => void this.bids.push(new Message('x', Symbol())), to: 'closed' },
          },
        },
        closed: {},
      },
    };
  }
}
