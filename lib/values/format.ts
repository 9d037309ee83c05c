// A value as text is a flat JSON list. Its first item is the value, and items refer to each other by index.
// docs/reference/stored-data.md describes it. Stores hold it, so add to it and change nothing.

/** In place of an index. */
export const UNDEFINED = -1;
export const HOLE = -2;
export const NAN = -3;
export const INFINITY = -4;
export const NEGATIVE_INFINITY = -5;
export const NEGATIVE_ZERO = -6;
/** Begins `[SPARSE, length, position, index, …]`. */
export const SPARSE = -7;

/** In an object, this key leads to its class. A key of the object's own that begins like it gets one more in front. */
export const CLASS_KEY = '\0';

/** `[DETAILED, item, details]` */
export const DETAILED = 'Detailed';
/** `[CLASS, name, the framework's class that it extends or null, …its methods and getters]` */
export const CLASS = 'Class';

export type Fields = Record<string, number>;

/** What an object has beyond the item of its built-in kind. */
export interface Details {
  class?: number;
  fields?: Fields;
  /** For each property that is not as an assignment would make it, the sum of the bits below. */
  attributes?: [key: string, bits: number][];
  lock?: 'frozen' | 'inextensible';
}

export const ENUMERABLE = 1;
export const WRITABLE = 2;
export const CONFIGURABLE = 4;

export const escapeKey = (key: string): string => (key[0] === CLASS_KEY ? CLASS_KEY + key : key);

export const ERRORS = new Set([
  'DOMException',
  ...['', 'Aggregate', 'Eval', 'Range', 'Reference', 'Syntax', 'Type', 'URI'].map((kind) => `${kind}Error`),
]);
export const VIEWS = new Set([
  'DataView',
  ...'Int8 Uint8 Uint8Clamped Int16 Uint16 Int32 Uint32 Float16 Float32 Float64 BigInt64 BigUint64'
    .split(' ')
    .map((kind) => `${kind}Array`),
]);
export const BOXES = new Set(['Number', 'String', 'Boolean', 'BigInt']);
const OTHERS = new Set(['Object', 'Array', 'Map', 'Set', 'Date', 'RegExp', 'URL', 'URLSearchParams', 'ArrayBuffer']);

export const canBeWritten = (builtIn: string): boolean =>
  OTHERS.has(builtIn) || ERRORS.has(builtIn) || VIEWS.has(builtIn) || BOXES.has(builtIn);
