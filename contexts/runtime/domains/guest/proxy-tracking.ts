import { recogniseProxiesBy } from '../../../../lib/values/writer.ts';

/** Note each `Proxy` that is made from now on, so that one can be refused and does not arrive as a bare copy. */
export function trackProxies(): void {
  const made = new WeakSet<object>();
  const isProxy = made.has.bind(made);
  const note = (proxy: object): object => {
    made.add(proxy);
    recogniseProxiesBy(isProxy);
    return proxy;
  };
  const { revocable } = Proxy;
  Proxy.revocable = (target, handler) => {
    const pair = revocable(target, handler);
    note(pair.proxy);
    return pair;
  };
  globalThis.Proxy = new Proxy(Proxy, { construct: (type, args) => note(Reflect.construct(type, args)) });
}
