import fs from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Watch } from './folder-identity.ts';

/** Linux's own, for a system that does not tell. */
const USUAL_CAPACITY = 16_384;
/** A turn of the event loop that takes this long could have let the queue fill. */
const STALL_MS = 1000;

export interface Watched {
  folder: string;
  recursive?: boolean;
  /** Without a name, any entry may have changed. */
  onChange(name: string | null): void;
  onError(): void;
}

/**
 * All watches of a thread share one inotify queue. When that is full Linux drops events, whoever they are for, and
 * libuv drops the notice of that. But libuv always empties the queue in one go, so an overflow shows as a great many
 * events in one turn of the event loop, provided that every watch is made and closed here.
 */
class EventQueue {
  readonly #overflowListeners = new Set<() => void>();
  readonly #closing: fs.FSWatcher[] = [];
  /** This turn's events: in all, and for each folder. */
  #turn: { events: number; byFolder: Map<string, number> } | undefined;
  #floodSize: number | undefined;

  /** Returns how to stop. */
  watch(watch: Watch, { folder, recursive, onChange, onError }: Watched): () => void {
    let isOpen = true;
    let heard = { turn: this.#turn, events: 0 };
    const watcher = watch(folder, { persistent: false, recursive }, (_event, name) => {
      const turn = this.#turn ?? this.#beginTurn();
      if (heard.turn !== turn) heard = { turn, events: 0 };
      // Watches of one folder hear the same events, which were queued once.
      if (++heard.events > (turn.byFolder.get(folder) ?? 0)) {
        turn.byFolder.set(folder, heard.events);
        turn.events++;
      }
      if (isOpen) onChange(name);
    });
    watcher.on('error', () => isOpen && onError());
    return () => {
      if (isOpen && this.#closing.push(watcher) === 1) void this.#closeAll();
      isOpen = false;
    };
  }

  /** `listener` hears when events may have been lost. Returns how to stop. */
  onOverflow(listener: () => void): () => void {
    this.#overflowListeners.add(listener);
    return () => void this.#overflowListeners.delete(listener);
  }

  /** Well under the capacity, which leaves room for the events that nobody hears. */
  get #flood(): number {
    this.#floodSize ??= Math.ceil(capacity() / 4);
    return this.#floodSize;
  }

  #beginTurn(): { events: number; byFolder: Map<string, number> } {
    const turn = { events: 0, byFolder: new Map<string, number>() };
    this.#turn = turn;
    setImmediate(() => {
      this.#turn = undefined;
      if (turn.events >= this.#flood) this.#tellOverflow();
    });
    return turn;
  }

  /**
   * Nobody hears what is queued for a closed watch, nor the event that closing it queues.
   * So watches are closed just after the queue was emptied, and not too many at once.
   */
  async #closeAll(): Promise<void> {
    await nextTurn();
    while (this.#closing.length > 0) {
      const start = performance.now();
      await nextTurn();
      for (const watcher of this.#closing.splice(0, this.#flood)) watcher.close();
      if (performance.now() - start > STALL_MS) setImmediate(() => this.#tellOverflow());
    }
  }

  #tellOverflow(): void {
    for (const listener of this.#overflowListeners) listener();
  }
}

export const eventQueue = new EventQueue();

function capacity(): number {
  try {
    return Number(fs.readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8')) || USUAL_CAPACITY;
  } catch {
    return USUAL_CAPACITY;
  }
}
