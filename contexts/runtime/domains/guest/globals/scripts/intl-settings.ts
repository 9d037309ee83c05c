import { type IntlClass, toWire } from '../../../intl-protocol.ts';

const DIGITS =
  'notation minimumIntegerDigits minimumFractionDigits maximumFractionDigits minimumSignificantDigits ' +
  'maximumSignificantDigits roundingIncrement roundingMode roundingPriority trailingZeroDisplay compactDisplay';

/** Options are read by name, as the standard does it: they may be inherited, and others may be anything. */
const OPTIONS: Record<IntlClass, string> = {
  Collator: 'usage collation numeric caseFirst sensitivity ignorePunctuation',
  DateTimeFormat:
    'calendar numberingSystem hour12 hourCycle timeZone weekday era year month day dayPeriod hour minute second ' +
    'fractionalSecondDigits timeZoneName formatMatcher dateStyle timeStyle',
  DisplayNames: 'style type fallback languageDisplay',
  ListFormat: 'type style',
  Locale: 'language script region calendar collation hourCycle caseFirst numeric numberingSystem',
  NumberFormat: `numberingSystem style currency currencyDisplay currencySign unit unitDisplay useGrouping signDisplay ${DIGITS}`,
  PluralRules: `type ${DIGITS}`,
  RelativeTimeFormat: 'numberingSystem style numeric',
  Segmenter: 'granularity',
};
const optionNames = new Map(Object.entries(OPTIONS).map(([name, list]) => [name, `localeMatcher ${list}`.split(' ')]));

export type Options = Record<string, unknown>;

/** The options that are set, of those that this class has. */
export function optionsFor(name: IntlClass, given: unknown): Options {
  if (given === null) throw new TypeError(`Intl.${name} called on null or undefined`);
  const options: Options = {};
  if (given === undefined) return options;
  for (const key of optionNames.get(name) as string[]) {
    const value = (given as Options)[key];
    if (value !== undefined) options[key] = toWire(value);
  }
  return options;
}

/** The text by which the host knows a formatter. */
export function settingsOf(name: IntlClass, locales: unknown, options: Options = {}): string {
  return JSON.stringify([name, tagsOf(locales), options]);
}

function tagsOf(locales: unknown): unknown {
  if (locales === undefined || typeof locales === 'string') return locales;
  if (locales === null) throw new TypeError('Cannot convert undefined or null to object');
  if ((locales as { [Symbol.toStringTag]?: string })[Symbol.toStringTag] === 'Intl.Locale') return String(locales);
  return Array.prototype.map
    .call(locales, (tag) => (typeof tag === 'string' || Object(tag) === tag ? String(tag) : null))
    .filter(() => true);
}
