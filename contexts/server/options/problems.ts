import type { z } from 'zod';
import { suggestion } from '../../../lib/machine/near-name.ts';
import { ANY, nameOf, settingPaths } from './setting-names.ts';

/** What is wrong with one setting, and what is expected of it. */
export interface Problem {
  path: PropertyKey[];
  text: string;
}

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list (each item after "- ", or [a, b])',
  object: 'settings (each as "name: value")',
  record: 'entries (each as "name: value")',
};

/** For zod's `error` option. A message that a schema gives itself comes first. */
export function expectation(issue: z.core.$ZodRawIssue): string | undefined {
  const wanted = wantedBy(issue);
  if (wanted === undefined) return undefined;
  if (issue.input === undefined) return `This is missing. Give ${wanted}.`;
  if (issue.input === null) return `This has no value. Give ${wanted}, or leave it out.`;
  return `Expected ${wanted}, but found ${inWords(issue.input)}.`;
}

function wantedBy(issue: z.core.$ZodRawIssue | z.core.$ZodIssue): string | undefined {
  const unit = 'origin' in issue ? { string: ' characters', array: ' items' }[issue.origin as string] : '';
  switch (issue.code) {
    case 'invalid_type':
      return KINDS[issue.expected] ?? issue.expected;
    case 'invalid_value':
      return issue.values.map(String).join(' or ');
    case 'too_small':
      return `${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}${unit ?? ''}`;
    case 'too_big':
      return `${issue.inclusive ? 'at most' : 'less than'} ${issue.maximum}${unit ?? ''}`;
    case 'invalid_union':
      return [...new Set(issue.errors.flat().flatMap((choice) => wantedBy(choice) ?? []))].join(' or ') || undefined;
    default:
      return undefined;
  }
}

function inWords(value: unknown): string {
  if (typeof value === 'string') return `the text ${JSON.stringify(value.slice(0, 80))}`;
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : '"name: value" lines';
  return String(value);
}

export function problemsOf(issues: z.core.$ZodIssue[], schema: z.ZodType, above: PropertyKey[] = []): Problem[] {
  return issues.flatMap((issue): Problem[] => {
    const path = [...above, ...issue.path];
    if (issue.code === 'unrecognized_keys')
      return issue.keys.map((key) => ({ path: [...path, key], text: unknownSetting(path, key, schema) }));
    if (issue.code === 'invalid_key') return problemsOf(issue.issues, schema, path);
    // A choice that got past the value's type is the one that was meant.
    const meant = issue.code === 'invalid_union' && issue.errors.find((choice) => !choice.every(isMismatch));
    return meant ? problemsOf(meant, schema, path) : [{ path, text: issue.message }];
  });
}

function isMismatch({ code, path }: z.core.$ZodIssue): boolean {
  return path.length === 0 && ['invalid_type', 'invalid_value', 'invalid_union'].includes(code);
}

function unknownSetting(section: PropertyKey[], key: string, schema: z.ZodType): string {
  const all = settingPaths(schema);
  const isHere = (path: string[]): boolean =>
    path.length === section.length + 1 && section.every((step, index) => [ANY, step].includes(path[index] as string));
  const names = [...new Set(all.filter(isHere).map((path) => path.at(-1) as string))];
  const start = 'There is no such setting';
  if (/[^\S ]/.test(key)) return `${start}: it holds a space that is not a plain one. Type the line again.`;
  const homes = all.filter((path) => path.at(-1) === key && path[0] !== 'policy');
  const [home] = homes.length > 0 ? homes : all.filter((path) => path.at(-1) === key);
  const near = suggestion(key, names);
  if (near && !home) return `${start}${near}.`;
  const place =
    home &&
    (home.length === 1 ? 'at the top level' : `under ${nameOf(home.slice(0, -1).filter((step) => step !== ANY))}`);
  return `${start} here${near}. ${place ? `Check the indentation: there is one ${place}` : `Expected one of ${names.join(', ')}`}.`;
}
