import { z } from 'zod';
import { parseAtpAddress } from '../../../../atp/addresses/address.ts';
import { isPublicKey } from '../../../../atp/identity/identity.ts';
import { normalizeSiteUrl } from '../../../common/site-url.ts';
import { parseSize } from '../../../common/units.ts';
import { parsed } from '../../../common/values.ts';
import { isTimeZone, parseWindow } from './hours.ts';

function setting<Value>(read: (text: string) => Value): z.ZodType<Value, string | number> {
  return parsed((text) => read(text.trim()));
}

/** One value may stand for a list of one. */
function oneOrMore<Item extends z.ZodType>(item: Item) {
  return z.preprocess(
    (value: z.input<Item> | z.input<Item>[]) => (Array.isArray(value) ? value : [value]),
    z.array(item),
  );
}

/** A list, or the one word that means no restriction. A union would hide what is wrong with an item. */
function listOr<Word extends string>(word: Word, read: (text: string) => string) {
  return oneOrMore(setting((text) => (text === word ? word : read(text)))).transform((list): string[] | Word =>
    list.includes(word) ? word : list,
  );
}

function memoryOf(text: string): number {
  const bytes = parseSize(text);
  if (bytes >= 2 ** 24 && bytes <= 2 ** 31) return bytes;
  throw new Error(`A sandbox has between 16MB and 2GB of memory, not "${text}".`);
}

function shareOf(text: string): number {
  const match = /^(\d*\.?\d+)\s*(%?)$/.exec(text);
  const share = Number(match?.[1]) / (match?.[2] ? 100 : 1);
  if (share >= 0.01 && share <= 8) return share;
  throw new Error(`"${text}" is not a share of a core. Write one from 1% to 800%, with the percent sign.`);
}

function countOf(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new Error(`"${text}" is not a whole number.`);
}

function pathOf(text: string): string {
  if (/^[/*]/.test(text)) return text;
  throw new Error(`"${text}" is not a path pattern. Start it with / or *, as in robots.txt.`);
}

function windowOf(text: string): string {
  if (parseWindow(text)) return text;
  throw new Error(`"${text}" is not a span of hours. Write one like 22:00-06:00 or "Mon-Fri 09:00-17:00", or always.`);
}

function timeZoneOf(text: string): string {
  if (isTimeZone(text)) return text;
  throw new Error(`"${text}" is not a time zone. Write one like Europe/Berlin or UTC.`);
}

/** What may be said of one owner, or of all visitors. `effective.ts` says what each means. */
export const settingsSchema = z
  .strictObject({
    sites: listOr('all', normalizeSiteUrl),
    paths: listOr('all', pathOf),
    excludePaths: oneOrMore(setting(pathOf)),
    cpu: setting(shareOf),
    memory: setting(memoryOf),
    storage: setting(parseSize),
    aglets: setting(countOf),
    clones: setting(countOf),
    bytesPerDay: setting(parseSize),
    reach: z.enum(['home', 'trusted', 'tour', 'any']),
    destinations: oneOrMore(setting((text) => parseAtpAddress(text).server)),
    hours: listOr('always', windowOf).refine((hours) => hours.length > 0, 'Give a span of hours, or always.'),
    timeZone: setting(timeZoneOf),
  })
  .partial();

export const policySchema = z.strictObject({
  defaults: settingsSchema.nullish(),
  owners: z
    .record(z.string().refine(isPublicKey), settingsSchema.nullable(), {
      error: ({ code }) => (code === 'invalid_key' ? 'A key is the 44 characters that `aglets id` prints.' : undefined),
    })
    .nullish(),
});

export type PolicySettings = z.output<typeof settingsSchema>;
export type PolicyConfig = z.output<typeof policySchema>;
