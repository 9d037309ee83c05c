// What a realm's `Intl` and the host's have agreed on.

/** Each class's methods that the host answers as they are, besides `resolvedOptions`. */
export const INTL_METHODS = {
  Collator: ['compare'],
  DateTimeFormat: ['format', 'formatToParts', 'formatRange', 'formatRangeToParts'],
  DisplayNames: ['of'],
  ListFormat: ['format', 'formatToParts'],
  Locale: [],
  NumberFormat: ['format', 'formatToParts', 'formatRange', 'formatRangeToParts'],
  PluralRules: ['select', 'selectRange'],
  RelativeTimeFormat: ['format', 'formatToParts'],
  Segmenter: [],
} as const;
export type IntlClass = keyof typeof INTL_METHODS;

export const LOCALE_FACTS = [
  'baseName',
  'calendar',
  'caseFirst',
  'collation',
  'hourCycle',
  'language',
  'numberingSystem',
  'numeric',
  'region',
  'script',
] as const;

export const LOCALE_LISTS = [
  'getCalendars',
  'getCollations',
  'getHourCycles',
  'getNumberingSystems',
  'getTextInfo',
  'getTimeZones',
  'getWeekInfo',
] as const;

/** A primitive or a list of texts, in a form that JSON does not change. */
export type Wire = string | number | boolean | null | string[] | { number?: string; bigint?: string };

/** Making a BigInt from text takes more than linear time. */
const MAX_DIGITS = 5000;

export function toWire(value: unknown): Wire {
  if (value === undefined) return {};
  if (typeof value === 'bigint') return { bigint: String(value) };
  if (Object.is(value, -0)) return { number: '-0' };
  if (typeof value === 'number') return Number.isFinite(value) ? value : { number: String(value) };
  return value === null || typeof value === 'boolean' ? value : `${value}`;
}

export function fromWire(wire: Wire): unknown {
  if (typeof wire !== 'object' || wire === null) return wire;
  if (Array.isArray(wire)) return wire.map((item) => (typeof item === 'object' ? null : item));
  if (wire.bigint === undefined) return wire.number === undefined ? undefined : Number(wire.number);
  const digits = String(wire.bigint);
  if (digits.length > MAX_DIGITS) throw new RangeError(`Intl takes a BigInt of up to ${MAX_DIGITS} digits.`);
  return BigInt(digits);
}
