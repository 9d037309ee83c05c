import type { Queries } from './database.ts';

// PostgreSQL refuses NUL, and UTF-8 has no lone surrogates. A page must still come back exactly as it was sent, or
// the next difference would not fit it. So these are stored as a mark and four hex digits, and so is the mark.
const MARK = '\x01';
const UNSTORABLE = new RegExp(`[\0${MARK}\\p{Surrogate}]`, 'gu');
const ESCAPED = new RegExp(`${MARK}([\\da-f]{4})`, 'g');

function toStored(text: string): string {
  return text.replace(UNSTORABLE, (unit) => MARK + unit.charCodeAt(0).toString(16).padStart(4, '0'));
}

function fromStored(stored: string): string {
  return stored.replace(ESCAPED, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

/** The same queries, but any string may be a value or in an array of values, and comes back from a column unchanged. */
export function withAnyText(queries: Queries): Queries {
  return {
    async query<Row>(sql: string, values: unknown[] = []): Promise<Row[]> {
      const rows = await queries.query<Record<string, unknown>>(sql, values.map(storable));
      for (const row of rows) {
        for (const [name, value] of Object.entries(row)) if (typeof value === 'string') row[name] = fromStored(value);
      }
      return rows as Row[];
    },
  };
}

function storable(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(storable);
  return typeof value === 'string' ? toStored(value) : value;
}
