import { INTL_METHODS, type IntlClass, LOCALE_FACTS, LOCALE_LISTS, toWire, type Wire } from '../../../intl-protocol.ts';
import type { Compute } from '../../outcome.ts';
import { define, defineTag } from '../define.ts';
import { comparer } from './collation.ts';
import { optionsFor, settingsOf } from './intl-settings.ts';
import { segmentsOf } from './segments.ts';

type Method = (...args: never[]) => unknown;

/** These may be called without `new`, and their first method is bound, as in `names.sort(collator.compare)`. */
const OLDEST = ['Collator', 'DateTimeFormat', 'NumberFormat'];

const numberToWire = (value: unknown): Wire => toWire(Object(value) === value ? (value as object).valueOf() : value);

/** A method's arguments, as the host takes them. */
function wireArguments(name: IntlClass, method: string, args: unknown[]): Wire[] {
  if (name === 'DisplayNames') return [toWire(args[0])];
  if (name === 'ListFormat') return args[0] === undefined ? [] : [textsIn(args[0] as Iterable<unknown>)];
  if (name === 'RelativeTimeFormat') return [numberToWire(args[0]), toWire(args[1])];
  if (method.includes('Range')) return [numberToWire(args[0]), numberToWire(args[1])];
  // The realm's own clock, which may be virtual.
  return [name === 'DateTimeFormat' && args[0] === undefined ? Date.now() : numberToWire(args[0])];
}

function textsIn(list: Iterable<unknown>): string[] {
  return [...list].map((item) => {
    if (typeof item !== 'string') throw new TypeError(`Iterable yielded ${String(item)} which is not a string`);
    return item;
  });
}

/** What each instance of a class holds, out of its user's sight. */
function slotsOf<Slots>(name: string): { set(self: object, slots: Slots): void; get(self: object): Slots } {
  const all = new WeakMap<object, Slots>();
  return {
    set: (self, slots) => all.set(self, slots),
    get(self) {
      const slots = all.get(self);
      if (!slots) throw new TypeError(`A method of Intl.${name} was called on something else.`);
      return slots;
    },
  };
}

function formatterClass(compute: Compute, name: IntlClass, engineIntl?: typeof Intl): object {
  const slots = slotsOf<{ settings: string; bound?: Method }>(name);
  const isOld = OLDEST.includes(name);

  function Formatter(this: object, locales: unknown = undefined, options: unknown = undefined): unknown {
    if (!new.target) {
      if (!isOld) throw new TypeError(`Constructor Intl.${name} requires 'new'`);
      return Reflect.construct(Formatter, [locales, options]);
    }
    const settings = settingsOf(name, locales, optionsFor(name, options));
    compute('checkIntl', settings);
    slots.set(this, { settings });
    return this;
  }

  function methodFor(settings: string, method: string): Method {
    if (method !== 'compare')
      return (...args) => compute('callIntl', settings, method, wireArguments(name, method, args));
    if (engineIntl) {
      // V8's own sorts many times faster.
      const options = compute('callIntl', settings, 'resolvedOptions', []) as Intl.ResolvedCollatorOptions;
      return new engineIntl.Collator(options.locale, options as Intl.CollatorOptions).compare;
    }
    const compare = comparer(compute, settings);
    return (one, other) => compare(`${one}`, `${other}`);
  }

  const { prototype } = Formatter;
  for (const [place, method] of INTL_METHODS[name].entries()) {
    function get(this: object): Method {
      const own = slots.get(this);
      own.bound ??= methodFor(own.settings, method);
      return own.bound;
    }
    function call(this: object, ...args: never[]): unknown {
      return methodFor(slots.get(this).settings, method)(...args);
    }
    if (isOld && place === 0) Object.defineProperty(prototype, method, { get, configurable: true });
    else define(prototype, { [method]: call });
  }
  define(prototype, {
    resolvedOptions(this: object) {
      return compute('callIntl', slots.get(this).settings, 'resolvedOptions', []);
    },
  });
  if (name === 'Segmenter') {
    define(prototype, {
      segment(this: object, text: unknown) {
        return segmentsOf(compute, slots.get(this).settings, `${text}`);
      },
    });
  }
  define(Formatter, {
    supportedLocalesOf: (locales: unknown, options?: unknown) =>
      compute('supportedLocales', settingsOf(name, locales, optionsFor(name, options))),
  });
  defineTag(prototype, `Intl.${name}`);
  return Object.defineProperty(Formatter, 'name', { value: name });
}

function localeClass(compute: Compute, engineIntl?: typeof Intl): object {
  const slots = slotsOf<Record<string, unknown> & { tag: string }>('Locale');
  const settingsFor = (locale: object): string => settingsOf('Locale', slots.get(locale).tag);

  class Locale {
    constructor(tag: unknown, options: unknown = undefined) {
      const given = typeof tag === 'string' || Object(tag) === tag ? String(tag) : undefined;
      const facts = compute('describeLocale', settingsOf('Locale', given, optionsFor('Locale', options)));
      // V8's locale methods would take any other object for an empty list of locales.
      const locale = engineIntl ? Reflect.construct(engineIntl.Locale, [facts.tag], new.target) : this;
      slots.set(locale, facts);
      // biome-ignore lint/correctness/noConstructorReturn: it has this class's prototype
      return locale;
    }

    maximize(): Locale {
      return new Locale(compute('describeLocale', settingsFor(this), 'maximize').tag);
    }

    minimize(): Locale {
      return new Locale(compute('describeLocale', settingsFor(this), 'minimize').tag);
    }

    toString(): string {
      return slots.get(this).tag;
    }
  }

  for (const fact of LOCALE_FACTS) {
    Object.defineProperty(Locale.prototype, fact, {
      get(this: Locale) {
        return slots.get(this)[fact];
      },
      configurable: true,
    });
  }
  for (const method of LOCALE_LISTS) {
    define(Locale.prototype, {
      [method](this: Locale) {
        return compute('listOfLocale', settingsFor(this), method);
      },
    });
  }
  defineTag(Locale.prototype, 'Intl.Locale');
  return Locale;
}

/** `Intl`, as thin shells around the host's. V8 gets it too: its own differs between versions, and tells real time. */
export function intlOver(compute: Compute, engineIntl?: typeof Intl): object {
  const intl = {};
  for (const name of Object.keys(INTL_METHODS) as IntlClass[]) {
    define(intl, {
      [name]: name === 'Locale' ? localeClass(compute, engineIntl) : formatterClass(compute, name, engineIntl),
    });
  }
  define(intl, {
    getCanonicalLocales: (locales: unknown) => compute('canonicalLocales', settingsOf('Locale', locales)),
    supportedValuesOf: (key: unknown) => compute('supportedValues', `${key}`),
  });
  defineTag(intl, 'Intl');
  return intl;
}
