/** A map that others can fill: past `capacity`, it forgets the entry that was set longest ago. */
export class RecentMap<Key, Value> extends Map<Key, Value> {
  readonly #capacity: number;

  constructor(capacity: number) {
    super();
    this.#capacity = capacity;
  }

  override set(key: Key, value: Value): this {
    this.delete(key);
    if (this.size >= this.#capacity) this.delete(this.keys().next().value as Key);
    return super.set(key, value);
  }
}
