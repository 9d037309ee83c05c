// A value as text is `{"v": item}`: plain JSON for plain data, and a list that begins with a tag for all else. What is
// held in several places stands apart, under a label beside "v". So a change in one place changes the text only there.
// docs/reference/stored-data.md describes it. Stores hold it, so add to it and change nothing.
//
// The flat form of 0.1.0 is still read: a list of items, the first being the value, which refer to each other by index.
// A lone primitive is still written so.

export const ROOT = 'v';
/** `[REFERENCE, label or constant]` */
export const REFERENCE = '@';
/** Begins an array whose first element would pass for a tag. */
export const ARRAY = 'Array';
/** `[SPARSE, length, position, item, …]` */
export const SPARSE = 'Sparse';

/** In place of a label or an index. */
export const UNDEFINED = -1;
export const NAN = -3;
export const INFINITY = -4;
export const NEGATIVE_INFINITY = -5;
export const NEGATIVE_ZERO = -6;
/** Only in the flat form. */
export const HOLE = -2;
export const FLAT_SPARSE = -7;

/** The labels of a value's last text. Its next text keeps them, or one more shared object would renumber the others. */
export interface Labelling {
  labels?: Map<unknown, number>;
}

/** In an object, this key leads to its class. A key of the object's own that begins like it gets one more in front. */
export const CLASS_KEY = '\0';

/** `[DETAILED, item, details]` */
export const DETAILED = 'Detailed';
/** `[CLASS, name, the framework's class that it extends or null, …its methods and getters]` */
export const CLASS = 'Class';

export type Fields = Record<string, unknown>;

/** What an object has beyond the item of its built-in kind. */
export interface Details {
  class?: unknown;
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
