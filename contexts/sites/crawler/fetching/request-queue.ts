import { type Cancel, type Clock, StoppableClock, steadyNow } from '../../../common/time/clock.ts';
import type { CrawlSettings } from '../settings.ts';
import { FetchError, type FetchRequest, type HostState } from './fetcher.ts';
import type { HostLimits } from './host-limits.ts';
import { Shares } from './shares.ts';

type Wish = Required<Pick<FetchRequest, 'purpose' | 'maxWaitMs'>> & Pick<FetchRequest, 'signal'>;

interface Waiter extends Wish {
  admit(): void;
  refuse(error: FetchError): void;
}

interface Host {
  origin: string;
  waiters: Set<Waiter>;
  active: number;
  /** When its last request ended, by `steadyNow`. */
  restingSince: number;
  crawlDelayMs?: number;
  cancelTimer?: Cancel;
}

/** An idle host is remembered for its pause, and this long in case a longer one is about to be set. */
const MEMORY_MS = 1000;
/** A site is handed from probes to scouts to its crawl, and none of them knows what the last has read. */
const PACED_MEMORY_MS = 60_000;
/** Holds go by the wall clock, which may be set meanwhile. */
const LONGEST_SLEEP_MS = 60_000;

/** Decides when each request may start: within its host's limits first, and then within the overall ones. */
export class RequestQueue {
  readonly shares = new Shares();
  readonly #clock: StoppableClock;
  readonly #settings: () => CrawlSettings;
  readonly #hostLimits: HostLimits;
  readonly #hosts = new Map<string, Host>();
  /** Hosts that only the overall limits keep waiting, longest first. */
  readonly #ready = new Set<Host>();
  #active = 0;
  #lastStart = Number.NEGATIVE_INFINITY;
  #cancelTimer?: Cancel;

  constructor(clock: Clock, settings: () => CrawlSettings, hostLimits: HostLimits) {
    this.#clock = new StoppableClock(clock);
    this.#settings = settings;
    this.#hostLimits = hostLimits;
  }

  /** Resolves to how to end the turn. */
  take(origin: string, wish: Wish): Promise<() => void> {
    const host = this.#hostAt(origin);
    return new Promise((resolve, reject) => {
      const leave = (): void => {
        host.waiters.delete(waiter);
        wish.signal?.removeEventListener('abort', giveUp);
      };
      const giveUp = (): void => {
        waiter.refuse(calledOff());
        this.review(origin);
      };
      const waiter: Waiter = {
        ...wish,
        admit: () => {
          leave();
          const giveBack = this.shares.take(origin);
          resolve(() => {
            giveBack();
            this.#end(host);
          });
        },
        refuse: (error) => {
          leave();
          reject(error);
        },
      };
      host.waiters.add(waiter);
      wish.signal?.addEventListener('abort', giveUp);
      if (wish.signal?.aborted) giveUp();
      else this.review(origin);
    });
  }

  pace(origin: string, crawlDelayMs: number): void {
    this.#hostAt(origin, steadyNow(this.#clock)).crawlDelayMs = crawlDelayMs;
    this.review(origin);
  }

  /** Call it when a host's limits have changed. */
  review(origin: string): void {
    const host = this.#hosts.get(origin);
    if (host) this.#lineUp(host);
    this.#admit();
  }

  stateOf(origin: string): HostState {
    const host = this.#hosts.get(origin);
    const hold = this.#hostLimits.holdOn(origin);
    return {
      ...this.#limitsOf(origin),
      active: host?.active ?? 0,
      waiting: host?.waiters.size ?? 0,
      heldUntil: hold?.until,
      heldBecause: hold?.reason,
    };
  }

  close(): void {
    this.#clock.stop();
    for (const { waiters } of this.#hosts.values()) for (const waiter of waiters) waiter.refuse(calledOff());
    this.#hosts.clear();
    this.#ready.clear();
  }

  #hostAt(origin: string, restingSince = Number.NEGATIVE_INFINITY): Host {
    const host = this.#hosts.get(origin) ?? { origin, waiters: new Set(), active: 0, restingSince };
    this.#hosts.set(origin, host);
    return host;
  }

  #limitsOf(origin: string): Pick<HostState, 'delayMs' | 'connections'> {
    const { delay, connectionsPerHost } = this.#settings();
    const delayMs = Math.max(this.#hostLimits.delayFor(origin, delay), this.#hosts.get(origin)?.crawlDelayMs ?? 0);
    return { delayMs, connections: delayMs > 0 ? 1 : connectionsPerHost };
  }

  #end(host: Host): void {
    host.active--;
    this.#active--;
    host.restingSince = steadyNow(this.#clock);
    this.review(host.origin);
  }

  /** Puts the host in line if one of its requests may start, and returns that. Otherwise it sets the host's timer. */
  #lineUp(host: Host): Waiter | undefined {
    host.cancelTimer?.();
    const { delayMs, connections } = this.#limitsOf(host.origin);
    const pauseMs = host.restingSince + delayMs - steadyNow(this.#clock);
    const { waiter, heldMs } = this.#firstOf(host);
    if (waiter && host.active < connections && pauseMs <= 0) {
      this.#ready.add(host);
      return waiter;
    }
    this.#ready.delete(host);
    if (host.waiters.size > 0 && host.active < connections) {
      const sleepMs = Math.min(Math.max(pauseMs, heldMs), LONGEST_SLEEP_MS);
      host.cancelTimer = this.#clock.after(Math.ceil(sleepMs), () => this.review(host.origin));
    } else if (host.active === 0) {
      const leftMs = pauseMs + (host.crawlDelayMs ? PACED_MEMORY_MS : MEMORY_MS);
      if (leftMs <= 0) this.#hosts.delete(host.origin);
      else host.cancelTimer = this.#clock.after(Math.min(leftMs, LONGEST_SLEEP_MS), () => this.#lineUp(host));
    }
    return undefined;
  }

  /** The first request that no hold keeps, or how long until there is one. Those that will not wait are refused. */
  #firstOf({ origin, waiters }: Host): { waiter?: Waiter; heldMs: number } {
    let heldMs = Number.POSITIVE_INFINITY;
    for (const waiter of waiters) {
      const hold = this.#hostLimits.holdOn(origin, waiter.purpose);
      if (!hold) return { waiter, heldMs: 0 };
      const leftMs = hold.until - this.#clock.now();
      if (hold.isPatient || leftMs <= waiter.maxWaitMs) heldMs = Math.min(heldMs, leftMs);
      else {
        const until = new Date(Math.min(hold.until, 8.64e15)).toISOString();
        waiter.refuse(new FetchError('held', `${origin} gets no request until ${until}: ${hold.reason}`));
      }
    }
    return { heldMs };
  }

  /** A group borrows only what those within their shares have left. */
  #admit(): void {
    const { connections } = this.#settings();
    this.#cancelTimer?.();
    this.#admitIf(({ origin }) => this.shares.isWithinShare(origin, connections));
    this.#admitIf(() => this.#active + this.shares.reserve(connections) < connections);
  }

  #admitIf(hasRoom: (host: Host) => boolean): void {
    const { connections, overallDelay } = this.#settings();
    // A set is iterated as it grows, so a host with more to send comes round again.
    for (const host of this.#ready) {
      if (this.#active >= connections) return;
      if (!hasRoom(host)) continue;
      const pauseMs = this.#lastStart + overallDelay - steadyNow(this.#clock);
      if (pauseMs > 0) {
        this.#cancelTimer?.();
        this.#cancelTimer = this.#clock.after(Math.ceil(pauseMs), () => this.#admit());
        return;
      }
      const waiter = this.#lineUp(host);
      if (!waiter) continue;
      host.active++;
      this.#active++;
      this.#lastStart = steadyNow(this.#clock);
      waiter.admit();
      this.#ready.delete(host);
      this.#lineUp(host);
    }
  }
}

export function calledOff(): FetchError {
  return new FetchError('closed', 'the request was called off');
}
