import cron from 'node-cron';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../lib/time-units.ts';
import type { Cancel, Clock } from './clock.ts';
import { localZone, offsetsIn, zoneFault } from './zones.ts';

// A schedule is a cron expression, after `CRON_TZ=ZONE` as in a crontab. node-cron reads the fields and matches days.
// Its own timer will not do: it needs both date and weekday, skips times at a change of clocks, and has only real time.

const ZONED = /^\s*(?:CRON_TZ=(\S*)\s*)?(.*?)\s*$/s;
/** Long enough to reach the next 29 February that is a given day of the week. */
const SEARCH_DAYS = 40 * 366;
/** A timer does not count a machine's sleep, nor notice that its clock is set. */
const LONGEST_WAIT_MS = MINUTE_MS;

export function splitSchedule(schedule: string): { zone?: string; expression: string } {
  const [, zone, expression = ''] = ZONED.exec(schedule) ?? [];
  return { zone, expression: expression.replace(/\s+/g, ' ') };
}

/** With this zone unless it names one, so that it means the same times on any machine. */
export function pinZone(schedule: string, fallback = localZone()): string {
  const { zone = fallback, expression } = splitSchedule(schedule);
  return `CRON_TZ=${zone} ${expression}`;
}

const FIELD_RULES: Record<string, string> = {
  second: 'its second takes 0 to 59',
  minute: 'its minute takes 0 to 59',
  hour: 'its hour takes 0 to 23',
  dayOfMonth: 'its date takes 1 to 31, a day that its month has',
  month: 'its month takes 1 to 12, or jan to dec',
  dayOfWeek: 'its weekday takes 0 to 7, or sun to sat',
};

/** Returns what is wrong with a schedule, if anything. */
export function checkCron(schedule: string): string | undefined {
  const { zone, expression } = splitSchedule(schedule);
  const fault = expressionFault(expression);
  if (fault) return `"${expression}" is not a cron schedule such as "*/5 * * * *": ${fault}`;
  return zone === undefined ? undefined : zoneFault(zone);
}

function expressionFault(expression: string): string | undefined {
  // node-cron writes a range out in full before it checks it, so a long one would take all the server's memory.
  if (/\d{3}/.test(expression)) return 'its numbers have one or two digits';
  const [fault] = cron.validateDetailed(expression).errors;
  if (fault) return FIELD_RULES[fault.field] ?? 'it takes a minute, an hour, a date, a month and a weekday';
  return new Schedule(`CRON_TZ=UTC ${expression}`).nextAfter(Date.now()) === undefined ? 'no date fits it' : undefined;
}

/** The times of a schedule that has passed `checkCron`. Without a zone, they are in this machine's. */
export class Schedule {
  readonly fields: ReturnType<typeof cron.parse>;
  /** Whether either the date or the weekday will do, as in POSIX. Not if one of them begins with a star. */
  readonly takesEitherDay: boolean;
  readonly #offsetAt: (time: number) => number;
  readonly #dayMatchers: { match(date: Date): boolean }[];

  constructor(schedule: string) {
    const { zone = localZone(), expression } = splitSchedule(schedule);
    this.fields = cron.parse(expression);
    const { second, minute, hour, dayOfMonth, dayOfWeek } = this.fields;
    for (const numbers of [second, minute, hour]) numbers.sort((one, other) => one - other);
    const [date = '*', , weekday = '*'] = expression.startsWith('@') ? [] : expression.split(' ').slice(-3);
    this.takesEitherDay = ![date, weekday].some((field) => /^[*?]/.test(field));
    this.#offsetAt = offsetsIn(zone);
    const days = this.takesEitherDay ? [`${dayOfMonth} * *`, `* * ${dayOfWeek}`] : [`${dayOfMonth} * ${dayOfWeek}`];
    this.#dayMatchers = days.map((fields) => {
      const task = cron.createTask(`0 0 ${fields}`, () => {}, { timezone: 'UTC' });
      void task.destroy();
      return task;
    });
  }

  nextAfter(time: number): number | undefined {
    // A day of the zone's calendar, as the same day's midnight in UTC.
    const today = Math.floor((time + this.#offsetAt(time)) / DAY_MS) * DAY_MS;
    for (let day = today; day < today + SEARCH_DAYS * DAY_MS; day += DAY_MS) {
      const due = this.#isOn(new Date(day)) ? this.#firstOn(day, time) : undefined;
      if (due !== undefined) return due;
    }
    return undefined;
  }

  /** Calls back at each of its times. Times that a busy or sleeping machine has missed count as one, late. */
  run(clock: Clock, callback: () => void): Cancel {
    let cancel: Cancel | undefined;
    const waitFor = (due: number | undefined): void => {
      if (due === undefined) return;
      const leftMs = due - clock.now();
      cancel = clock.after(clock.isVirtual ? leftMs : Math.min(leftMs, LONGEST_WAIT_MS), () => {
        const now = clock.now();
        waitFor(now < due ? due : this.nextAfter(now));
        if (now >= due) callback();
      });
    };
    waitFor(this.nextAfter(clock.now()));
    return () => cancel?.();
  }

  #isOn(day: Date): boolean {
    return this.fields.month.includes(day.getUTCMonth() + 1) && this.#dayMatchers.some((each) => each.match(day));
  }

  /** A time that the clocks skip comes when they change, and one that they repeat comes once. Hourly ones just go on. */
  #firstOn(day: number, after: number): number | undefined {
    const first = (offset: number, since: number): number | undefined => {
      const timeOfDay = this.#timeOfDayAfter(since + offset - day);
      return timeOfDay === undefined ? undefined : day + timeOfDay - offset;
    };
    const [dayBefore, dayAfter] = [day - DAY_MS, day + 2 * DAY_MS];
    const [oldOffset, newOffset] = [this.#offsetAt(dayBefore), this.#offsetAt(dayAfter)];
    const byOldClock = first(oldOffset, after);
    if (oldOffset === newOffset) return byOldClock;

    const change = this.#changeBetween(dayBefore, dayAfter);
    const shift = this.fields.hour.length === 24 ? 0 : newOffset - oldOffset;
    if (byOldClock !== undefined && after < change && byOldClock < change + Math.max(shift, 0))
      return Math.min(byOldClock, change);
    return first(newOffset, Math.max(after, change - 1 + Math.max(-shift, 0)));
  }

  /** Both are in milliseconds since midnight. */
  #timeOfDayAfter(after: number): number | undefined {
    const { hour: hours, minute: minutes, second: seconds } = this.fields;
    for (const hour of hours.filter((each) => (each + 1) * HOUR_MS > after)) {
      for (const minute of minutes) {
        const start = hour * HOUR_MS + minute * MINUTE_MS;
        const second = seconds.find((each) => start + each * 1000 > after);
        if (second !== undefined) return start + second * 1000;
      }
    }
    return undefined;
  }

  /** The first moment with the later offset. */
  #changeBetween(early: number, late: number): number {
    if (late - early <= 1) return late;
    const middle = Math.floor((early + late) / 2);
    const isLater = this.#offsetAt(middle) === this.#offsetAt(late);
    return isLater ? this.#changeBetween(early, middle) : this.#changeBetween(middle, late);
  }
}
