import { inLargestUnit } from '../../lib/largest-unit.ts';
import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../lib/time-units.ts';

// Figures in words for people. The console's page uses this too, so it imports nothing of Node.

/** As `toLocaleString('en')`, whose first call takes a tenth of a short command's time. */
export function grouped(count: number): string {
  return Number.isSafeInteger(count) ? String(count).replace(/\B(?=(\d{3})+$)/g, ',') : count.toLocaleString('en');
}

/** @example counted(2, 'entry', 'entries') */
export function counted(count: number, one: string, several = `${one}s`): string {
  return `${grouped(count)} ${count === 1 ? one : several}`;
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

/** For a size that was given as a setting: it is written as `parseSize` reads it, where a KB has 1024 bytes. */
export function formatSize(bytes: number): string {
  return inLargestUnit(bytes, { B: 1, KB: 2 ** 10, MB: 2 ** 20, GB: 2 ** 30, TB: 2 ** 40 });
}

/** For traffic, where small amounts are worth knowing exactly, and a kB has 1000 bytes. */
export function describeBytes(bytes: number): string {
  if (bytes < 10_000) return `${grouped(bytes)} bytes`;
  return bytes < 1e6 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(2)} MB`;
}

/** For a sentence, where "90 s" reads better than "1.5 min". */
export function describeDuration(ms: number): string {
  return inLargestUnit(ms, { s: SECOND_MS, min: MINUTE_MS, h: HOUR_MS, days: DAY_MS }, { atLeast: 2 });
}
