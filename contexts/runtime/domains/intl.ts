import { LimitExceededException } from '../../../lib/exceptions.ts';
import { RecentMap } from '../../../lib/recent-map.ts';
import { checkDateParts } from './date-parts-trial.ts';
import { fromWire, INTL_METHODS, type IntlClass, LOCALE_FACTS, LOCALE_LISTS, type Wire } from './intl-protocol.ts';

// The host's ICU, as a realm's `Intl` uses it. It works outside the sandbox's memory and cannot be interrupted,
// so each call is small. The realm keeps all state: it names a formatter by what it was made from.

/** The characters in a formatter's locales and options. */
export const MAX_INTL_SETTINGS = 5000;
/** The characters in one call's arguments. */
export const MAX_INTL_TEXT = 1_000_000;
/** ICU puts the combining marks on one letter in order, in quadratic time. */
export const MAX_INTL_MARKS = 256;
/** It would write out all the zeros of such a number. */
const HUGE_EXPONENT = /^\s*[+-]?[\d.]+e[+-]?0*[1-9]\d{4}/i;
/** V8 copies the whole text for each segment that it gives. */
const MAX_SEGMENTS = 256;
const KEPT_FORMATTERS = 64;
/** About the most that ICU keeps for one formatter. */
const FORMATTER_BYTES = 128 * 1024;

type Formatter = Record<string, (...args: unknown[]) => unknown>;
type FormatterClass = (new (locales: unknown, options: unknown) => Formatter) & Formatter;

/** V8 does not count ICU's memory, and would let gigabytes of dropped formatters pile up. It does count `ballast`. */
const formatters = new RecentMap<string, { formatter: Formatter; ballast: ArrayBuffer }>(KEPT_FORMATTERS);

function checkSize(size: number, limit: number, what: string): void {
  if (size > limit) throw new LimitExceededException(`Intl takes ${limit} characters of ${what}, not ${size}.`);
}

function read(settings: string): [name: IntlClass, locales: never, options: never] {
  checkSize(settings.length, MAX_INTL_SETTINGS, 'locales and options');
  const [name, locales, options] = JSON.parse(settings);
  if (!Object.hasOwn(INTL_METHODS, name)) throw new TypeError('Intl has no such class.');
  const values = options && Object.entries(options).map(([key, value]) => [key, fromWire(value as Wire)]);
  return [name, (locales ?? undefined) as never, (values && Object.fromEntries(values)) as never];
}

function formatterFor(settings: string): Formatter {
  const kept = formatters.get(settings);
  if (kept) return kept.formatter;
  const [name, locales, options] = read(settings);
  const formatter = new (Intl[name] as unknown as FormatterClass)(locales, options);
  formatters.set(settings, { formatter, ballast: Buffer.allocUnsafeSlow(FORMATTER_BYTES).buffer });
  return formatter;
}

function checkTexts(texts: unknown[]): void {
  const size = texts.flat().reduce((sum: number, text) => sum + (typeof text === 'string' ? text.length : 1), 0);
  checkSize(size, MAX_INTL_TEXT, 'text at a time');
}

function checkMarks(text: string): void {
  if (text.length <= MAX_INTL_MARKS) return;
  for (const [marks] of text.matchAll(/\p{M}+/gu)) checkSize(marks.length, MAX_INTL_MARKS, 'combining marks in a row');
}

function checkArguments(name: IntlClass, values: unknown[]): void {
  checkTexts(values);
  if (name === 'ListFormat') return;
  for (const text of values.map(String)) {
    if (name === 'Collator') checkMarks(text);
    else checkSize(text.length, MAX_INTL_SETTINGS, 'a number or a code');
    if (name !== 'Collator' && HUGE_EXPONENT.test(text)) throw new RangeError('Intl takes exponents of four digits.');
  }
}

/** The methods of each date format that have been found safe to call. */
const tried = new WeakMap<object, string[]>();

function checkParts(format: object, settings: string, method: string): void {
  const methods = tried.get(format) ?? [];
  if (methods.includes(method)) return;
  checkDateParts(format as Intl.DateTimeFormat, read(settings)[2], method);
  tried.set(format, [...methods, method]);
}

/** Each takes first the settings, as the JSON text of `[class, locales, options]`. */
export const intlNatives = {
  checkIntl: (settings: string): void => void formatterFor(String(settings)),

  callIntl(settings: string, method: string, args: Wire[]): unknown {
    const formatter = formatterFor(String(settings));
    const name = (formatter as { [Symbol.toStringTag]?: string })[Symbol.toStringTag]?.slice('Intl.'.length);
    const methods: readonly string[] = INTL_METHODS[name as IntlClass];
    if (method !== 'resolvedOptions' && !methods.includes(method)) throw new TypeError('Intl has no such method.');
    const values = args.slice(0, 2).map(fromWire);
    checkArguments(name as IntlClass, values);
    if (name === 'DateTimeFormat' && method.endsWith('ToParts')) checkParts(formatter, String(settings), method);
    return formatter[method]?.(...values);
  },

  /** For each text, how many unequal ones come before it. */
  rankTexts(settings: string, texts: string[]): number[] {
    checkTexts(texts.map(String));
    for (const text of texts) checkMarks(String(text));
    const { compare } = formatterFor(String(settings)) as unknown as Intl.Collator;
    const sorted = texts.map((text, index) => ({ text: String(text), index })).sort((a, b) => compare(a.text, b.text));
    const ranks: number[] = new Array(texts.length);
    let rank = 0;
    for (const [place, { text, index }] of sorted.entries()) {
      if (compare(sorted[place - 1]?.text ?? text, text) !== 0) rank++;
      ranks[index] = rank;
    }
    return ranks;
  },

  /** The text's first segments. */
  segmentText(settings: string, text: string): { length: number; isWordLike?: boolean }[] {
    checkTexts([String(text)]);
    const found = [];
    for (const { segment, isWordLike } of (formatterFor(String(settings)) as unknown as Intl.Segmenter).segment(
      String(text),
    )) {
      if (found.push({ length: segment.length, isWordLike }) === MAX_SEGMENTS) break;
    }
    return found;
  },

  describeLocale(settings: string, change?: 'maximize' | 'minimize'): Record<string, unknown> & { tag: string } {
    const given = formatterFor(String(settings)) as unknown as Intl.Locale;
    const locale = change === 'maximize' || change === 'minimize' ? given[change]() : given;
    return { ...Object.fromEntries(LOCALE_FACTS.map((fact) => [fact, locale[fact]])), tag: locale.toString() };
  },

  listOfLocale(settings: string, method: (typeof LOCALE_LISTS)[number]): unknown {
    if (!LOCALE_LISTS.includes(method)) throw new TypeError('Intl has no such method.');
    const locale = formatterFor(String(settings));
    // Before Node 24, `getWeekInfo()` is the property `weekInfo`.
    return locale[method]?.() ?? locale[method.replace(/^get(.)/, (_, letter) => letter.toLowerCase())];
  },

  supportedLocales(settings: string): unknown {
    const [name, locales, options] = read(String(settings));
    return (Intl[name] as unknown as FormatterClass).supportedLocalesOf?.(locales, options);
  },

  canonicalLocales: (settings: string): string[] => Intl.getCanonicalLocales(read(String(settings))[1]),

  supportedValues: (key: string): string[] => Intl.supportedValuesOf(String(key).slice(0, 100) as never),

  changeCase(settings: string, toUpper: boolean, text: string): string {
    checkTexts([String(text)]);
    const [, locales] = read(String(settings));
    return toUpper ? String(text).toLocaleUpperCase(locales) : String(text).toLocaleLowerCase(locales);
  },
};
