import type { Clock } from '../../common/time/clock.ts';
import type { Events } from './events.ts';

const QUIET_MS = 60_000;

/** For warnings that others can cause as often as they like. The caller keeps the number of topics bounded. */
export class SparseLog {
  readonly #clock: Clock;
  readonly #events: Events;
  readonly #lastAt = new Map<string, number>();

  constructor({ clock, events }: { clock: Clock; events: Events }) {
    this.#clock = clock;
    this.#events = events;
  }

  warn(topic: string, text: string, fields?: Record<string, unknown>): void {
    const now = this.#clock.now();
    if (Math.abs(now - (this.#lastAt.get(topic) ?? Number.NEGATIVE_INFINITY)) < QUIET_MS) return;
    this.#lastAt.set(topic, now);
    this.#events.log(text, 'warn', fields);
  }
}
