import { Aglet } from '../aglet.ts';
import { AgletProxy } from '../aglet-proxy.ts';
import { registerBuiltInClass } from '../class-registry.ts';
import { IllegalArgumentException } from '../exceptions.ts';
import type { Message } from '../message.ts';

/**
 * Shares names with all who have its proxy, by passing their messages to the `Directory`. `Register` (with `NAME` and
 * `PROXY`) is `bind`, `Unregister` (`NAME`) is `unbind`, and `Lookup` (`NAME`) is `lookup`, whose reply is a proxy or
 * null. Proxies follow their aglets, so one registration lasts for life.
 *
 * @example
 * const finder = await context.createAglet(null, Finder);
 * await finder.sendMessage(new Message('Register', { NAME: 'clerk', PROXY: this.getProxy() }));
 */
export class Finder extends Aglet {
  /** Where one that version 0.1.0 stored has its names. */
  declare private directory?: Map<string, AgletProxy>;

  override async handleMessage(message: Message): Promise<boolean> {
    const kind = message.getKind();
    if (!['Register', 'Unregister', 'Lookup'].includes(kind)) return false;
    const name = message.getArg('NAME');
    if (typeof name !== 'string') throw new IllegalArgumentException(`"${kind}" needs a string as its argument NAME.`);
    const directory = this.getAgletContext().getDirectory();
    for (const entry of this.directory ?? []) directory.bind(...entry);
    delete this.directory;

    const proxy = message.getArg('PROXY');
    if (kind === 'Lookup') message.sendReply(await directory.lookup(name));
    else if (kind === 'Unregister') directory.unbind(name);
    else if (proxy instanceof AgletProxy) directory.bind(name, proxy);
    else throw new IllegalArgumentException('"Register" needs an AgletProxy as its argument PROXY.');
    return true;
  }
}
registerBuiltInClass(Finder, 'Finder');
