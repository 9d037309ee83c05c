import type { Paged, PageRequest } from '../protocol.ts';

const ROWS = { usual: 50, most: 500 };

/** One page of the rows whose text holds every word of the filter, in any case. */
export function pageOf<Row>(
  rows: readonly Row[],
  { offset = 0, limit = ROWS.usual, filter = '' }: PageRequest,
  textOf: (row: Row) => string,
): Paged<Row> {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  const holdsAll = (text: string): boolean => words.every((word) => text.includes(word));
  const matching = words.length > 0 ? rows.filter((row) => holdsAll(textOf(row).toLowerCase())) : rows;
  const size = clamped(limit, 1, ROWS.most);
  const start = clamped(offset, 0, Math.max(0, Math.ceil(matching.length / size) - 1) * size);
  return { rows: matching.slice(start, start + size), total: matching.length, offset: start };
}

function clamped(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, Math.trunc(value) || 0));
}
