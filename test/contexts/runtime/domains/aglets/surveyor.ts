import { Aglet, type Message } from 'aglets';

/** For each built-in object, by the expression that gives it, the names of its members, inherited ones too. */
function survey(): Record<string, string[]> {
  const found: Record<string, string[]> = {};
  function visit(path: string, holder: object): void {
    found[path] = [...new Set(namesIn(holder))].sort();
    if (path.endsWith('.prototype')) return;
    for (const name of Object.getOwnPropertyNames(holder)) {
      if (!/^([A-Z]|(prototype|console|crypto|performance)$)/.test(name)) continue;
      const value = Reflect.get(holder, name);
      if (Object(value) === value) visit(holder === globalThis ? name : `${path}.${name}`, value);
    }
  }
  // The polyfills come when one is first used, and must add nothing more.
  void [Reflect.get(Array, 'fromAsync'), Reflect.get(globalThis, 'DisposableStack')];
  visit('globalThis', globalThis);
  return found;
}

function namesIn(holder: object | null): string[] {
  return holder ? [...Reflect.ownKeys(holder).map(String), ...namesIn(Object.getPrototypeOf(holder))] : [];
}

export default class Surveyor extends Aglet {
  override handleMessage(message: Message): boolean {
    message.sendReply(survey());
    return true;
  }
}
