/** Add members as the language does its own: they are not enumerable. */
export function define(target: object, members: object): void {
  for (const key of Reflect.ownKeys(members)) {
    const value = Reflect.get(members, key);
    Object.defineProperty(target, key, { value, writable: true, enumerable: false, configurable: true });
  }
}

/** Add members whose values are found when they are first read. */
export function defineLazily(target: object, names: string[], find: (name: string) => unknown): void {
  for (const name of names) {
    const set = (value: unknown): void => define(target, { [name]: value });
    const get = (): unknown => {
      const value = find(name);
      set(value);
      return value;
    };
    Object.defineProperty(target, name, {
      get,
      set(this: object, value: unknown) {
        if (this === target) set(value);
        // An assignment to an heir of `target` makes an ordinary property there.
        else Reflect.set({}, name, value, this);
      },
      enumerable: false,
      configurable: true,
    });
  }
}

export function defineTag(target: object, value: string): void {
  Object.defineProperty(target, Symbol.toStringTag, { value, configurable: true });
}
