import { inLargestUnit } from '../../../../../lib/largest-unit.ts';

const NUMBER = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });
const SIZE_UNITS = { B: 1, KiB: 2 ** 10, MiB: 2 ** 20, GiB: 2 ** 30, TiB: 2 ** 40 };

export function formatNumber(value: number): string {
  return NUMBER.format(value);
}

export function formatBytes(bytes: number): string {
  return inLargestUnit(bytes, SIZE_UNITS, { write: formatNumber });
}

export function formatClock(time: number): string {
  return new Date(time).toTimeString().slice(0, 8);
}
