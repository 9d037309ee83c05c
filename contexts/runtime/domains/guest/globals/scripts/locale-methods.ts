import { RecentMap } from '../../../../../../lib/recent-map.ts';
import { toWire } from '../../../intl-protocol.ts';
import type { Compute } from '../../outcome.ts';
import { comparer } from './collation.ts';
import { optionsFor, settingsOf } from './intl-settings.ts';

const KEPT_COLLATORS = 4;
const DATE = { year: 'numeric', month: 'numeric', day: 'numeric' };
const TIME = { hour: 'numeric', minute: 'numeric', second: 'numeric' };
const DATE_OPTIONS = ['weekday', 'year', 'month', 'day', 'dateStyle'];
const TIME_OPTIONS = ['dayPeriod', 'hour', 'minute', 'second', 'fractionalSecondDigits', 'timeStyle'];

/** The built-ins' methods that take a locale, for an engine without them. By the name of their class. */
export function localeMethodsOver(compute: Compute) {
  const comparers = new RecentMap<string, ReturnType<typeof comparer>>(KEPT_COLLATORS);
  let last: { locales: unknown; options: string; compare: ReturnType<typeof comparer> } | undefined;

  /** A sort calls this with the same settings many times over, so it does as little as it can. */
  function comparerFor(locales: unknown, given: unknown): ReturnType<typeof comparer> {
    const options = given === undefined ? '' : collatorKey(given as Intl.CollatorOptions);
    if (last && last.locales === locales && typeof locales !== 'object' && last.options === options)
      return last.compare;
    const settings = settingsOf('Collator', locales, optionsFor('Collator', given));
    const compare = comparers.get(settings) ?? comparer(compute, settings);
    comparers.set(settings, compare);
    last = { locales, options, compare };
    return compare;
  }

  /** It shows `defaults` unless one of the `wanted` options says what to show. */
  const dateMethod = (wanted: string[], defaults: object, refused?: string) =>
    function (this: Date, locales: unknown = undefined, given: unknown = undefined): unknown {
      const time = Date.prototype.getTime.call(this);
      if (Number.isNaN(time)) return 'Invalid Date';
      const options = optionsFor('DateTimeFormat', given);
      if (refused && refused in options) throw new TypeError(`Invalid option : ${refused}`);
      if (!wanted.some((name) => name in options)) Object.assign(options, defaults);
      return compute('callIntl', settingsOf('DateTimeFormat', locales, options), 'format', [time]);
    };

  const numberMethod = (unbox: () => unknown) =>
    function (this: unknown, locales: unknown = undefined, options: unknown = undefined): unknown {
      const settings = settingsOf('NumberFormat', locales, optionsFor('NumberFormat', options));
      return compute('callIntl', settings, 'format', [toWire(unbox.call(this))]);
    };

  const caseMethod = (toUpper: boolean) =>
    function (this: unknown, locales: unknown = undefined): string {
      return compute('changeCase', settingsOf('Locale', locales), toUpper, textOf(this));
    };

  function listToLocaleString(this: unknown[], locales: unknown = undefined, options: unknown = undefined): string {
    const show = (item?: Date): string => `${item?.toLocaleString(locales as never, options as never) ?? ''}`;
    return Array.from(this as Date[], show).join(',');
  }

  return {
    Array: { toLocaleString: listToLocaleString },
    BigInt: { toLocaleString: numberMethod(BigInt.prototype.valueOf) },
    Number: { toLocaleString: numberMethod(Number.prototype.valueOf) },
    Date: {
      toLocaleString: dateMethod([...DATE_OPTIONS, ...TIME_OPTIONS], { ...DATE, ...TIME }),
      toLocaleDateString: dateMethod(DATE_OPTIONS, DATE, 'timeStyle'),
      toLocaleTimeString: dateMethod(TIME_OPTIONS, TIME, 'dateStyle'),
    },
    String: {
      localeCompare(this: unknown, other: unknown, locales: unknown = undefined, options: unknown = undefined): number {
        return comparerFor(locales, options)(typeof this === 'string' ? this : textOf(this), `${other}`);
      },
      toLocaleLowerCase: caseMethod(false),
      toLocaleUpperCase: caseMethod(true),
    },
  };
}

function collatorKey(options: Intl.CollatorOptions): string {
  const { usage, localeMatcher, collation, numeric, caseFirst, sensitivity, ignorePunctuation } = options;
  const flags = `${numeric === undefined || +!numeric} ${ignorePunctuation === undefined || +!ignorePunctuation}`;
  return `${usage} ${localeMatcher} ${collation} ${caseFirst} ${sensitivity} ${flags}`;
}

function textOf(value: unknown): string {
  if (value === undefined || value === null) throw new TypeError('A method of String was called on null or undefined');
  return `${value}`;
}
