import { spawnSync } from 'node:child_process';
import { RecentMap } from '../../../lib/recent-map.ts';

// V8 aborts the whole process when it must name a part of a date that the standard has no name for, and a few of ICU's
// patterns have one: Burmese ranges in the Buddhist calendar, say. Patterns cannot be read, so each is first tried in
// a process of its own.

/** A range's pattern depends on the largest field in which its ends differ, from the millisecond to the era. */
const TRIAL = `
  const [locale, options, method] = JSON.parse(process.argv[1]);
  const format = new Intl.DateTimeFormat(locale, options);
  for (const start of [Date.UTC(2021, 3, 16, 8), Date.UTC(2021, 9, 28, 8)]) {
    for (const ms of [0, 1, 1e3, 6e4, 36e5, 18e6, 5e7, 1e8, 3e9, 4e10, 8e15, -8e15]) format[method](start, start + ms);
  }`;
const TRIAL_LIMIT_MS = 4000;

const verdicts = new RecentMap<string, boolean>(1000);

/** Throws if `formatToParts` or `formatRangeToParts` of a format with these options would end the process. */
export function checkDateParts(format: Intl.DateTimeFormat, options: { hour12?: unknown }, method: string): void {
  const { locale, calendar } = format.resolvedOptions();
  // Date libraries ask for these all the time, and they are known to be sound.
  if (/^en(-US)?$/.test(locale) && calendar === 'gregory') return;

  // JSON would make a true `Infinity` false, and so try another pattern.
  const hour12 = options.hour12 === undefined ? undefined : Boolean(options.hour12);
  const trial = JSON.stringify([locale, { ...options, hour12, timeZone: 'UTC' }, method]);
  let isSound = verdicts.get(trial);
  if (isSound === undefined) {
    const settings = { stdio: 'ignore', env: {}, timeout: TRIAL_LIMIT_MS, windowsHide: true } as const;
    const { status, error } = spawnSync(process.execPath, ['-e', TRIAL, trial], settings);
    if (error) throw new Error(`This host could not try ${method} for ${locale} (${error.message}). Try again.`);
    isSound = status === 0;
    verdicts.set(trial, isSound);
  }
  if (isSound) return;
  throw new RangeError(
    `This host's Node cannot do ${method} for ${locale} in the ${calendar} calendar with these options. ` +
      `Use ${method.replace('ToParts', '')}, or other options.`,
  );
}
