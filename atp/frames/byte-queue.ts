const NOTHING = Buffer.alloc(0);

/** Bytes that have arrived in chunks of any size, and are read in other sizes. */
export class ByteQueue {
  /** Unread bytes lie from `#start` to `#end`. Those before have been handed out, and never change. */
  #buffer: Buffer = NOTHING;
  #start = 0;
  #end = 0;

  get length(): number {
    return this.#end - this.#start;
  }

  /** The memory that it keeps for them. */
  get heldBytes(): number {
    return this.#buffer.length;
  }

  /** `awaitedBytes` is the most that the next `take` can want. */
  push(chunk: Buffer, awaitedBytes: number): void {
    if (this.length === 0) {
      this.#adopt(chunk, chunk.length);
      return;
    }
    if (this.#end + chunk.length > this.#buffer.length) this.#grow(chunk.length, awaitedBytes);
    this.#end += chunk.copy(this.#buffer, this.#end);
  }

  peek(maxBytes: number): Buffer {
    return this.#buffer.subarray(this.#start, Math.min(this.#end, this.#start + maxBytes));
  }

  take(maxBytes: number): Buffer {
    const taken = this.peek(maxBytes);
    this.#start += taken.length;
    // A quiet connection must not keep its last, perhaps huge, frame alive.
    if (this.length === 0) this.#adopt(NOTHING, 0);
    return taken;
  }

  /** Room follows what has arrived, not what was announced: an announcement costs its sender nothing. */
  #grow(extra: number, awaitedBytes: number): void {
    const needed = this.length + extra;
    const larger = Buffer.allocUnsafe(Math.max(needed, Math.min(2 * needed, awaitedBytes)));
    this.#adopt(larger, this.#buffer.copy(larger, 0, this.#start, this.#end));
  }

  #adopt(buffer: Buffer, length: number): void {
    this.#buffer = buffer;
    this.#start = 0;
    this.#end = length;
  }
}
