import { createRequire } from 'node:module';
import * as english from 'porter2';
import type Snowball from 'snowball-stemmers';
import { RecentMap } from '../../../../lib/recent-map.ts';
import { LONGEST_WORD, type Part, spellingsOf } from './parts.ts';
import { stemToken } from './tokens.ts';
import { fold } from './words.ts';

/** Snowball's stemmers by script and language. The first of a script is for pages in a language of another, or in none. */
const SCRIPTS: { code: string; letter: RegExp; stemmers: Record<string, string> }[] = [
  {
    code: 'Latn',
    letter: /\p{Script=Latin}$/u,
    stemmers: {
      ...{ en: 'english', ca: 'catalan', cs: 'czech', da: 'danish', de: 'german', es: 'spanish', eu: 'basque' },
      ...{ fi: 'finnish', fr: 'french', ga: 'irish', hu: 'hungarian', it: 'italian', nl: 'dutch', no: 'norwegian' },
      ...{ pt: 'portuguese', ro: 'romanian', sl: 'slovene', sv: 'swedish', tr: 'turkish' },
    },
  },
  { code: 'Cyrl', letter: /\p{Script=Cyrillic}$/u, stemmers: { ru: 'russian' } },
  { code: 'Arab', letter: /\p{Script=Arabic}$/u, stemmers: { ar: 'arabic' } },
  { code: 'Armn', letter: /\p{Script=Armenian}$/u, stemmers: { hy: 'armenian' } },
  { code: 'Taml', letter: /\p{Script=Tamil}$/u, stemmers: { ta: 'tamil' } },
];
const ALGORITHMS: Record<string, string> = Object.assign({}, ...SCRIPTS.map(({ stemmers }) => stemmers));

/** For words that are left as they are. */
const NO_STEMMER = '';
export const STEMMERS = [NO_STEMMER, ...Object.keys(ALGORITHMS)];

/** English is the default, so it has a library of its own, which gives the same stems many times as fast. */
const loaded = new Map<string, Snowball.Stemmer>([['en', english]]);
/** It takes megabytes on each thread, and many an index never needs it. */
const snowball = (): typeof Snowball => createRequire(import.meta.url)('snowball-stemmers');
const locales = new RecentMap<string, { language: string; script?: string }>(100);

/** The stemmer for a word on a page in this language. */
export function stemmerFor(word: string, tag = ''): string {
  const script = SCRIPTS.find(({ letter }) => letter.test(word));
  if (!script) return NO_STEMMER;
  const { language, script: code } = localeOf(tag);
  if (Object.hasOwn(script.stemmers, language)) return language;
  return code === script.code ? NO_STEMMER : (Object.keys(script.stemmers)[0] as string);
}

/** Whether some page may have used this stemmer for the word. */
export function suits(stemmer: string, word: string): boolean {
  return stemmer === NO_STEMMER || stemmerFor(word, stemmer) === stemmer;
}

export function stemOf(word: string, stemmer: string): string {
  const algorithm = ALGORITHMS[stemmer];
  if (!algorithm || word.length > LONGEST_WORD || /\d/.test(word)) return word;
  if (!loaded.has(stemmer)) loaded.set(stemmer, snowball().newStemmer(algorithm));
  const stem = loaded.get(stemmer)?.stem(word) || word;
  return /^\w+$/.test(stem) ? stem : fold(stem);
}

/** Of the word as it is written, whose accents tell its ending, and of the ways to type it without them. */
export function stemsOf(parts: Part[], stemmer: string): string[] {
  let written = '';
  for (const part of parts) written += part.written;
  const spellings = spellingsOf(parts);
  if (written !== spellings[0] && fold(written) === spellings[0]) spellings.push(written);
  const stems: string[] = [];
  for (const word of spellings) {
    const stem = stemOf(word, stemmer);
    if (!stems.includes(stem)) stems.push(stem);
  }
  return stems;
}

export function stemTokensOf(parts: Part[], stemmer: string): string[] {
  return Array.from(stemsOf(parts, stemmer), (stem) => stemToken(stemmer, stem));
}

function localeOf(tag: string): { language: string; script?: string } {
  let locale = locales.get(tag);
  if (!locale) {
    const language = (/^[a-z]{2,3}\b/i.exec(tag)?.[0] ?? '')
      .toLowerCase()
      .replace(/^n[bn]$|^und$/, (code) => (code === 'und' ? '' : 'no'));
    locale = { language, script: language && new Intl.Locale(language).maximize().script };
    locales.set(tag, locale);
  }
  return locale;
}
