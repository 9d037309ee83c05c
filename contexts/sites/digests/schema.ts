import zlib from 'node:zlib';
import { z } from 'zod';
import { summarize } from '../../../atp/error.ts';
import type { Digest } from '../../../lib/digest.ts';
import { checkFields, type PageFields } from '../../../lib/services/own-content.ts';
import { DOCUMENT_KINDS } from '../../../lib/services/site.ts';
import { listOf, parseBoundedJson } from '../../common/bounded-json.ts';
import { DIGEST_SIZE_LIMIT, FORMAT, tooLarge } from './format.ts';
import type { WireContent } from './wire-form.ts';

/** Of changes, and of failures. */
export const MAX_ENTRIES = 10_000;
const MAX_REREADS = 64;
/** More than a full load of the shortest links. */
export const MAX_DIGEST_VALUES = 3_000_000;

const count = z.int().nonnegative();

/** For lists with no limit of their own. It stops at the first wrong item, where `z.array` would describe them all. */
const longList = <Item>(isItem: (item: unknown) => boolean): z.ZodType<Item[]> =>
  z.custom<Item[]>((list) => Array.isArray(list) && list.every(isItem));

const digestSchema: z.ZodType<Digest> = z.strictObject({
  site: z.string(),
  epoch: count,
  seq: z.int().positive(),
  status: z.enum(['ready', 'looking', 'done', 'failed', 'alive', 'lost']),
  request: count,
  changes: listOf(
    z.discriminatedUnion('change', [
      z.strictObject({
        change: z.enum(['added', 'modified']),
        url: z.string(),
        version: z.string(),
        base: z.string().optional(),
        rereads: listOf(z.string(), MAX_REREADS).optional(),
      }),
      z.strictObject({
        change: z.literal('removed'),
        url: z.string(),
        cause: z.enum(['withdrawn', 'excluded']).optional(),
      }),
    ]),
    MAX_ENTRIES,
  ),
  failures: listOf(z.strictObject({ url: z.string(), reason: z.string() }), MAX_ENTRIES),
  progress: z.strictObject({ checked: count, remaining: count }),
  error: z.string().optional(),
  contract: z
    .strictObject({
      delayMs: z.number().positive().optional(),
      isLive: z.boolean(),
      heartbeatMs: z.number().positive(),
    })
    .optional(),
  ageMs: z.number().nonnegative().optional(),
  checksum: count.optional(),
  isWhole: z.boolean().optional(),
});

const isRange = (range: unknown): boolean =>
  Array.isArray(range) &&
  range.length === 2 &&
  range.every(Number.isSafeInteger) &&
  0 <= range[0] &&
  range[0] < range[1];

function areFields(fields: unknown): boolean {
  try {
    return checkFields(fields) !== undefined;
  } catch {
    return false;
  }
}

const pageDate = z.iso.date().or(z.iso.datetime());

export const contentSchema: z.ZodType<WireContent> = z.strictObject({
  title: z.string(),
  description: z.string(),
  text: z.string(),
  links: longList<string>((link) => typeof link === 'string'),
  structure: z.literal('').optional(),
  fields: z.custom<PageFields>(areFields).optional(),
  kind: z.enum(DOCUMENT_KINDS).optional(),
  language: z
    .string()
    .regex(/^[a-z\d-]{2,50}$/i)
    .optional(),
  published: pageDate.optional(),
  modified: pageDate.optional(),
  html: z.string().optional(),
  snippetRules: z
    .object({ maxLength: count.optional(), hidden: longList<[number, number]>(isRange).optional() })
    .optional(),
  isFallback: z.literal(true).optional(),
});

const differenceSchema = z.object({
  /** A version that the receiver has, or how many pages back in this body. By default, the `base` of its change. */
  on: z.string().or(z.int().positive()).optional(),
  move: z.tuple([z.string(), z.string()]).optional(),
  edits: longList<number | string>((edit) => typeof edit === 'string' || Number.isSafeInteger(edit)),
});

const bodySchema = z.strictObject({
  digest: digestSchema,
  /** One for each of `firstChanges`, in order. */
  pages: listOf(z.union([contentSchema, differenceSchema]), MAX_ENTRIES),
});

export type Difference = z.infer<typeof differenceSchema>;
export type Body = z.infer<typeof bodySchema>;

export function readBody(bytes: Uint8Array): Body {
  if (bytes.length === 0) throw new Error('The digest is empty.');
  if (bytes[0] !== FORMAT) {
    throw new Error(`The digest has format ${bytes[0]}, and this version reads ${FORMAT}. Upgrade the older side.`);
  }
  return validate(bodySchema, parseJson(inflate(bytes.subarray(1))));
}

/** Throws, naming the field at fault, unless `value` has the shape of a digest. */
export function checkDigest(value: unknown): Digest {
  return validate(digestSchema, value);
}

export function parseWire(serialized: string): WireContent | undefined {
  try {
    return contentSchema.parse(parseJson(serialized));
  } catch {
    return undefined;
  }
}

function parseJson(text: string): unknown {
  return parseBoundedJson(text, 'The digest', MAX_DIGEST_VALUES);
}

function inflate(compressed: Uint8Array): string {
  try {
    return zlib.brotliDecompressSync(compressed, { maxOutputLength: DIGEST_SIZE_LIMIT }).toString();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') throw tooLarge(DIGEST_SIZE_LIMIT);
    throw new Error('The digest is damaged: it cannot be decompressed.', { cause: error });
  }
}

function validate<Value>(schema: z.ZodType<Value>, value: unknown): Value {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  if (issue?.code === 'unrecognized_keys') {
    const field = summarize([...issue.path, issue.keys[0]].join('.'));
    throw new Error(`The digest has the unknown field "${field}". To send content of your own, use Site.make.`);
  }
  throw new Error(`The digest is malformed at ${issue?.path.join('.') || 'its top'}: ${issue?.message}.`);
}
