import cron from 'node-cron';
import { DAY_MS } from '../../lib/time-units.ts';
import type { Cancel, Clock } from '../runtime/time/clock.ts';

interface Timer {
  due: number;
  callback(): void;
}

/** Long enough to reach the next 29 February. */
const SEARCH_DAYS = 8 * 366;

/** A clock that stands still until it is told to move. */
export class VirtualClock implements Clock {
  readonly isVirtual = true;
  #now: number;
  /** The next one last. Timers that are due together fire in the order in which they were set. */
  readonly #timers: Timer[] = [];

  constructor(now: number) {
    this.#now = now;
  }

  now(): number {
    return this.#now;
  }

  after(ms: number, callback: () => void): Cancel {
    const timer = { due: this.#now + Math.max(ms, 0), callback };
    this.#timers.splice(this.#timers.findLastIndex(({ due }) => due > timer.due) + 1, 0, timer);
    return () => {
      const index = this.#timers.lastIndexOf(timer);
      if (index >= 0) this.#timers.splice(index, 1);
    };
  }

  onSchedule(expression: string, callback: () => void): Cancel {
    const nextAfter = scheduleOf(expression);
    let cancel: Cancel | undefined;
    const wait = (): void => {
      const due = nextAfter(this.#now);
      if (due === undefined) return;
      cancel = this.after(due - this.#now, () => {
        wait();
        callback();
      });
    };
    wait();
    return () => cancel?.();
  }

  /** Move on to the next timer and fire it. If none is due by `limit`, move to that instead, and return false. */
  fireNext(limit: number): boolean {
    const timer = this.#timers.at(-1);
    if (!timer || timer.due > limit) {
      this.#now = Math.max(this.#now, limit);
      return false;
    }
    this.#timers.pop();
    this.#now = timer.due;
    timer.callback();
    return true;
  }
}

/** node-cron can say when a schedule is next due only from the real present, so this asks it about each day in turn. */
function scheduleOf(expression: string): (after: number) => number | undefined {
  const ascending = (numbers: number[]): number[] => numbers.toSorted((one, other) => one - other);
  const fields = cron.parse(expression);
  const [hours, minutes, seconds] = [ascending(fields.hour), ascending(fields.minute), ascending(fields.second)];
  const task = cron.createTask(expression, () => {});
  void task.destroy();

  function firstOn(day: Date, after: number): number | undefined {
    const at = (hour: number, minute: number, second: number): number =>
      new Date(day).setHours(hour, minute, second, 0);
    const hour = hours.find((each) => at(each, minutes.at(-1) ?? 0, seconds.at(-1) ?? 0) > after);
    if (hour === undefined) return undefined;
    const minute = minutes.find((each) => at(hour, each, seconds.at(-1) ?? 0) > after) ?? 0;
    return at(hour, minute, seconds.find((each) => at(hour, minute, each) > after) ?? 0);
  }

  return (after) => {
    const noon = new Date(after).setHours(12, 0, 0, 0);
    for (let days = 0; days < SEARCH_DAYS; days++) {
      const due = firstOn(new Date(noon + days * DAY_MS), after);
      if (due !== undefined && task.match(new Date(due))) return due;
    }
    return undefined;
  };
}
