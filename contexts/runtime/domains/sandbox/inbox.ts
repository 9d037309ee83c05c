/** How long one sandbox may have the server's thread before all else gets a turn. */
const SLICE_MS = 4;

/** Handles a worker's messages in order, in slices, so that they take at most about half of the thread's time. */
export class Inbox<Message> {
  readonly #handle: (message: Message) => void;
  readonly #charge: (ms: number) => void;
  readonly #waiting: Message[] = [];
  /** The time spent on messages, less the time that has passed between them. */
  #leadMs = 0;
  #idleSince = 0;
  #rest?: NodeJS.Timeout;

  constructor(handle: (message: Message) => void, charge: (ms: number) => void) {
    this.#handle = handle;
    this.#charge = charge;
  }

  add(messages: Message[]): void {
    this.#waiting.push(...messages);
    if (!this.#rest) this.#work();
  }

  close(): void {
    clearTimeout(this.#rest);
    this.#waiting.length = 0;
  }

  #work(): void {
    this.#rest = undefined;
    while (this.#waiting.length > 0) {
      const start = performance.now();
      this.#leadMs = Math.max(this.#leadMs - (start - this.#idleSince), 0);
      this.#idleSince = start;
      if (this.#leadMs > SLICE_MS) {
        this.#rest = setTimeout(() => this.#work(), this.#leadMs);
        return;
      }
      this.#handle(this.#waiting.shift() as Message);
      this.#idleSince = performance.now();
      this.#leadMs += this.#idleSince - start;
      this.#charge(this.#idleSince - start);
    }
  }
}
