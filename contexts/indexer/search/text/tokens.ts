import { hash } from 'node:crypto';
import { pageOf } from '../../../sites/basics/watch-url.ts';

// An engine indexes a page as one list of tokens: its terms in order, and then all else that it can be found by. Each
// other kind of token has a sign that no term begins with. So engines need no fields, and know nothing of language.

/** The ASCII characters, beside letters and digits, that tokens may have. */
export const TOKEN_SIGNS = '+#~^:=/>|';

/** It stands between the title, the description and the text, so that no phrase is found across two. */
export const GAP = '|';

/** A term of a menu, a footer or the like. */
export const surroundingToken = (term: string): string => `·${term}`;
/** Another spelling than the page's terms have: `wifi` for Wi-Fi, `name` for fileName, `faehre` for Fähre. */
export const variantToken = (word: string): string => `~${word}`;
/** A word that the page has only where it may not be quoted. */
export const unquotableToken = (word: string): string => `|${word}`;
/** With no stemmer, a word is its own stem. */
export const stemToken = (stemmer: string, stem: string): string => `${stemmer}:${stem}`;
/** A word or a stem in the title, in a heading or in a term that is defined. */
export const headToken = (token: string): string => `^${token}`;
export const titleToken = (token: string): string => `^^${token}`;
/** All the words of a title, joined. */
export const wholeTitleToken = (words: string): string => `=${words}`;
/** A stem among the words of a link, on the page that has the link. So an edit changes no other page's tokens. */
export const linkToken = (target: string, stem: string): string => `>${target}${stem}`;
export const linkTargetOf = (url: string): string => hashOf(url).slice(0, 8);

const label = (text: string): string => `/${hashOf(text)}`;
/** For the URL or the path of each folder above a page. */
export const folderLabel = label;
export const pageLabel = (url: string): string => label(`page ${url}`);
export const languageLabel = (tag: string): string => label(`language ${tag.toLowerCase().replaceAll('_', '-')}`);
export const kindLabel = (kind: string): string => label(`kind ${kind}`);
export const EVERY_PAGE = folderLabel('/');

/** What the pages of a watch have. */
export function siteLabel(site: string): string {
  const page = pageOf(site);
  return page === undefined ? folderLabel(site) : pageLabel(page);
}

/** Long enough that nobody can find a second text for it. */
export function hashOf(text: string): string {
  return hash('sha256', text).slice(0, 24);
}
