import cronstrue from 'cronstrue';
import { checkCron, pinZone, Schedule, splitSchedule } from '../common/time/cron.ts';
import { zoneFault } from '../common/time/zones.ts';
import { isCron } from '../sites/crawler/schedule/terms.ts';

const DEFAULT_MAX_DELAY_MS = 300_000;

/** What a cron schedule means. One of format 1 has no zone, and so no known time. */
export interface ScheduleReport {
  expression: string;
  words: string;
  timeZone?: string;
  /** In ISO 8601. */
  next?: string;
}

/** What is wrong with asking for this schedule, zone and delay, if anything. */
export function scheduleFault(schedule: string, maxDelayMs?: number, timeZone?: string): string | undefined {
  if (isCron({ schedule })) {
    const { zone = timeZone } = splitSchedule(schedule);
    if (timeZone !== undefined && zone !== timeZone) return `The schedule names the zone ${zone}. Give only one zone.`;
    return checkCron(schedule) ?? (timeZone === undefined ? undefined : zoneFault(timeZone));
  }
  if (timeZone !== undefined) return "--time-zone goes with a cron schedule, such as --schedule '0 3 * * *'.";
  if (schedule === 'auto' || maxDelayMs === undefined) return undefined;
  return 'A manual watch looks only on sync, so it can keep no --max-delay.';
}

/** As a watch keeps it: a cron expression with its zone, by default this machine's. */
export function withZone(schedule: string, timeZone?: string): string {
  return isCron({ schedule }) ? pinZone(schedule, timeZone) : schedule;
}

export function delayToAskFor(schedule: string, maxDelayMs: number | undefined): number | undefined {
  return maxDelayMs ?? (schedule === 'auto' ? DEFAULT_MAX_DELAY_MS : undefined);
}

export function reportOnSchedule(schedule: string, now: number): ScheduleReport | undefined {
  if (!isCron({ schedule })) return undefined;
  const { zone: timeZone, expression } = splitSchedule(schedule);
  const times = new Schedule(schedule);
  const next = timeZone === undefined ? undefined : times.nextAfter(now);
  const words = cronstrue.toString(plainly(expression, times), {
    verbose: true,
    use24HourTimeFormat: true,
    logicalAndDayFields: !times.takesEitherDay,
    throwExceptionOnParseError: false,
  });
  return { expression, words, timeZone, next: next === undefined ? undefined : new Date(next).toISOString() };
}

/** cronstrue knows only short names, and would call a step of 45 "every 45 minutes", though it begins anew each hour. */
function plainly(expression: string, { fields }: Schedule): string {
  if (expression.startsWith('@')) return expression;
  const parts = expression.replace(/([a-z]{3})[a-z]+/gi, '$1').split(' ');
  const cycles = [
    [fields.second, 60],
    [fields.minute, 60],
    [fields.hour, 24],
  ] as const;
  for (const [index, [values, length]] of cycles.slice(6 - parts.length).entries()) {
    const step = /^\*\/(\d+)$/.exec(parts[index] ?? '')?.[1];
    if (step && length % Number(step) !== 0) parts[index] = values.join();
  }
  return parts.join(' ');
}
