import type { ScheduleReport } from '../schedule.ts';

/** For the command and the console, which should not have to load the cron libraries. */
export function describeSchedule({ words, timeZone, next }: ScheduleReport): string {
  if (!timeZone) return `${words}, in the zone of whichever machine has its detector. Watch it again to give it a zone`;
  const time = next && new Date(next).toLocaleString('en-GB', { timeZone, dateStyle: 'full', timeStyle: 'medium' });
  return `${words} (${timeZone})${time ? `; next on ${time}` : ''}`;
}
