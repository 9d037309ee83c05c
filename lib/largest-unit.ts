import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from './time-units.ts';

interface Style {
  /** Writes the number. Default: to one decimal place at most. */
  write?(count: number): number | string;
  /** How many of a unit it takes for that unit to be used. Default: 1. */
  atLeast?: number;
}

/**
 * An amount in the largest unit that it fills. `units` gives the size of each, from the smallest up.
 * @example inLargestUnit(1536, { B: 1, KB: 1024 }) // '1.5 KB'
 */
export function inLargestUnit(amount: number, units: Record<string, number>, style: Style = {}): string {
  const { write = (count) => Math.round(count * 10) / 10, atLeast = 1 } = style;
  const [name, size] = Object.entries(units).reduce((best, unit) => (amount >= atLeast * unit[1] ? unit : best));
  return `${write(amount / size)} ${name}`;
}

/** @example formatDuration(90_000) // '1.5 min' */
export function formatDuration(ms: number, write?: Style['write']): string {
  return inLargestUnit(ms, { ms: 1, s: SECOND_MS, min: MINUTE_MS, h: HOUR_MS, d: DAY_MS }, { write });
}
