import { z } from 'zod';
import { IllegalArgumentException } from '../../lib/exceptions.ts';
import { excessIn } from './json-excess.ts';

/**
 * Parses JSON from a peer. A few compressed kilobytes of `[{},{},...` would cost `JSON.parse` seconds and gigabytes,
 * so the values are counted first. Throws `IllegalArgumentException`, whose message starts with `what`.
 */
export function parseBoundedJson(text: string, what: string, maxValues: number): unknown {
  const fault = excessIn(text, maxValues);
  if (fault) throw new IllegalArgumentException(`${what} ${fault}.`);
  try {
    return JSON.parse(text);
  } catch {
    throw new IllegalArgumentException(`${what} is damaged: it is not JSON.`);
  }
}

/** `z.array(item).max(count)` would check, and describe the faults of, every item of a list that is too long. */
export function listOf<Item>(item: z.ZodType<Item>, count: number): z.ZodType<Item[]> {
  return z.array(z.unknown()).max(count).pipe(z.array(item));
}
