interface ShelfOptions<Value> {
  /** For the values together, in the units of `sizeOf`. The newest stays even if it is larger. */
  room: number;
  sizeOf(value: Value): number;
  /** It is emptied when nobody has asked for this long. */
  idleMs: number;
}

/** Keeps what was made last, for others who are about to ask for the same. A failure is not kept. */
export class Shelf<Value> {
  readonly #options: ShelfOptions<Value>;
  readonly #items = new Map<string, { value: Promise<Value>; size: number }>();
  readonly #emptying: NodeJS.Timeout;

  constructor(options: ShelfOptions<Value>) {
    this.#options = options;
    this.#emptying = setTimeout(() => this.#items.clear(), options.idleMs).unref();
  }

  async get(key: string, make: () => Promise<Value>): Promise<Value> {
    this.#emptying.refresh();
    const known = this.#items.get(key);
    if (known) return known.value;
    const item = { value: make(), size: 0 };
    this.#items.set(key, item);
    try {
      item.size = this.#options.sizeOf(await item.value);
    } catch (error) {
      this.#items.delete(key);
      throw error;
    }
    let used = 0;
    for (const [other, { size }] of [...this.#items].reverse()) {
      used += size;
      if (used > this.#options.room && other !== key) this.#items.delete(other);
    }
    return item.value;
  }
}

/** `make` runs once for each object, and its result lasts as long as that does. */
export function remembered<Key extends object, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const values = new WeakMap<Key, Value>();
  return (key) => {
    if (!values.has(key)) values.set(key, make(key));
    return values.get(key) as Value;
  };
}
