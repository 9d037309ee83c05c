import { Aglet, type Message } from 'aglets';

/** For each built-in object, by the expression that gives it, the names of its own members. */
function survey(): Record<string, string[]> {
  const found: Record<string, string[]> = {};
  const seen = new Set<unknown>();
  function visit(path: string, holder: object): void {
    if (seen.has(holder)) return;
    seen.add(holder);
    const isFunction = typeof holder === 'function';
    const keys = Reflect.ownKeys(holder).filter((key) => !isFunction || !/^(arguments|caller)$/.test(String(key)));
    found[path] = keys.map(String).sort();
    if (path.endsWith('.prototype')) return;
    for (const key of keys.map(String).filter((name) => /^([A-Z]|prototype|console|crypto|performance)/.test(name))) {
      const value = Reflect.get(holder, key);
      if (Object(value) === value) visit(path === 'globalThis' ? key : `${path}.${key}`, value);
    }
  }
  // The polyfills come when one is first used, and must add nothing more.
  void [Reflect.get(Array, 'fromAsync'), Reflect.get(globalThis, 'DisposableStack')];
  visit('globalThis', globalThis);
  visit('TypedArray', Object.getPrototypeOf(Uint8Array));
  return found;
}

export default class Surveyor extends Aglet {
  override handleMessage(message: Message): boolean {
    message.sendReply(survey());
    return true;
  }
}
