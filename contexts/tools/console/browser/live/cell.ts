import { useLayoutEffect, useState } from 'preact/hooks';

/** A value outside any component, which components can follow. */
export class Cell<Value> {
  readonly #listeners = new Set<() => void>();
  #value: Value;

  constructor(value: Value) {
    this.#value = value;
  }

  get value(): Value {
    return this.#value;
  }

  set value(value: Value) {
    if (value === this.#value) return;
    this.#value = value;
    for (const listener of [...this.#listeners]) listener();
  }

  listen(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }
}

export function useCell<Value>(cell: Cell<Value>): Value {
  const [, setCount] = useState(0);
  useLayoutEffect(() => cell.listen(() => setCount((count) => count + 1)), [cell]);
  return cell.value;
}
