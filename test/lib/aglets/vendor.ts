import { Aglet, type AgletProxy, DIRECTORY_CHANGED, Finder, Message } from 'aglets';

/** Has the field in which version 0.1.0 stored a finder's names. */
export class OldFinder extends Finder {
  override onCreation(names: [string, AgletProxy][]) {
    Object.assign(this, { directory: new Map(names) });
  }
}

/** Uses the directory as it is told, and logs what its watches find. */
export default class Vendor extends Aglet {
  spoilt: unknown;

  override async handleMessage(message: Message): Promise<boolean> {
    const context = this.getAgletContext();
    const directory = context.getDirectory();
    const arg = message.getArg<never>();
    const actions: Record<string, () => unknown> = {
      offer: () => directory.register('shop', arg),
      offerMany: () => Array.from({ length: arg }, (_, index) => directory.register(`shop ${index}`)),
      withdraw: () => directory.unregister('shop'),
      spoil: () => {
        directory.register('shop', 'spoilt');
        this.spoilt = () => {};
      },
      watch: () => directory.watch('shop', arg ?? undefined),
      watchAll: () => directory.watchAll('shop'),
      watchMany: () => Array.from({ length: arg }, (_, index) => directory.watchAll(`shop ${index}`)),
      unwatch: () => directory.unwatch('shop'),
      find: async () =>
        (await context.createAglet(null, Finder)).sendMessage<AgletProxy>(new Message('Lookup', { NAME: arg })),
      bind: () => {
        for (const [name, aglet] of arg as [string, AgletProxy][]) directory.bind(name, aglet);
      },
      unbind: () => directory.unbind(arg),
      lookup: () => directory.lookup(arg),
      oldFinder: () => context.createAglet(null, OldFinder, arg),
      [DIRECTORY_CHANGED]: async () => {
        const { entries } = await directory.searchAll(arg);
        console.log(`[${entries.map(({ description }) => description).sort()}]`);
      },
    };
    const action = actions[message.getKind()];
    if (action) message.sendReply(await action());
    return action !== undefined;
  }
}
