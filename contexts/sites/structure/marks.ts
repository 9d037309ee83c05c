import type { PageContent } from '../../../lib/services/site.ts';

/** The first character of a mark. The rest is its value. Any order of marks means something, so none has to be balanced. */
export const Sign = {
  /** How many of the open blocks go on, and then the names of those that start here, as in `/1 li p`. */
  block: '/',
  /** The id of the heading or term that has just started. */
  anchor: '#',
  /** The number of the document's page that starts here. */
  page: '@',
  /** The white space that belongs here, in place of the space before it. */
  white: ' ',
  /** An image's `alt`. */
  image: '!',
  /** An index in the page's links, and then the fragment, if there is one. */
  link: '[',
  linkEnd: ']',
  // Each of the rest turns something on, and the next of its kind turns it off.
  surroundings: '(',
  code: '`',
  emphasis: '_',
  strong: '*',
  definition: '=',
} as const;

export interface Mark {
  /** An offset in the page's text. */
  at: number;
  sign: string;
  value: string;
}

export type StructuredText = Pick<PageContent, 'text' | 'structure'>;

/** In a page. One that needs more is kept as plain text. */
export const MARK_LIMIT = 500_000;
/** Blocks within blocks. */
export const BLOCK_DEPTH_LIMIT = 32;
/** No text or value has it, since it is white space. */
const SEPARATOR = '\f';

const LINK_INDEX = /(?:^|\f)\d+\[(\d+)/g;

const digitAt = (text: string, place: number): number => text.charCodeAt(place) - 0x30;

export function marksOf({ structure = '' }: StructuredText): Mark[] {
  const marks: Mark[] = [];
  for (let start = 0, at = 0; start < structure.length; ) {
    let gap = 0;
    for (let digit = digitAt(structure, start); digit >= 0 && digit <= 9; digit = digitAt(structure, ++start))
      gap = 10 * gap + digit;
    at += gap;
    const next = structure.indexOf(SEPARATOR, start);
    const end = next < 0 ? structure.length : next;
    marks.push({ at, sign: structure.charAt(start), value: structure.slice(start + 1, end) });
    start = end + 1;
  }
  return marks;
}

/** Where a link's mark leads: one of the page's links, and a fragment with its `#`, or none. */
export function targetOf({ value }: Mark, links: string[]): [link: string, fragment: string] {
  const [index, fragment] = splitFragment(value);
  return [links[Number(index)] ?? '', fragment];
}

export function splitFragment(address: string): [rest: string, fragment: string] {
  const start = address.indexOf('#');
  return start < 0 ? [address, ''] : [address.slice(0, start), address.slice(start)];
}

/** The page's links, each as often as it occurs. */
export function linkOccurrences({ links, structure }: PageContent): string[] {
  if (structure === undefined) return links;
  return Array.from(structure.matchAll(LINK_INDEX), ([, index]) => links[Number(index)] ?? '');
}

/** Takes marks whose links are written in full. In the structure, each mark follows its distance from the one before. */
export function withLinksListed(marks: Mark[]): { links: string[]; structure: string } {
  const targets = marks.filter(({ sign }) => sign === Sign.link).map(({ value }) => splitFragment(value));
  const links = [...new Set(targets.map(([link]) => link))].sort();
  const indexes = new Map(links.map((link, index) => [link, index]));
  let [position, next] = [0, 0];
  const entries = marks.map(({ at, sign, value }) => {
    const target = sign === Sign.link && targets[next++];
    const gap = at - position;
    position = at;
    return gap + sign + (target ? indexes.get(target[0]) + target[1] : value);
  });
  return { links, structure: entries.join(SEPARATOR) };
}
