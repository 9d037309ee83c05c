import { createHash } from 'node:crypto';
import { endOf, PLAIN_VALUE, type PlainAttribute } from './html-tokenizer.ts';

/**
 * A page's source, with holes for the values of attributes that neither the parser nor the extractor has asked for.
 * Any source that fits it leads both through the same steps, and so to the same result.
 */
export interface Stencil {
  /** Of the stretch before each hole. */
  lengths: number[];
  /** Of all that is no hole. */
  hash: string;
}

/** Further values count as read, so that a stencil stays small. */
const HOLE_LIMIT = 5000;

/** Make it when all reading is done. */
export function stencilOf(source: string, attributes: PlainAttribute[]): Stencil {
  const holes = attributes.filter(({ isRead }) => !isRead).slice(0, HOLE_LIMIT);
  const lengths = holes.map(({ start }, index) => start - (index > 0 ? (holes[index - 1] as PlainAttribute).end : 0));
  return { lengths, hash: hashThrough(lengths, source) };
}

export function fits(source: string, { lengths, hash }: Stencil): boolean {
  return hashThrough(lengths, source) === hash;
}

function hashThrough(lengths: number[], source: string): string {
  let [kept, start] = ['', 0];
  for (const length of lengths) {
    kept += source.slice(start, start + length);
    start = endOf(PLAIN_VALUE, source, start + length);
  }
  return createHash('sha256')
    .update(kept + source.slice(start), 'utf16le')
    .digest('base64url');
}
