import type { StatedInterest } from '../../../../lib/services/profiles.ts';
import { keywordsOfInterest } from '../regions/keywords.ts';

const MOST_INTERESTS = 20;
const LONGEST_INTEREST = 100;
const LONGEST_NAME = 100;

export function parseProfileName(text: string): string {
  const name = text.trim();
  if (name !== '' && name.length <= LONGEST_NAME && !/\p{Cc}/u.test(name)) return name;
  throw new Error(`A profile's name has 1 to ${LONGEST_NAME} characters, on one line.`);
}

/** Each text is an interest, or several with commas between them. Repeats are dropped. */
export function parseInterests(texts: string[]): StatedInterest[] {
  const interests = new Map<string, StatedInterest>();
  for (const part of texts.flatMap((text) => text.split(/[,，、;\n]/))) {
    const words = part.trim().replace(/\s+/g, ' ');
    if (words === '') continue;
    if (words.length > LONGEST_INTEREST) {
      throw new Error(`An interest has at most ${LONGEST_INTEREST} characters. Put commas between interests.`);
    }
    const keywords = keywordsOfInterest(words);
    if (keywords.length === 0) throw new Error(`The interest "${words}" has no letters or digits. Give it a word.`);
    const key = keywords.toSorted().join(' ');
    if (!interests.has(key)) interests.set(key, { words, keywords });
  }
  if (interests.size <= MOST_INTERESTS) return [...interests.values()];
  throw new Error(`A profile has at most ${MOST_INTERESTS} stated interests, and these are ${interests.size}.`);
}
