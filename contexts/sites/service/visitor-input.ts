import { z } from 'zod';
import { SELECTION_LIMITS } from '../../../lib/services/selection.ts';
import { SITE_BATCH_LIMIT } from '../../../lib/services/site.ts';
import { RULE_LIMITS } from '../basics/limits.ts';
import { SiteError } from '../basics/site-error.ts';

// Arguments come from visitors, whose types nobody has checked.

const rule = z.string().max(RULE_LIMITS.length);
const ruleList = z.array(rule).max(RULE_LIMITS.count).default([]);
const query = z.union(
  [rule, z.strictObject({ css: rule, attribute: rule.min(1) }), z.strictObject({ jsonLd: rule.min(1) })],
  'A query is a CSS selector, { css, attribute } or { jsonLd: TYPE }',
);

export const batchSchema = z.array(z.string()).max(SITE_BATCH_LIMIT);

export const rulesSchema = z.object({
  ignore: ruleList.transform((selectors) => [...new Set(selectors)].sort()),
  content: rule.optional(),
  ignorePatterns: ruleList,
  keepHtml: z.boolean().default(false),
  select: z
    .record(z.string().max(64), query)
    .refine(
      (queries) => Object.keys(queries).length <= SELECTION_LIMITS.queries,
      `There may be ${SELECTION_LIMITS.queries} queries at most`,
    )
    .optional(),
});

export function check<Value>(schema: z.ZodType<Value>, value: unknown, what: string): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const { message, path = [] } = result.error.issues[0] ?? {};
  const place = path[0] === 'select' ? ` at ${path.join('.')}` : '';
  throw new SiteError(`The ${what} is not valid${place}. ${message}.`);
}
