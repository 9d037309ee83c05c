import { z } from 'zod';
import { parseAtpAddress } from '../../atp/addresses/address.ts';
import { checkPublicKey } from '../../atp/identity/identity.ts';
import { messageOf } from '../../lib/error-record.ts';
import { resolvePath } from './paths.ts';
import { normalizeSiteUrl } from './site-url.ts';
import { parseDuration } from './units.ts';

// The kinds of value that settings are made of.

/** Text or a number that `parse` reads. What it throws is shown to the operator, and must say what is expected. */
export function parsed<Value>(parse: (text: string) => Value): z.ZodType<Value, string | number> {
  return z.union([z.string(), z.number()]).transform((input, context) => {
    try {
      return parse(String(input));
    } catch (error) {
      context.addIssue({ code: 'custom', message: messageOf(error) });
      return z.NEVER;
    }
  });
}

/** A group of settings. It may be left out, or empty, and then has its defaults. */
export function section<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape).prefault({} as never);
}

/** In milliseconds. */
export const duration = parsed(parseDuration);
/** Templates tend to put quotes around numbers. */
export const port = z.preprocess(
  (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
  z.int().min(0).max(65_535),
);
export const atpUrl = parsed((text) => parseAtpAddress(text.trim()).url);
export const siteUrl = parsed(normalizeSiteUrl);
export const publicKey = parsed((text) => checkPublicKey(text.trim()));

/** For `superRefine`: no two items of a list have the same value at `key`. */
export function eachOnce<Key extends string>(key: Key) {
  return (items: Record<Key, unknown>[], context: z.RefinementCtx): void => {
    const values = items.map((item) => item[key]);
    for (const [index, value] of values.entries())
      if (values.indexOf(value) < index)
        context.addIssue({ code: 'custom', path: [index, key], message: `${value} is listed twice. Keep one.` });
  };
}

/** A path, made absolute. `folder` holds the config file. */
export function pathFrom(folder: string): z.ZodType<string, string | number> {
  return parsed((text) => resolvePath(folder, text));
}
