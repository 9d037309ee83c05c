// Lists that lie close together in memory. With objects for each word, indexing mostly waits for the memory.

/** Different numbers in the order of their coming, and how often each came. */
export interface Counted {
  items: number[];
  counts: number[];
}

/** Counts small whole numbers. */
export class Tally {
  readonly #counts: number[] = [];
  #items: number[] = [];

  add(item: number, times: number): void {
    while (this.#counts.length <= item) this.#counts.push(0);
    const count = this.#counts[item] as number;
    if (count === 0) this.#items.push(item);
    this.#counts[item] = count + times;
  }

  /** It is empty afterwards. */
  take(): Counted {
    const items = this.#items;
    const counts: number[] = [];
    for (const item of items) {
      counts.push(this.#counts[item] as number);
      this.#counts[item] = 0;
    }
    this.#items = [];
    return { items, counts };
  }
}

/** A list of lists of numbers. */
export class NumberLists {
  readonly #numbers: number[] = [];
  readonly #starts = [0];

  push(list: Iterable<number>): void {
    for (const item of list) this.#numbers.push(item);
    this.#starts.push(this.#numbers.length);
  }

  /** Adds what one list holds. */
  addTo(tally: Tally, index: number, times: number): void {
    const end = this.#starts[index + 1] as number;
    for (let place = this.#starts[index] as number; place < end; place++)
      tally.add(this.#numbers[place] as number, times);
  }
}

const SHARED_BYTES = Buffer.alloc(1 << 16);

/** A list of short texts. */
export class Texts {
  #bytes = Buffer.alloc(0);
  readonly #starts = [0];

  /** Returns its index. */
  push(text: string): number {
    const start = this.#starts.at(-1) as number;
    const mostBytes = start + 3 * text.length;
    if (mostBytes > this.#bytes.length) this.#bytes = Buffer.concat([this.#bytes], 2 * mostBytes);
    return this.#starts.push(start + this.#bytes.write(text, start)) - 2;
  }

  join(indexes: number[]): string {
    const bytes = this.#bytes;
    const starts = this.#starts;
    let joined = SHARED_BYTES;
    let length = 0;
    for (const index of indexes) {
      const start = starts[index] as number;
      const end = starts[index + 1] as number;
      if (length + end - start > joined.length) joined = Buffer.concat([joined], 2 * (length + end - start));
      for (let place = start; place < end; place++) joined[length++] = bytes[place] as number;
    }
    return joined.toString('utf8', 0, length);
  }
}
