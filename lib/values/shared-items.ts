import { REFERENCE } from './format.ts';

/** The parts of a value that it holds in several places. Each is written once, under its label. */
export class SharedItems {
  readonly labels = new Map<unknown, number>();
  readonly #earlier?: Map<unknown, number>;
  readonly #taken: Set<number>;
  #next = 0;

  constructor(earlier?: Map<unknown, number>) {
    this.#earlier = earlier;
    this.#taken = new Set(earlier?.values());
  }

  referenceTo(value: unknown): unknown[] {
    let label = this.labels.get(value);
    if (label === undefined) {
      label = this.#earlier?.get(value) ?? this.#freeLabel();
      this.labels.set(value, label);
    }
    return [REFERENCE, label];
  }

  /** Each item was put where its value first occurred, before it was known to be shared. There it becomes a reference. */
  setApart(whole: Record<number, unknown>, itemOf: (value: unknown) => object): void {
    for (const [value, label] of this.labels) {
      const item = itemOf(value);
      whole[label] = Array.isArray(item) ? item.slice() : item instanceof String ? String(item) : { ...item };
      (item as { toJSON?(): unknown }).toJSON = () => [REFERENCE, label];
    }
  }

  #freeLabel(): number {
    while (this.#taken.has(this.#next)) this.#next++;
    return this.#next++;
  }
}
