import { DAY_MS, HOUR_MS, MINUTE_MS, SECOND_MS } from '../../../../lib/time-units.ts';

/** At most so many requests in any such period. */
export interface RequestRate {
  requests: number;
  periodMs: number;
}

const PERIODS: Record<string, number> = { second: SECOND_MS, minute: MINUTE_MS, hour: HOUR_MS, day: DAY_MS };
const SHORT_NAMES: Record<string, string> = { s: 'second', m: 'minute', min: 'minute', h: 'hour', d: 'day' };

/** `500/hour`, `10,000 per day`, `20/m`. */
export function parseRate(text: string): RequestRate {
  const [, amount = '', unit = ''] =
    /^(\d{1,3}(?:,\d{3})+|\d+) *(?:\/|per ) *([a-z]+)$/.exec(text.trim().toLowerCase()) ?? [];
  const requests = Number(amount.replaceAll(',', ''));
  const [, periodMs] = Object.entries(PERIODS).find(([name]) => name === unit || name === SHORT_NAMES[unit]) ?? [];
  if (periodMs && requests >= 1 && Number.isSafeInteger(requests)) return { requests, periodMs };
  throw new Error('Give a number of requests above zero and a period, such as 500/hour or 10000/day.');
}

/** The one spelling of a rate. Throws if it is none. */
export function normalRate(text: string): string {
  return formatRate(parseRate(text));
}

/** As `parseRate` reads it. */
export function formatRate({ requests, periodMs }: RequestRate): string {
  return `${requests}/${Object.keys(PERIODS).find((name) => PERIODS[name] === periodMs)}`;
}
