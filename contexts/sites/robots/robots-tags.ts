import { PRODUCT_TOKEN } from './robots.ts';

/** What `meta` tags or X-Robots-Tag headers forbid us. */
export interface Restrictions {
  noindex: boolean;
  nofollow: boolean;
  /** The most characters that may be quoted: 0 for `nosnippet`. */
  maxSnippet?: number;
  /** When the page is to leave the index, in milliseconds since 1970. */
  unavailableAfter?: number;
}

/** The name of a rule that takes a value is not a robot's. */
const ADDRESSEE = /(?:^|[,;])\s*(?!max-[\w-]+\s*:|unavailable_after\s*:)([a-z*][\w./-]*)\s*:/;
/** The value of such a rule (`max-image-preview: none`) is not a rule. */
const SETTING = /(?:max-[\w-]{1,30}|unavailable_after)\s*:\s*[^\s,;]*/g;
const MAX_SNIPPET = /max-snippet\s*:\s*(\d+)/g;
/** A date has commas after its weekday, and before its year or time. */
const UNAVAILABLE_AFTER = /unavailable_after\s*:\s*(?:[a-z]+\s*,)?([^,;]*(?:,\s*\d[^,;]*){0,2})/g;
/** Of those that `Date.parse` does not know. Each stands for one offset, unlike IST. */
const ZONES: Record<string, string> = {
  wet: '+0000',
  west: '+0100',
  cet: '+0100',
  cest: '+0200',
  eet: '+0200',
  eest: '+0300',
  bst: '+0100',
  jst: '+0900',
};

/** Restrictions add up over lists such as `noindex, follow`, and nothing lifts one. */
export function restrictionsIn(lists: string[]): Restrictions {
  if (lists.length === 0) return { noindex: false, nofollow: false };
  const all = lists.join(';').toLowerCase();
  const rules = new Set(all.replace(SETTING, '').split(/[\s,;]+/));
  const valuesOf = (setting: RegExp): string[] => Array.from(all.matchAll(setting), ([, value]) => value as string);
  const forbids = (rule: string): boolean => rules.has(rule) || rules.has('none');
  const maxSnippet = rules.has('nosnippet') ? 0 : least(valuesOf(MAX_SNIPPET).map(Number));
  const unavailableAfter = least(valuesOf(UNAVAILABLE_AFTER).map(timeOf));
  return {
    noindex: forbids('noindex'),
    nofollow: forbids('nofollow'),
    ...(maxSnippet !== undefined && { maxSnippet }),
    ...(unavailableAfter !== undefined && { unavailableAfter }),
  };
}

/** A robot's name scopes the rules after it, to the end of its header or the next name. */
export function restrictionsInHeaders(headers: string[]): Restrictions {
  const ours = headers.flatMap((header) => {
    // Each name comes before its rules.
    const parts = ['*', ...header.toLowerCase().split(ADDRESSEE)];
    return parts.filter(
      (_, index) => index % 2 === 1 && [PRODUCT_TOKEN, 'robots', '*'].includes(parts[index - 1] ?? ''),
    );
  });
  return restrictionsIn(ours);
}

export function isRestricted({ noindex, nofollow, maxSnippet, unavailableAfter }: Restrictions): boolean {
  return noindex || nofollow || maxSnippet !== undefined || unavailableAfter !== undefined;
}

/** The stricter of two sets of restrictions, in each respect. */
export function stricterOf(one: Restrictions, other: Restrictions = one): Restrictions {
  return {
    noindex: one.noindex || other.noindex,
    nofollow: one.nofollow || other.nofollow,
    maxSnippet: least([one.maxSnippet, other.maxSnippet]),
    unavailableAfter: least([one.unavailableAfter, other.unavailableAfter]),
  };
}

/** Passes over what is no whole number. */
function least(values: (number | undefined)[]): number | undefined {
  return (values.filter(Number.isSafeInteger) as number[]).sort((a, b) => a - b)[0];
}

/** RFC 822, RFC 850 or ISO 8601. Without a zone it is UTC, so that every host takes it alike. */
function timeOf(value: string): number {
  const date = value
    .slice(0, 100)
    .replace(/\b[a-z]{3,4}\b/g, (word) => (Object.hasOwn(ZONES, word) ? (ZONES[word] as string) : word))
    .replace(/\s(no(?!v)|max-|index|follow).*/s, '')
    .trim()
    .toUpperCase();
  // `Date.parse` makes a date of any number, and "0" must not withdraw a page.
  if (!/\d{4}-\d\d?-\d|\d[ -][A-Z]{3,}[ -]\d\d|[A-Z]{3} \d\d?,? \d{4}/.test(date)) return Number.NaN;
  if (/\d:\d\d.*(Z|[+-]\d\d:?\d\d|\b[A-Z]{1,2}T|UTC)$/.test(date)) return Date.parse(date);
  return Date.parse(/\dT\d/.test(date) ? `${date}Z` : `${date} GMT`);
}
