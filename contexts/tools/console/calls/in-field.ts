import { messageOf } from '../../../../lib/error-record.ts';
import { name } from '../../../runtime/core/schemas.ts';

/** Reads one field of a form. An error begins with the field's label, by which the page finds the field again. */
export function inField<Value>(label: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw new Error(`${label}: ${messageOf(error)}`);
  }
}

/** The kind of a message, or the name of a port. */
export function parseName(typed: string): string {
  const text = typed.trim();
  if (name.safeParse(text).success) return text;
  throw new Error('Give a word or a few, of at most 4096 ordinary characters.');
}

export function parseCount(text: string): number {
  if (/^0*[1-9]\d{0,14}$/.test(text)) return Number(text);
  throw new Error('Give a whole number of 1 or more.');
}
