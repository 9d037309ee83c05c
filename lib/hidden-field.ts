/** Its constructor gives back its argument, so a subclass puts its private fields on that. */
class Given {
  constructor(object: object) {
    // biome-ignore lint/correctness/noConstructorReturn: that is its purpose
    return object;
  }
}

/**
 * Works as a `WeakMap` does, but keeps each value in a private field of its key. For keys that are many and live
 * briefly, that costs the garbage collector far less.
 */
export function hiddenField<Value>(): { get(key: object): Value | undefined; set(key: object, value: Value): void } {
  class Field extends Given {
    #value?: Value;

    static get(key: object): Value | undefined {
      return #value in key ? key.#value : undefined;
    }

    static set(key: object, value: Value): void {
      (#value in key ? key : new Field(key)).#value = value;
    }
  }
  return Field;
}
