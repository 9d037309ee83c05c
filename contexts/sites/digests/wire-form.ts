import type { PageContent } from '../../../lib/services/site.ts';
import {
  linkOccurrences,
  MARK_LIMIT,
  type Mark,
  marksOf,
  Sign,
  targetOf,
  withLinksListed,
} from '../structure/marks.ts';
import { type Move, movedLink } from './moves.ts';
import { serializeContent } from './version.ts';

/**
 * Content as it travels. Offsets compress badly, and one edit would change many. So the marks of a structured page
 * stand inside its text, with their links in full, and `structure` and `links` are left empty.
 */
export type WireContent = Omit<PageContent, 'structure'> & { structure?: '' };

// Text has no white space but the space, so marks can use the rest, and nothing needs an escape.
const CODE = '\t';
const LINK_END = '\n';
const TOKEN = /\r([^\r\f]*)\f|[\t\n]/g;
const SIGNS = new Set<string>(Object.values(Sign));

/** With a `move`, a guess at the page in its other folder. Edits mend what that gets wrong. */
export function toWire(content: PageContent, move?: Move): WireContent {
  const { text, structure, ...rest } = content;
  const links = move ? content.links.map((link) => movedLink(link, move)) : content.links;
  if (structure === undefined) return { ...rest, text, links: move ? links.sort() : links };
  let [woven, position] = ['', 0];
  for (const mark of marksOf(content)) {
    const { at, sign } = mark;
    const value = sign === Sign.link ? targetOf(mark, links).join('') : mark.value;
    woven += text.slice(position, at);
    woven += sign === Sign.code ? CODE : sign === Sign.linkEnd ? LINK_END : `\r${sign}${value}\f`;
    position = at;
  }
  return { ...rest, text: woven + text.slice(position), links: [], structure: '' };
}

/** The bytes that content takes, whose JSON is `serialized`. On the wire, a link is written each time that it occurs. */
export function sizeOf(content: PageContent, serialized: string): number {
  const lengthOf = (links: string[]): number => links.reduce((sum, link) => sum + link.length, 0);
  return Buffer.byteLength(serialized) + lengthOf(linkOccurrences(content)) - lengthOf(content.links);
}

/** What differences are found in, and applied to. */
export function serializeWire(content: PageContent, move?: Move): string {
  return serializeContent(toWire(content, move));
}

/** Takes text from anyone. Marks cannot point outside the text or the links, since those are made from them. */
export function fromWire(wire: WireContent): PageContent | undefined {
  if (wire.structure === undefined) return wire;
  const marks: Mark[] = [];
  let [text, position] = ['', 0];
  for (const { 0: token, 1: mark = token === CODE ? Sign.code : Sign.linkEnd, index } of wire.text.matchAll(TOKEN)) {
    text += wire.text.slice(position, index);
    position = index + token.length;
    const [sign, value] = [mark.charAt(0), mark.slice(1)];
    if (sign === Sign.link && !/^https?:\/\//.test(value)) return undefined;
    if (!SIGNS.has(sign) || marks.push({ at: text.length, sign, value }) > MARK_LIMIT) return undefined;
  }
  text += wire.text.slice(position);
  return /[\r\f]/.test(text) ? undefined : { ...wire, text, ...withLinksListed(marks) };
}
