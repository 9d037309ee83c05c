const FIRST_SWEEP = 256;

/** Finds an object by its name for as long as anything else holds it. */
export class WeakValues<Value extends object> {
  readonly #references = new Map<string, WeakRef<Value>>();
  #sweepAt = FIRST_SWEEP;

  get(name: string): Value | undefined {
    return this.#references.get(name)?.deref();
  }

  set(name: string, value: Value): void {
    this.#references.set(name, new WeakRef(value));
    if (this.#references.size < this.#sweepAt) return;
    // Not by a FinalizationRegistry, whose callbacks would run in a realm outside any aglet's turn.
    for (const [each, reference] of this.#references) if (!reference.deref()) this.#references.delete(each);
    this.#sweepAt = Math.max(FIRST_SWEEP, 2 * this.#references.size);
  }
}
