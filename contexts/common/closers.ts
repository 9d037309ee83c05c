/** Closes things in the reverse of the order in which they were opened, once, and all of them even if one fails. */
export class Closers {
  readonly #closers: (() => unknown)[] = [];
  #closing?: Promise<void>;

  add(close: () => unknown): void {
    this.#closers.push(close);
  }

  run(): Promise<void> {
    this.#closing ??= this.#closers.reduceRight<Promise<void>>(
      (earlier, close) => earlier.finally(close),
      Promise.resolve(),
    );
    return this.#closing;
  }
}
