import { setImmediate as nextTick } from 'node:timers/promises';
import { HOUR_MS } from '../../lib/time-units.ts';
import type { ProtectionDomain } from '../domains/domain.ts';
import type { VirtualClock } from './virtual-clock.ts';

/** Far more than any test needs, and few enough to fail within seconds. */
const MAX_STEPS_AT_ONE_INSTANT = 50_000;
/** How far time runs on by itself for one call: past every time limit of the framework. */
const MAX_WAIT_MS = 2 * HOUR_MS;

/** Knows when a test network has nothing left to do, and only then lets time pass. */
export class Scheduler {
  readonly #clock: VirtualClock;
  readonly #domains = new Set<ProtectionDomain>();
  readonly #work = new Set<Promise<unknown>>();
  #steps = 0;
  /** Only one caller at a time moves the clock. */
  #driving: Promise<unknown> = Promise.resolve();

  constructor(clock: VirtualClock) {
    this.#clock = clock;
  }

  /** For work that takes real time, such as compiling or reading files. Virtual time waits for it. */
  track<Result>(work: Promise<Result>): Promise<Result> {
    const done = (): void => void this.#work.delete(settled);
    const settled: Promise<void> = work.then(done, done);
    this.#work.add(settled);
    this.#steps++;
    return work;
  }

  /** For a store's grouped commits. */
  readonly defer = (flush: () => void): void => {
    void this.track(nextTick().then(flush));
  };

  /** The same domain, with every command that it is given counted as work. */
  watch(domain: ProtectionDomain): ProtectionDomain {
    this.#domains.add(domain);
    return {
      openRealm: (owner, bundle, host, terms) => {
        const realm = domain.openRealm(owner, bundle, host, terms);
        const deliver = (instance: number, command: string): void => {
          this.#steps++;
          realm.deliver(instance, command);
        };
        return { deliver, close: () => realm.close() };
      },
      whenIdle: () => domain.whenIdle(),
      close: () => {
        this.#domains.delete(domain);
        return domain.close();
      },
    };
  }

  /** Let `ms` pass, with all that happens in that time. */
  advance(ms: number): Promise<void> {
    return this.#drive(() => this.#runUntil(this.#clock.now() + ms, () => false));
  }

  /** Let as much time pass as `call` needs. Resolves without waiting for whatever else the call has set going. */
  waitFor<Result>(call: Promise<Result>): Promise<Result> {
    let isSettled = false;
    const settle = (): void => {
      isSettled = true;
    };
    call.then(settle, settle);
    const driven = this.#drive(async () => {
      await this.#runUntil(this.#clock.now() + MAX_WAIT_MS, () => isSettled);
      if (!isSettled) throw new Error('The call was not answered in two hours of virtual time.');
    });
    return Promise.race([call, driven.then(() => call)]);
  }

  #drive(work: () => Promise<void>): Promise<void> {
    const driven = this.#driving.then(work);
    this.#driving = driven.catch(() => {});
    return driven;
  }

  async #runUntil(limit: number, isDone: () => boolean): Promise<void> {
    let instant = { time: this.#clock.now(), firstStep: this.#steps };
    while (!isDone()) {
      const before = this.#steps;
      await Promise.all([...this.#work, ...Array.from(this.#domains, (domain) => domain.whenIdle())]);
      await nextTick();
      const isAtRest = this.#steps === before && this.#work.size === 0;
      if (isAtRest && (isDone() || !this.#clock.fireNext(limit))) return;

      if (this.#clock.now() !== instant.time) instant = { time: this.#clock.now(), firstStep: this.#steps };
      if (this.#steps - instant.firstStep > MAX_STEPS_AT_ONE_INSTANT) {
        throw new Error(
          'The aglets never come to rest: one keeps moving, messaging or changing state without ever waiting.',
        );
      }
    }
  }
}
