import { DAY_MS } from '../../../../lib/time-units.ts';

export const HALF_LIFE_MS = 7 * DAY_MS;

/** What is left of a count after a time. A clock that was set back makes nothing grow. */
export function fade(count: number, elapsedMs: number): number {
  return count * 0.5 ** (Math.max(0, elapsedMs) / HALF_LIFE_MS);
}
