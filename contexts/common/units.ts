import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../lib/time-units.ts';

const UNIT_MS: Record<string, number> = { ms: 1, s: SECOND_MS, m: MINUTE_MS, h: HOUR_MS, d: DAY_MS };

/** A length of time, in milliseconds: `90s`, `5m`, `1.5h`, `7d`, or a plain number of milliseconds. */
export function parseDuration(text: string): number {
  const [, amount, unit = 'ms'] = /^(\d+(?:\.\d+)?) ?(ms|[smhd])?$/.exec(text.trim()) ?? [];
  const ms = Math.round(Number(amount) * (UNIT_MS[unit] as number));
  if (ms >= 1 && Number.isSafeInteger(ms)) return ms;
  throw new Error('Give a length of time above zero, such as 90s, 5m, 2h or 7d, or plain milliseconds.');
}

export function parseDurationOrZero(text: string): number {
  return /^0+ ?(ms|[smhd])?$/.test(text.trim()) ? 0 : parseDuration(text);
}

/** As `parseDuration`, from zero to an hour. */
export function parsePause(text: string): number {
  try {
    const ms = parseDurationOrZero(text);
    if (ms <= HOUR_MS) return ms;
  } catch {
    // Its advice would rule out zero.
  }
  throw new Error('Give a pause of up to an hour, such as 0, 500 (milliseconds) or 2s.');
}

const UNIT_BYTES: Record<string, number> = { '': 1, k: 2 ** 10, m: 2 ** 20, g: 2 ** 30, t: 2 ** 40 };

/** An amount of data, in bytes: `64KB`, `1.5 GB`, `16MiB`, or a plain number of bytes. A KB has 1024. */
export function parseSize(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?(?:([kmgt])i?)?b?$/.exec(text.trim().toLowerCase()) ?? [];
  const bytes = Math.round(Number(amount) * (UNIT_BYTES[unit] as number));
  if (Number.isSafeInteger(bytes)) return bytes;
  throw new Error('Give a size such as 500KB, 64MB or 2GB, or plain bytes.');
}

export function parseCapacity(text: string): number {
  const bytes = parseSize(text);
  if (bytes === 0) throw new Error('Give a size above zero.');
  return bytes;
}
