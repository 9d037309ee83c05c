import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../../../../lib/time-units.ts';

const NUMBER = new Intl.NumberFormat('en', { maximumFractionDigits: 1 });
const SIZE_UNITS = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
const TIME_UNITS: [name: string, ms: number][] = [
  ['d', DAY_MS],
  ['h', HOUR_MS],
  ['min', MINUTE_MS],
  ['s', 1000],
];

export function formatNumber(value: number): string {
  return NUMBER.format(value);
}

export function formatBytes(bytes: number): string {
  const power = Math.min(SIZE_UNITS.length - 1, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${formatNumber(bytes / 1024 ** power)} ${SIZE_UNITS[power]}`;
}

/** In its largest unit. */
export function formatDuration(ms: number, round: (value: number) => number = (value) => value): string {
  const [name, size] = TIME_UNITS.find(([, each]) => ms >= each) ?? ['ms', 1];
  return `${formatNumber(round(ms / size))} ${name}`;
}

export function formatClock(time: number): string {
  return new Date(time).toTimeString().slice(0, 8);
}
