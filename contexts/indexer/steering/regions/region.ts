import { INTERESTS_PER_AUDIENCE, type Interest, interestKey } from './interest-board.ts';

/** What the operator says of a region. */
export interface Region {
  name: string;
  /** As `formatRange` spells them. */
  ranges: string[];
  interests: Interest[];
}

export const MAX_REGIONS = 1000;
const MAX_NAME_LENGTH = 64;
const MAX_INTEREST_LENGTH = 100;
const MAX_WEIGHT = 1_000_000;

export function parseRegionName(text: string): string {
  const name = tidy(text);
  if (name.length > MAX_NAME_LENGTH || /\p{Cc}/u.test(name) || !/^[\p{L}\p{N}]/u.test(name)) {
    throw new Error(
      `"${name}" cannot name a region. A name begins with a letter or digit, and has at most ${MAX_NAME_LENGTH} characters.`,
    );
  }
  if (looksLikeRange(name)) throw new Error(`"${name}" looks like addresses. Put the region's name before them.`);
  return name;
}

/** Names that differ only in case are the same. */
export function nameKey(name: string): string {
  return tidy(name).toLowerCase();
}

/** Whether it is meant as a range, be it a good one or not. */
export function looksLikeRange(text: string): boolean {
  return /^\[?(\d+\.\d+\.\d+[./]|\d+\.[\d.]+\/\d|[\da-f]{0,4}::[\da-f:.]*([\]/\s\p{Pd}]|$)|[\da-f]{1,4}:[\da-f]{1,4}:)/iu.test(
    text,
  );
}

/** Reads `WORDS` or `WORDS=WEIGHT`. */
export function parseInterest(text: string): Interest {
  const [, words = text, weight = '1'] = /^(.*)=([^=]*)$/s.exec(text) ?? [];
  return { words: parseInterestWords(words), weight: parseWeight(weight) };
}

export function parseInterestWords(text: string): string {
  const words = tidy(text);
  if (interestKey(words) === '')
    throw new Error(`The interest "${words}" has no keyword. Give a word that says more than "the" or "it".`);
  if (words.length > MAX_INTEREST_LENGTH)
    throw new Error(`An interest has ${words.length} characters. Use at most ${MAX_INTEREST_LENGTH}.`);
  if (/\p{Cc}/u.test(words)) throw new Error(`The interest "${words}" has a control character. Leave that out.`);
  // In a table these part one interest from the next.
  if (/[,;|=]/.test(words)) throw new Error(`The interest "${words}" has one of , ; | = in it. Give each by itself.`);
  // A minus would seem to exclude, and a spreadsheet takes all three for a formula.
  if (/^[-+@]/.test(words)) throw new Error(`The interest "${words}" begins with ${words[0]}. Leave that out.`);
  return words;
}

/** A decimal comma and a percentage are read too. */
export function parseWeight(typed: string): number {
  const text = typed.normalize('NFKC').trim();
  if (/^[1-9]\d{0,2},\d{3}$/.test(text)) {
    throw new Error(
      `The weight "${text}" may mean ${text.replace(',', '')} or ${text.replace(',', '.')}. Write one of those.`,
    );
  }
  const [, number = '', percent] = /^(\+?(?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?) ?(%)?$/i.exec(text) ?? [];
  const weight = Number(number.replace(',', '.')) / (percent ? 100 : 1);
  if (weight > 0 && weight <= MAX_WEIGHT) return weight;
  throw new Error(`"${text}" is not a weight. Give a number above 0 and up to ${MAX_WEIGHT}, such as 2 or 0.5.`);
}

/** An interest that the region has already takes the new weight. */
export function extended(region: Region, more: Pick<Region, 'ranges' | 'interests'>): Region {
  const interests = new Map([...region.interests, ...more.interests].map((one) => [interestKey(one.words), one]));
  if (interests.size > INTERESTS_PER_AUDIENCE) {
    throw new Error(
      `The region "${region.name}" would have ${interests.size} interests. Keep the ${INTERESTS_PER_AUDIENCE} that matter most.`,
    );
  }
  return { ...region, ranges: [...new Set([...region.ranges, ...more.ranges])], interests: [...interests.values()] };
}

function tidy(text: string): string {
  return text.normalize('NFC').replace(/\s+/g, ' ').trim();
}
