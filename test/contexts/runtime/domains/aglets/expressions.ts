// Expressions whose values, or errors, are the same in an aglet as in Node itself.

const day = new Date('2027-03-05T23:04:05.678Z');
const later = new Date('2027-03-09T01:00:00Z');
const tokyo = { timeZone: 'Asia/Tokyo' };
/** Lets a test give what the types forbid. */
const bad = (value: unknown): never => value as never;
const words = Array.from({ length: 600 }, (_, n) => `${'aÄbzéEßå'[n % 8]}${'oÖ-1A'[n % 5]}${(n * 7919) % 101}`);
const prose = 'Dr. Who’s 👨‍👩‍👧 e\u0301tude costs 3.14! 今日は晴れです。 🇩🇪🇫🇷 Really? '.repeat(120);

export const EXPRESSIONS: Record<string, () => unknown> = {
  'dates in a locale': () =>
    ['en-GB', 'de', 'ja-JP-u-ca-japanese', 'ar-EG', undefined].flatMap((locale) =>
      [undefined, tokyo, { month: 'long' }, { hour: '2-digit' }, { era: 'short' }, { timeZoneName: 'long' }].flatMap(
        (options) => [
          day.toLocaleString(locale, bad(options)),
          day.toLocaleDateString(locale, bad(options)),
          day.toLocaleTimeString(locale, bad(options)),
        ],
      ),
    ),
  'date styles': () => day.toLocaleString('fr', { dateStyle: 'full', timeStyle: 'short', ...tokyo }),
  'a time style for a date': () => day.toLocaleDateString('fr', { timeStyle: 'short' }),
  'an invalid date': () => [new Date(Number.NaN).toLocaleString(), String(new Date(Number.NaN))],
  'an invalid date to format': () => new Intl.DateTimeFormat().format(Number.NaN),
  'an unknown zone': () => day.toLocaleString('en', { timeZone: 'Mars/Olympus' }),
  'a bad locale': () => (1).toLocaleString('en_US'),
  'a locale that is no text': () => new Intl.Collator(bad([5])),
  'a currency left out': () => new Intl.NumberFormat('en', { style: 'currency' }),
  'inherited options': () => day.toLocaleDateString('en', Object.create(tokyo)),
  DateTimeFormat: () => {
    const format = Intl.DateTimeFormat(['xx', 'nl'], { dateStyle: 'medium', ...tokyo });
    const parts = [format.formatToParts(day), format.formatRangeToParts(day, later)];
    return [[day, 0].map(format.format), format.formatRange(day, later), parts, format.resolvedOptions()];
  },
  numbers: () =>
    [1234.5, -0, Number.NaN, -1 / 0, 1e21, 2n ** 70n].flatMap((value) => [
      value.toLocaleString(),
      value.toLocaleString('en-IN', { style: 'currency', currency: 'INR' }),
      new Intl.NumberFormat('de', { notation: 'compact' }).formatToParts(value),
    ]),
  'a number as text': () => new Intl.NumberFormat('en').format(bad('12345678901234567890.5')),
  lists: () => [[1234.5, null, day].toLocaleString('de', tokyo), new Float64Array([1e4]).toLocaleString('fr')],
  case: () => ['istanbul'.toLocaleUpperCase('tr'), 'İI'.toLocaleLowerCase(['tr']), 'ß\0\ud800'.toLocaleUpperCase()],
  sorting: () => [
    words.toSorted((a, b) => a.localeCompare(b)),
    words.toSorted((a, b) => a.localeCompare(b, 'sv')),
    words.toSorted((a, b) => b.localeCompare(a, 'de', { numeric: true, sensitivity: 'base' })),
    words.toSorted(new Intl.Collator('da', { caseFirst: 'upper' }).compare),
    ['a'.localeCompare('A'), 'a'.localeCompare('A', 'en', { sensitivity: 'base' }), 'é'.localeCompare('e\u0301')],
  ],
  'the other formats': () => [
    [1, 2, 3, 11].map((n) => new Intl.PluralRules('en', { type: 'ordinal' }).select(n)),
    new Intl.RelativeTimeFormat('es', { numeric: 'auto' }).format(-1, 'day'),
    new Intl.RelativeTimeFormat('en').formatToParts(-0, 'hours'),
    new Intl.ListFormat('en', { type: 'disjunction' }).format(new Set(['a', 'b', 'c'])),
    new Intl.DisplayNames('fr', { type: 'region' }).of('DE'),
    new Intl.DisplayNames('fr', { type: 'region', fallback: 'none' }).of('QQ'),
    Intl.NumberFormat.supportedLocalesOf(['de-CH', 'xx']),
    Intl.getCanonicalLocales('EN-us'),
    Intl.supportedValuesOf('calendar'),
    [String(new Intl.Collator()), Intl.Collator.name, new Intl.Collator() instanceof Intl.Collator],
  ],
  'a list of numbers': () => new Intl.ListFormat().format(bad([1])),
  'a missing new': () => Reflect.apply(Intl.PluralRules, undefined, []),
  Locale: () => {
    const locale = new Intl.Locale('zh-TW', { hourCycle: 'h12' });
    return [`${locale}`, locale.maximize().script, locale.script, locale.numeric, day.toLocaleTimeString(locale)];
  },
  segments: () =>
    (['grapheme', 'word', 'sentence'] as const).map((granularity) => {
      const segments = new Intl.Segmenter('en', { granularity }).segment(prose);
      const all = Array.from(segments, ({ segment, index, isWordLike }) => `${segment} ${index} ${isWordLike}`);
      return [all.join('|'), segments.containing(5000)?.segment, segments.containing(-1)];
    }),
  'reading dates': () =>
    ['2027-03-05', '2027-3-5', '2027-03-05 10:00', '03/05/2027', '5 March 2027 3:04 PM', 'Mar 5, 2027 10:00 EST']
      .concat('2027-02-30T00:00:00.000Z', '2027-03-14T02:30', '2027-13-01', 'soon', '1', '', String(day))
      .flatMap((text) => [Date.parse(text), new Date(text).getTime()]),
  'local time': () =>
    [-50, 1800, 1971, 2027, 2100, 200_000].flatMap((year) =>
      Array.from({ length: 30 }, (_, hour) => {
        const date = new Date(year, 2, 13, 12 + hour, 30);
        const read = [
          date.getTime(),
          date.getHours(),
          date.getSeconds(),
          date.getDay(),
          date.getTimezoneOffset(),
          String(date),
        ];
        return [...read, date.setMonth(10, 7), date.toTimeString(), date.toDateString(), date.setHours(bad('x'))];
      }),
    ),
  "a date's class": () => [day.constructor === Date, new (class extends Date {})(5).getTime(), typeof Date()],
  'regular expressions': () => [
    { ...'2027-03'.match(/(?<year>\d+)-(?<=-)(\d+)/d)?.indices?.groups },
    'aΩ😀ſ'.match(/\p{Script=Greek}|\p{Emoji_Presentation}|s/giu),
    // biome-ignore lint/complexity/useRegexLiterals: the flag is newer than the compiler's target
    new RegExp('[\\p{L}--[a-z]]', 'v').exec('abC')?.[0],
    'a.b'.replaceAll('.', '$&$`'),
  ],
  'texts and numbers': () => [
    ['NFC', 'NFD', 'NFKC', 'NFKD'].map((form) => 'ẛ̣ﬁ한①'.normalize(form)),
    ['ΑΣ'.toLowerCase(), (0.5).toFixed(0), (1.005).toFixed(2), (25).toPrecision(1), (255.5).toString(16)],
  ],
  'a stable sort': () => words.toSorted((a, b) => a.length - b.length),
  causes: () => [new Error('a', { cause: 1 }).cause, new AggregateError([2], 'b').errors],
  signals: () => {
    const heard: unknown[] = [];
    const controller = new AbortController();
    const any = AbortSignal.any([AbortSignal.any([controller.signal]), new AbortController().signal]);
    const removed = (): number => heard.push('removed');
    controller.signal.addEventListener('abort', (event) => heard.push(event.type), { once: true });
    controller.signal.addEventListener('abort', removed);
    controller.signal.removeEventListener('abort', removed);
    any.onabort = () => heard.push(any.reason.name, any.reason instanceof DOMException);
    controller.abort();
    controller.abort('again');
    return [heard, AbortSignal.abort(0).reason, controller.signal.reason.code];
  },
  'an aborted signal': () => AbortSignal.abort().throwIfAborted(),
  'too many random bytes': () => crypto.getRandomValues(new Uint8Array(65_537)).length,
  'random floats': () => crypto.getRandomValues(bad(new Float32Array(1))),
};

export function evaluateAll(): Record<string, unknown> {
  const results = Object.entries(EXPRESSIONS).map(([name, expression]) => {
    try {
      return [name, expression()];
    } catch (error) {
      return [name, `threw ${(error as Error).name}: ${(error as Error).message}`];
    }
  });
  // As text, which any process can print.
  return JSON.parse(JSON.stringify(Object.fromEntries(results)));
}
