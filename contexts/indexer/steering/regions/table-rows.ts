import { normalizeRange } from '../../../../atp/addresses/address-range.ts';
import type { Interest } from './interest-board.ts';
import { looksLikeRange, parseInterest, parseInterestWords, parseWeight } from './region.ts';

/** What one row of a region table says. Its name is empty if it goes on with the row above. */
export interface ImportedRegion {
  name: string;
  ranges: string[];
  interests: Interest[];
}

const HEADINGS = {
  name: /^(regions?|name|region ?(name|id))$/,
  first: /^((ip|range) )?(first|start|from|begin)( ?(ip|address))*$/,
  last: /^((ip|range) )?(last|end|to)( ?(ip|address))*$/,
  ranges:
    /^((ip(v[46])?|address|cidr) ?)?(ranges?|cidrs?|networks?|subnets?|blocks?|prefix(es)?|address(es)?|ip(s|v[46])?)$/,
  interests: /^(interests?|keywords?|topics?)$/,
  weight: /^((interest )?weights?|priority)$/,
};

/** What each column holds. Undefined for one that is not ours, such as remarks. */
export type Columns = (keyof typeof HEADINGS | undefined)[];

const LIST_SEPARATOR = /[,;|\r\n]/;
/** A comma between a weight's digits is its decimal sign. */
const INTEREST_SEPARATOR = /[;|\r\n]|(?<!=\s*\d+),|,(?!\d+\s*(?:[,;|]|$))/;
const SPACED_DASH = /(?<=[\d:a-f])\s*([\p{Pd}−/])\s*(?=[\d:]|[\da-f]{1,4}:)/giu;
const TEXT_FIELD = /(?:["“”][^"“”]*["“”]|[^\s,;])+/g;
const REMARK = /(^|\s)#.*/s;
const NUMBER = /^[-+]?[\d.,]+ ?%?$/;

/** Undefined if the row is no header. */
export function columnsOf(cells: string[]): Columns | undefined {
  const kinds = Object.keys(HEADINGS) as (keyof typeof HEADINGS)[];
  const columns = cells.map((cell) => {
    const heading = cell
      .normalize('NFKC')
      .toLowerCase()
      .replace(/\(.*\)/, '')
      .replace(/[^a-z\d]+/g, ' ')
      .trim();
    return kinds.find((kind) => HEADINGS[kind].test(heading));
  });
  const isHeader = columns.includes('name') && columns.some((kind) => kind && kind !== 'name');
  return isHeader && !hasRange(cells) ? columns : undefined;
}

export function hasRange(cells: string[]): boolean {
  return cells.some((cell) => cell.split(/\s+/).some(looksLikeRange));
}

/** The fields of a line of text, which spaces part unless they are in quotes. */
export function fieldsOf(line: string): string[] {
  return (line.replace(SPACED_DASH, '$1').match(TEXT_FIELD) ?? []).map((field) => field.replace(/["“”]/g, ''));
}

export function readUnderHeader(cells: string[], columns: Columns): ImportedRegion {
  const extra = cells.slice(columns.length).find(Boolean);
  if (extra) throw new Error(`"${extra}" is under no heading. Put quotes around a cell that holds a list.`);
  const under = (kind: Columns[number]): string[] => cells.filter((cell, index) => cell && columns[index] === kind);
  const [[name = ''], [first], [last], [weight]] = [under('name'), under('first'), under('last'), under('weight')];

  const ranges = under('ranges').flatMap(fieldsOf);
  if (first && last) ranges.push(`${first}-${last}`);
  else if (first || last)
    throw new Error(`The range with ${first ?? last} has only one end. Give the first and the last.`);

  const listed = under('interests').flatMap((cell) => partsOf(cell, INTEREST_SEPARATOR));
  if (weight && listed.length === 0) throw new Error(`The weight ${weight} has no interest beside it. Give one.`);
  const read = (text: string): Interest => {
    if (looksLikeRange(text)) throw new Error(`${text} is under the interests. Move it to the ranges.`);
    return weight ? { words: parseInterestWords(text), weight: parseWeight(weight) } : parseInterest(text);
  };
  return { name, ranges: ranges.map(normalizeRange), interests: listed.map(read) };
}

/** A name, then ranges and interests, each of which may be followed by its weight. Or else a range, then a name. */
export function readWithoutHeader(cells: string[]): ImportedRegion {
  const [name = '', ...rest] = fieldsIn(withoutRemark(cells));
  const fields = rest.filter(Boolean);
  if (looksLikeRange(name) && fields.length === 1)
    return { name: fields.join(), ranges: [normalizeRange(name)], interests: [] };
  if (fields.length === 2 && fields.every(isLoneAddress)) {
    throw new Error(
      `Two addresses may be the ends of a range or not. Write ${fields.join('-')}, or give each a line of its own.`,
    );
  }

  const row: ImportedRegion = { name, ranges: [], interests: [] };
  let unweighed: Interest | undefined;
  for (const field of fields) {
    if (looksLikeRange(field)) row.ranges.push(...partsOf(field, LIST_SEPARATOR).flatMap(fieldsOf).map(normalizeRange));
    else if (!NUMBER.test(field)) row.interests.push(...partsOf(field, INTEREST_SEPARATOR).map(parseInterest));
    else if (unweighed) unweighed.weight = parseWeight(field);
    else throw new Error(`"${field}" is neither an address range nor the weight of an interest before it.`);
    unweighed = looksLikeRange(field) || NUMBER.test(field) || field.includes('=') ? undefined : row.interests.at(-1);
  }
  return row;
}

function withoutRemark(cells: string[]): string[] {
  const last = cells.findIndex((cell) => REMARK.test(cell));
  return last < 0 ? cells : cells.slice(0, last + 1).map((cell) => cell.replace(REMARK, ''));
}

/** A line of text may have been cut into cells at the commas of a list. */
function fieldsIn([first = '', ...others]: string[]): string[] {
  const isText = !others.some(Boolean) || (hasRange([first]) && !looksLikeRange(first));
  if (!isText) return [first, ...others];
  return [...textFields(first), ...others.flatMap((cell) => (hasRange([cell]) ? fieldsOf(cell) : cell))];
}

/** All that stands before the first range is the name. */
function textFields(line: string): string[] {
  const fields = fieldsOf(line);
  const nameEnd = Math.max(1, fields.findIndex(looksLikeRange));
  return [
    fields
      .slice(0, nameEnd)
      .join(' ')
      .replace(/(?<!:):$/, ''),
    ...fields.slice(nameEnd),
  ];
}

function isLoneAddress(field: string): boolean {
  return looksLikeRange(field) && /^[\da-f.:]+$/i.test(field);
}

function partsOf(cell: string, separator: RegExp): string[] {
  return cell
    .split(separator)
    .map((part) => part.trim())
    .filter(Boolean);
}
