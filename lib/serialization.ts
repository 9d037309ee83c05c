import { registerBuiltInClass } from './class-registry.ts';
import { messageOf } from './error-record.ts';
import * as exceptions from './exceptions.ts';
import { NotSerializableException } from './exceptions.ts';
import type { Serialized } from './host-link.ts';
import { UNDEFINED } from './values/format.ts';
import { type ReadOptions, valueFrom } from './values/reader.ts';
import { Refusal } from './values/refusals.ts';
import { itemsOf, type WriteOptions } from './values/writer.ts';

const MAX_REASON_LENGTH = 200;
const TOO_DEEP = 'it is nested too deeply';
/** As V8 and QuickJS put it. A value is followed by recursion. */
const isStackOverflow = (error: unknown): boolean => /^Maximum call stack|^stack overflow$/.test(messageOf(error));

for (const [name, type] of Object.entries(exceptions)) registerBuiltInClass(type, name);

export interface SerializeOptions extends WriteOptions {
  /** What to call the value in an error message, given the path within it. */
  describe?: (path: string) => string;
  /** Advice for a fault at that path, in place of the usual. */
  advise?: (path: string) => string | undefined;
}

/**
 * Write a value as text, the same for the same value. Throws `NotSerializableException` with the path to whatever
 * cannot travel whole.
 */
export function serialize(value: unknown, options: SerializeOptions = {}): Serialized {
  if (isPlainPrimitive(value)) return JSON.stringify([value]);
  if (value === undefined) return String(UNDEFINED);
  try {
    return JSON.stringify(itemsOf(value, options));
  } catch (error) {
    const { describe = (path) => `value${path}`, advise } = options;
    const refusal = isStackOverflow(error) ? new Refusal(TOO_DEEP, 'Keep a long chain in an array.') : error;
    if (!(refusal instanceof Refusal)) throw error;
    const { path, fault, advice } = refusal;
    throw new NotSerializableException(`${describe(path)} cannot travel: ${fault}. ${advise?.(path) ?? advice}`);
  }
}

/**
 * Read what `serialize` wrote. An instance of a class that is not registered here has its fields, and says so when
 * it is printed or a method is used. Throws `NotSerializableException` for any other text.
 */
export function deserialize<Value = unknown>(text: Serialized, options: ReadOptions = {}): Value {
  try {
    const items = JSON.parse(text);
    return Array.isArray(items) && isPlainPrimitive(items[0]) ? items[0] : (valueFrom(items, options) as Value);
  } catch (error) {
    const reason = isStackOverflow(error) ? TOO_DEEP : messageOf(error).slice(0, MAX_REASON_LENGTH);
    throw new NotSerializableException(`A value cannot be read: ${reason}.`);
  }
}

/** Most messages and replies are no more than this, and need nothing to be set up. */
function isPlainPrimitive(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  return typeof value === 'string' || typeof value === 'boolean' || value === null;
}
