import { z } from 'zod';
import { IllegalArgumentException } from '../../../lib/exceptions.ts';
import type { ServerLimits, ServerOptions } from '../server-options.ts';
import { expectation, problemsOf } from './problems.ts';
import { nameOf } from './setting-names.ts';
import { domainName, sharedSettings } from './shared-settings.ts';

// Types do not reach a program in JavaScript, where a misspelt `exclude` would quietly publish pages.

const LIMITS = [
  'cpuMs',
  'replyMs',
  'futureReplyMs',
  'stateSize',
  'valueSize',
  'mailboxCount',
  'mailboxSize',
  'portCount',
  'backlogCount',
  'backlogSize',
] as const satisfies (keyof ServerLimits)[];

/** As the config file's, but a program gives its numbers as numbers. */
function optionsSchema() {
  const port = z.int().min(0).max(65_535).optional();
  const amount = z.number().positive().optional();
  return z.strictObject({
    data: z.string().min(1),
    port,
    ...sharedSettings('.'),
    control: z.strictObject({ port }).optional(),
    properties: z.record(z.string(), z.unknown()).optional(),
    minDelay: amount,
    domain: domainName.optional(),
    limits: z.strictObject(Object.fromEntries(LIMITS.map((name) => [name, amount]))).optional(),
    checksState: z.boolean().optional(),
    notesEveryCall: z.boolean().optional(),
    onEvent: z.custom((value) => typeof value === 'function', 'Give a function.').optional(),
  });
}

/** Throws one error that lists all that is wrong, a line each. */
export function checkOptions(options: ServerOptions): ServerOptions {
  check(optionsSchema(), options ?? {});
  return options;
}

/** The command's reloads hold an indexer's settings too, which it has checked itself. */
export function checkChanges({
  publicSearch,
  publicSites,
  searchOrigins,
  database,
  search,
  crawl,
  scouts,
  ...changes
}: Partial<ServerOptions>): void {
  check(optionsSchema().partial(), changes);
}

function check(schema: z.ZodType, options: object): void {
  const { error } = schema.safeParse(options, { error: expectation });
  if (!error) return;
  const lines = problemsOf(error.issues, schema).map(({ path, text }) => `${nameOf(path) || 'options'}: ${text}`);
  throw new IllegalArgumentException(lines.join('\n'));
}
