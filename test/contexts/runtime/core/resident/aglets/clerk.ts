import { Aglet, type AgletProxy, type Message, POST_WAITING, SecurityException } from 'aglets';

const pause = (ms: number) => new Promise<void>((done) => setTimeout(done, ms));
const LONG_MS = 30_000;

/** Changes things at the edges of a turn: in its storage alone, in an operation's callback, beside a parked turn. */
export default class Clerk extends Aglet {
  clones = 0;
  vetoes = 0;
  rings = 0;
  jobs = 0;
  things: unknown[] = [];
  helper?: AgletProxy;
  spoilsInCallback = false;

  override onCreation(helper?: AgletProxy) {
    this.helper = helper;
  }

  override run() {
    return this.getAgletContext().getPort('jobs').open();
  }

  override onCloned() {
    this.clones++;
    if (this.spoilsInCallback) this.things.push(Symbol());
  }

  override onDispatching() {
    this.vetoes++;
    throw new SecurityException('It stays.');
  }

  override async handleMessage(message: Message) {
    const context = this.getAgletContext();
    const notes = context.getStorage('notes');
    const tellAndWait = async () => {
      await this.helper?.sendOnewayMessage('add');
      await pause(LONG_MS);
    };
    const cases: Record<string, () => unknown> = {
      read: async () => message.sendReply({ ...this, note: await notes.get('note') }),
      writeAndTell: () => notes.set('note', 1).then(tellAndWait),
      remindAndTell: () => {
        context.setAlarm('ring', 5000);
        return tellAndWait();
      },
      ring: () => this.rings++,
      writeSpoilReply: async () => {
        await notes.set('note', 1);
        this.things.push(Symbol());
        message.sendReply();
        await pause(10);
      },
      replyPauseAdd: () => this.helper?.delegateMessage(message),
      park: () => this.waitMessage(),
      spoilInTimer: () => setTimeout(() => this.things.push(Symbol()), 10),
      spoilInCallback: () => {
        this.spoilsInCallback = true;
      },
      post: () => context.getPort('jobs').post(message.getArg()),
      [POST_WAITING]: async () => {
        const post = await context.getPort('jobs').take();
        if (!post) return;
        if (post.value !== 'ask') this.jobs++;
        if (post.value === 'announce') context.setProperty('busy', true);
        await tellAndWait();
        this.things.push(post.value);
      },
      findNoPost: async () => {
        await context.getPort('jobs').take();
        this.jobs++;
        await tellAndWait();
      },
      takeWhileTelling: async () => {
        this.jobs++;
        const [post] = await Promise.all([context.getPort('spare').take(), tellAndWait()]);
        this.things.push(post?.value);
      },
    };
    await cases[message.getKind()]();
    return true;
  }
}
