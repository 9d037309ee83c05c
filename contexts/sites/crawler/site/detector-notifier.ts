import type { Cancel, Clock } from '../../../common/time/clock.ts';
import { deferred } from '../../../common/time/deferred.ts';

/** While requests go on, their news is gathered, so that a slow crawl does not make a digest of each page. */
const GATHERING_MS = 3000;

/** Tells a crawl's detector when there is more for it to read. */
export class DetectorNotifier {
  /** Whether a detector has been told to wait. */
  isAwaited = false;
  /** Whether the catalogue lists something that no detector has been given. */
  hasNews = false;
  readonly #clock: Clock;
  readonly #listeners = new Set<() => void>();
  #progress = deferred<void>();
  #cancelGathering?: Cancel;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  get hasListeners(): boolean {
    return this.#listeners.size > 0;
  }

  /** Resolves when a list is worth asking for again. */
  get progress(): Promise<void> {
    return this.#progress.promise;
  }

  listen(notify: () => void): () => void {
    this.#listeners.add(notify);
    return () => void this.#listeners.delete(notify);
  }

  noteProgress(): void {
    this.#progress.resolve();
    this.#progress = deferred();
  }

  tell(): void {
    this.#cancelGathering?.();
    this.#cancelGathering = undefined;
    this.isAwaited = false;
    this.hasNews = false;
    for (const notify of this.#listeners) notify();
  }

  tellSoon(): void {
    this.#cancelGathering ??= this.#clock.after(GATHERING_MS, () => this.tell());
  }

  close(): void {
    this.#cancelGathering?.();
    this.#listeners.clear();
  }
}
