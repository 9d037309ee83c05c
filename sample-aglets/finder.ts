import { Aglet, type AgletProxy, Finder, Message } from 'aglets';

/** Signs in with the finder under a name, and then wanders off. */
export class Wanderer extends Aglet {
  override async handleMessage(message: Message): Promise<boolean> {
    if (message.sameKind('where')) message.sendReply(this.getAgletContext().getHostingURL());
    else if (message.sameKind('wander')) {
      const { finder, name, host } = message.getArg<{ finder: AgletProxy; name: string; host: string }>();
      await finder.sendMessage(new Message('Register', { NAME: name, PROXY: this.getProxy() }));
      await this.dispatch(host);
    } else return false;
    return true;
  }
}

/** A finder shares the names that it binds in the directory: with it, a name is enough to reach an aglet, wherever that has gone. */
export default class Seeker extends Aglet {
  override async run(): Promise<void> {
    const context = this.getAgletContext();
    const finder = await context.createAglet(null, Finder);
    const hosts = context.getProperty('hosts', [context.getHostingURL()]);
    const wanderers = hosts.map((host, index) => ({ name: `wanderer ${index + 1}`, host }));

    for (const wanderer of wanderers) {
      const proxy = await context.createAglet(null, Wanderer);
      await proxy.sendMessage(new Message('wander', { finder, ...wanderer }));
    }

    // We kept no proxy, only the names.
    for (const { name } of wanderers) {
      const found = await finder.sendMessage<AgletProxy>(new Message('Lookup', { NAME: name }));
      console.log(`Found ${name} at ${await found.sendMessage('where')}`);
      await found.dispose();
    }
    await finder.dispose();
    await this.dispose();
  }
}
