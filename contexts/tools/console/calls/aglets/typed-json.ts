import type { Serialized } from '../../../../../lib/host-link.ts';
import { serialize } from '../../../../../lib/serialization.ts';

/** The JSON in a form's field, or `ifBlank`. */
export function serializeTyped(text: string, ifBlank: unknown): Serialized {
  let value = ifBlank;
  try {
    if (text.trim()) value = JSON.parse(text.trim());
  } catch {
    throw new Error(
      'Give JSON, such as 42, "hello" or {"name": "Ada"}. Strings and names need straight double quotes.',
    );
  }
  return serialize(value);
}
