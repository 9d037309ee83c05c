import { backOff } from '../../../../lib/back-off.ts';
import { HOUR_MS } from '../../../../lib/time-units.ts';
import { retryAfterMs } from '../../../common/retry-after.ts';
import type { Clock } from '../../../common/time/clock.ts';
import type { Notes } from '../../../runtime/store/tables/notes.ts';
import type { Head } from '../../sources/web-server/reply.ts';
import { ByOrigin } from './by-origin.ts';
import type { Hold } from './fetcher.ts';

export type StoredHolds = Pick<Notes<Hold>, 'get' | 'all' | 'set' | 'delete'>;

export const LONGEST_RETRY_AFTER_MS = 6 * HOUR_MS;
/** After a 429 that names no time. It doubles with each one in a row. */
const FIRST_BACK_OFF_MS = 1000;
const LONGEST_BACK_OFF_MS = 600_000;
const BY_HOST = 'Retry-After';
const SWEEP_EVERY_MS = 60_000;

/** What holds or slows each host. What a host has asked for itself outlasts a restart. */
export class HostLimits {
  readonly floors = new ByOrigin<number>();
  readonly delays = new ByOrigin<number>();
  readonly #clock: Clock;
  readonly #holds = new ByOrigin<Hold & { backOffMs?: number }>();
  readonly #stored?: StoredHolds;
  #sweptAt: number;

  constructor(clock: Clock, stored?: StoredHolds) {
    this.#clock = clock;
    this.#sweptAt = clock.now();
    this.#stored = stored;
    for (const [origin, hold] of stored?.all() ?? []) this.#holds.put(origin, BY_HOST, hold);
  }

  delayFor(origin: string, defaultMs: number): number {
    const own = this.delays.of(origin);
    return Math.max(...(own.length > 0 ? own : [defaultMs]), ...this.floors.of(origin));
  }

  /** The one that lasts longest, of those that apply to this purpose. */
  holdOn(origin: string, purpose = ''): Hold | undefined {
    const holds = this.#holds
      .of(origin)
      .filter(({ until, except }) => until > this.#clock.now() && !except?.includes(purpose));
    return holds.sort((one, other) => other.until - one.until)[0];
  }

  hold(origin: string, hold: Hold): void {
    this.#holds.put(origin, hold.by, hold.until > this.#clock.now() ? hold : undefined);
    if (this.#clock.now() - this.#sweptAt > SWEEP_EVERY_MS) this.#sweep();
  }

  /** Takes a host at its word. Resolves when that is stored. */
  async heed(origin: string, head: Head): Promise<void> {
    const last = this.#holds.get(origin)?.get(BY_HOST);
    const isOver = !last || last.until <= this.#clock.now();
    const askedMs =
      head.status === 429 || head.status === 503 ? retryAfterMs(head.header, this.#clock.now()) : undefined;
    if (askedMs === undefined && head.status !== 429) {
      if (last && isOver) this.#release(origin, BY_HOST);
      return;
    }
    // Requests that were under way together count as one.
    if (askedMs === undefined && !isOver) return;
    const backOffMs = last?.backOffMs ? backOff(1, last.backOffMs, LONGEST_BACK_OFF_MS) : FIRST_BACK_OFF_MS;
    const until = Math.max(
      this.#clock.now() + Math.min(askedMs ?? backOffMs, LONGEST_RETRY_AFTER_MS),
      last?.until ?? 0,
    );
    const reason = `it answered ${head.status}${askedMs === undefined ? '' : ' with Retry-After'}`;
    const hold = { by: BY_HOST, until, reason, backOffMs };
    this.hold(origin, hold);
    // A full disk must not lose the answer. The hold is in force all the same.
    if (until > this.#clock.now()) await this.#stored?.set(origin, hold).catch(() => {});
  }

  #sweep(): void {
    this.#sweptAt = this.#clock.now();
    for (const [origin, holds] of this.#holds) {
      for (const { by, until } of holds.values())
        if (until < this.#clock.now() - SWEEP_EVERY_MS) this.#release(origin, by);
    }
  }

  #release(origin: string, by: string): void {
    this.#holds.put(origin, by, undefined);
    // Another member of a cluster may have stored a later one.
    const stored = by === BY_HOST ? this.#stored?.get(origin) : undefined;
    if (stored && stored.until <= this.#clock.now()) this.#stored?.delete(origin).catch(() => {});
  }
}
