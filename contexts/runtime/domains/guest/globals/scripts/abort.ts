import { defineTag } from '../define.ts';

type Listener = ((event: Event) => unknown) | { handleEvent(event: Event): unknown };
type ListenerOptions = boolean | { capture?: boolean; once?: boolean; signal?: AbortSignal };

interface Registration {
  type: string;
  listener: Listener;
  capture: boolean;
  once: boolean;
}

const targets = new WeakMap<Event, EventTarget>();
const stopped = new WeakSet<Event>();
const prevented = new WeakSet<Event>();

/** Targets form no tree here, so an event neither bubbles nor is captured. */
class Event {
  readonly type: string;
  readonly cancelable: boolean;
  readonly timeStamp = performance.now();

  constructor(type: string, { cancelable = false } = {}) {
    this.type = String(type);
    this.cancelable = cancelable;
  }

  get target(): EventTarget | null {
    return targets.get(this) ?? null;
  }

  get currentTarget(): EventTarget | null {
    return this.target;
  }

  get defaultPrevented(): boolean {
    return prevented.has(this);
  }

  preventDefault(): void {
    if (this.cancelable) prevented.add(this);
  }

  stopImmediatePropagation(): void {
    stopped.add(this);
  }
}

class EventTarget {
  readonly #registrations = new Set<Registration>();

  addEventListener(type: string, listener: Listener | null, options?: ListenerOptions): void {
    const { once = false, signal } = typeof options === 'object' ? (options ?? {}) : {};
    if (!listener || signal?.aborted || this.#find(type, listener, options)) return;
    const registration = { type: String(type), listener, capture: captures(options), once };
    this.#registrations.add(registration);
    signal?.addEventListener('abort', () => this.#registrations.delete(registration));
  }

  removeEventListener(type: string, listener: Listener | null, options?: ListenerOptions): void {
    this.#registrations.delete(this.#find(type, listener, options) as Registration);
  }

  dispatchEvent(event: Event): boolean {
    if (!(event instanceof Event)) throw new TypeError('dispatchEvent takes an Event.');
    targets.set(event, this);
    for (const registration of [...this.#registrations]) {
      const { type, listener, once } = registration;
      if (type !== event.type || !this.#registrations.has(registration)) continue;
      if (once) this.#registrations.delete(registration);
      try {
        if (typeof listener === 'function') listener.call(this, event);
        else listener.handleEvent(event);
      } catch (error) {
        // It is reported as uncaught, and the other listeners still hear.
        queueMicrotask(() => {
          throw error;
        });
      }
      if (stopped.delete(event)) break;
    }
    return !event.defaultPrevented;
  }

  #find(type: string, listener: Listener | null, options?: ListenerOptions): Registration | undefined {
    return [...this.#registrations].find(
      (each) => each.type === String(type) && each.listener === listener && each.capture === captures(options),
    );
  }
}

function captures(options?: ListenerOptions): boolean {
  return Boolean(typeof options === 'object' ? options?.capture : options);
}

const KEY = Symbol();
let abort: (signal: AbortSignal, reason: unknown) => void;

class AbortSignal extends EventTarget {
  #reason: unknown;
  #onabort: Listener | null = null;
  /** The signals that `any` made of this one, and for such a signal those that it was made of. */
  readonly #followers = new Set<AbortSignal>();
  readonly #sources = new Set<AbortSignal>();

  static {
    abort = (signal, reason = new DOMException('This operation was aborted', 'AbortError')) => {
      if (signal.aborted) return;
      const all = [signal, ...signal.#followers];
      for (const each of all) {
        each.#reason = reason;
        for (const source of each.#sources) source.#followers.delete(each);
      }
      for (const each of all) each.dispatchEvent(new Event('abort'));
    };
  }

  constructor(key: symbol) {
    if (key !== KEY) throw new TypeError('Illegal constructor');
    super();
  }

  static abort(reason?: unknown): AbortSignal {
    const signal = new AbortSignal(KEY);
    abort(signal, reason);
    return signal;
  }

  static timeout(ms: number): AbortSignal {
    if (!(ms >= 0 && Number.isFinite(ms))) throw new TypeError(`AbortSignal.timeout takes milliseconds, not ${ms}.`);
    const signal = new AbortSignal(KEY);
    const reason = new DOMException('The operation was aborted due to timeout', 'TimeoutError');
    setTimeout(() => abort(signal, reason), ms);
    return signal;
  }

  static any(signals: Iterable<AbortSignal>): AbortSignal {
    const given = [...signals];
    if (!given.every((each) => each instanceof AbortSignal)) throw new TypeError('AbortSignal.any takes signals.');
    const first = given.find((each) => each.aborted);
    if (first) return AbortSignal.abort(first.reason);
    const signal = new AbortSignal(KEY);
    for (const source of given.flatMap((each) => (each.#sources.size > 0 ? [...each.#sources] : [each]))) {
      source.#followers.add(signal);
      signal.#sources.add(source);
    }
    return signal;
  }

  get aborted(): boolean {
    return this.#reason !== undefined;
  }

  get reason(): unknown {
    return this.#reason;
  }

  get onabort(): Listener | null {
    return this.#onabort;
  }

  set onabort(listener: Listener | null) {
    this.removeEventListener('abort', this.#onabort);
    this.#onabort = typeof listener === 'function' ? listener : null;
    this.addEventListener('abort', this.#onabort);
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.#reason;
  }
}

class AbortController {
  readonly #signal = new AbortSignal(KEY);

  get signal(): AbortSignal {
    return this.#signal;
  }

  abort(reason?: unknown): void {
    abort(this.#signal, reason);
  }
}

const classes = { AbortController, AbortSignal, Event, EventTarget };
for (const [name, type] of Object.entries(classes)) {
  Object.defineProperty(type, 'name', { value: name });
  defineTag(type.prototype, name);
}

export default () => classes;
