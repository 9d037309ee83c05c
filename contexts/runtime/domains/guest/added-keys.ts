type Define = (target: object, ...rest: never[]) => unknown;

const { isView } = ArrayBuffer;
const VIEW_PROTOTYPE: object = Object.getPrototypeOf(Uint8Array.prototype);

/**
 * Note the properties that typed arrays get from now on, and give a way to list them. An engine lists them only after
 * a string for each element, which would take seconds for a large array, and more memory than a sandbox has.
 */
export function trackKeysOfViews(): (view: object) => string[] {
  const noted = new WeakMap<object, Set<string>>();
  function note(target: object, key: unknown): void {
    // An element's key is the text of a number.
    if (typeof key === 'symbol' || String(Number(key)) === String(key)) return;
    noted.set(target, (noted.get(target) ?? new Set<string>()).add(String(key)));
  }

  // An assignment of a new name looks for a setter in each prototype, and so comes here.
  const set = (target: object, key: string | symbol, value: unknown, receiver: object): boolean => {
    if (isView(receiver)) note(receiver, key);
    return Reflect.set(target, key, value, receiver);
  };
  Object.setPrototypeOf(VIEW_PROTOTYPE, new Proxy({}, { set }));

  const watched = <Function extends Define>(define: Function, keysOf: (given: never) => unknown[]): Function =>
    new Proxy(define, {
      apply(_define, self, args) {
        if (isView(args[0])) for (const key of keysOf(args[1] as never)) note(args[0], key);
        return Reflect.apply(define, self, args);
      },
    });
  Object.defineProperty = watched(Object.defineProperty, (key) => [key]);
  Reflect.defineProperty = watched(Reflect.defineProperty, (key) => [key]);
  Object.defineProperties = watched(Object.defineProperties, Object.keys);

  // One of a name that a nearer prototype has, such as `keys`, ends its search there.
  const inherited = Object.getOwnPropertyNames(VIEW_PROTOTYPE);
  return (view) => [...new Set([...(noted.get(view) ?? []), ...inherited])].filter((key) => Object.hasOwn(view, key));
}
