import { HOUR_MS, MINUTE_MS } from '../../../lib/time-units.ts';

/** This machine's time zone, by a name that other machines know too. */
export function localZone(): string {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  return zoneFault(timeZone ?? '') ? 'UTC' : timeZone;
}

/** What is wrong with the name of a time zone, if anything. */
export function zoneFault(zone: string): string | undefined {
  const fault = `"${zone}" is not a time zone such as Europe/Berlin or UTC`;
  // Only some versions of Node take an offset for a name.
  if (!/^[a-z]/i.test(zone)) return fault;
  try {
    offsetsIn(zone);
    return undefined;
  } catch {
    return fault;
  }
}

/** How far the zone's wall clock is ahead of UTC at a time, in milliseconds. */
export function offsetsIn(timeZone: string): (time: number) => number {
  const format = new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  return (time) => {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(time)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS);
  };
}
