import { registeredClass, sharingOf } from '../class-registry.ts';
import { type ErrorRecord, fromErrorRecord, MAX_CAUSES } from '../error-record.ts';
import type { HostLink } from '../host-link.ts';
import { bufferOf } from './base64.ts';
import {
  ARRAY,
  CLASS,
  CLASS_KEY,
  CONFIGURABLE,
  DETAILED,
  type Details,
  ENUMERABLE,
  ERRORS,
  type Fields,
  FLAT_SPARSE,
  HOLE,
  type Labelling,
  REFERENCE,
  ROOT,
  SPARSE,
  VIEWS,
  WRITABLE,
} from './format.ts';
import { lineageOf } from './lineage.ts';
import { type ClassOutline, standInFor } from './missing-classes.ts';
import { withoutPrivateMembers } from './writer.ts';

export interface ReadOptions {
  /** What the proxies in the value will talk through. */
  link?: HostLink;
  /** An existing object to fill in place of the first one in the text. */
  self?: object;
  labelling?: Labelling;
}

/** The item under which an object is to be found again, if anything can refer to it. */
type Key = object | undefined;

/** By their negative indexes. */
const CONSTANTS = new Map<unknown, unknown>([
  [-1, undefined],
  [-3, Number.NaN],
  [-4, Infinity],
  [-5, -Infinity],
  [-6, -0],
]);
const { hasOwn } = Object;
const MAX_POSITION = 2 ** 32 - 2;
const DAMAGED = 'it is damaged';

function check(holds: unknown, fault = DAMAGED): asserts holds {
  if (!holds) throw new Error(fault);
}

/** The value that `itemsOf` was given. The items may come from anybody, and cost no more than their size. */
export function valueFrom(items: unknown, { link, self, labelling }: ReadOptions): unknown {
  if (CONSTANTS.has(items)) return CONSTANTS.get(items);
  check(typeof items === 'object' && items !== null);
  const isFlat = Array.isArray(items);
  const table = items as Record<number | typeof ROOT, unknown>;
  /** By their items, the objects that can be come upon again. */
  const values = new Map<unknown, unknown>();
  let labels: Labelling['labels'];
  let appliedDetails: Set<Details> | undefined;
  let standIns: Map<unknown, Map<object | null, object>> | undefined;
  let isSelfAwaited = self !== undefined;

  // The functions that recurse have few variables, so that the stack has room to read whatever it had room to write.
  function read(part: unknown): unknown {
    if (isFlat) return readAt(part);
    if (typeof part !== 'object' || part === null) return part;
    return Array.isArray(part) && part[0] === REFERENCE ? readAt(part[1]) : readerOf(part)(part as never);
  }

  function readAt(label: unknown): unknown {
    const item = itemAt(label);
    if (item === undefined) return constantAt(label);
    const value =
      typeof item !== 'object' || item === null ? item : (values.get(item) ?? readerOf(item)(item as never, item));
    if (labelling && !isFlat) {
      labels ??= new Map();
      labels.set(value, label as number);
    }
    return value;
  }

  function itemAt(label: unknown): unknown {
    check(Number.isInteger(label));
    return table[label as number];
  }

  /** For a part that is needed before its holder exists. A cycle then comes to the holder again, and so to this. */
  function readFirst(part: unknown): unknown {
    if (typeof part !== 'object' || part === null || isReference(part)) return read(part);
    return values.get(part) ?? readerOf(part)(part as never, part);
  }

  /** Each object is noted before its parts are read, which closes cycles. */
  function noted<Value>(key: Key, value: Value): Value {
    if (key) values.set(key, value);
    return value;
  }

  function readerOf(item: unknown): (item: never, key?: Key) => unknown {
    if (!Array.isArray(item)) return isSelfAwaited ? fillSelf : readObject;
    const kind = item[0];
    if (typeof kind !== 'string') return isFlat && kind === FLAT_SPARSE ? readSparse : readArray;
    if (kind === ARRAY) return readArray;
    if (kind === 'Map') return readMap;
    if (kind === 'Set') return readSet;
    if (kind === 'null') return readTable;
    if (kind === SPARSE) return readSparse;
    return kind === DETAILED ? readDetailed : readBuiltIn;
  }

  function readDetailed(item: [string, unknown, Details], key: Key): unknown {
    check(typeof item[1] === 'object' && item[1] !== null);
    const object = readerOf(item[1])(item[1] as never, key);
    appliedDetails ??= new Set();
    // A view that is in a cycle with its buffer comes here twice.
    if (!appliedDetails.has(item[2])) {
      appliedDetails.add(item[2]);
      addDetails(object as object, item[2]);
    }
    return noted(key, object);
  }

  function readObject(fields: Fields, key: Key): object {
    if (isFlat || fields[CLASS_KEY] !== undefined || hasOwn(fields, '__proto__')) return copyObject(fields, key);
    if (key) values.set(key, fields);
    const names = Object.keys(fields);
    for (let at = 0; at < names.length; at++) {
      const name = names[at] as string;
      if (typeof fields[name] === 'object') fields[name] = read(fields[name]);
    }
    return fields;
  }

  function copyObject(fields: Fields, key: Key): object {
    const object: Record<string, unknown> = noted(key, {});
    const names = Object.keys(fields);
    for (let at = 0; at < names.length; at++) {
      if (names[at] !== CLASS_KEY) object[ownKey(names[at] as string)] = read(fields[names[at] as string]);
    }
    // Only now, so that no setter of the class takes the place of a field.
    return fields[CLASS_KEY] === undefined ? object : noted(key, instanceFrom(object, fields[CLASS_KEY]));
  }

  function instanceFrom(fields: Record<string, unknown>, type: unknown): object {
    const prototype = prototypeAt(type, Object.prototype);
    return sharingOf(prototype)?.instanceFor(fields, link) ?? adopt(fields, prototype);
  }

  function readArray(item: unknown[], key: Key): unknown[] {
    if (key) values.set(key, item);
    if (item[0] === ARRAY) item.shift();
    for (let at = 0; at < item.length; at++) {
      if (isFlat && item[at] === HOLE) delete item[at];
      else if (isFlat || typeof item[at] === 'object') item[at] = read(item[at]);
    }
    return item;
  }

  function readSparse(item: number[], key: Key): unknown[] {
    const array = noted(key, sparseArray(item[1]));
    for (let at = 2; at < item.length; at += 2) array[positionIn(array, item[at])] = read(item[at + 1]);
    return array;
  }

  function readMap(item: unknown[], key: Key): unknown {
    const map = noted(key, new Map());
    for (let at = 1; at < item.length; at += 2) map.set(read(item[at]), read(item[at + 1]));
    return map;
  }

  function readSet(item: unknown[], key: Key): unknown {
    const set = noted(key, new Set());
    for (let at = 1; at < item.length; at++) set.add(read(item[at]));
    return set;
  }

  function readTable(item: unknown[], key: Key): unknown {
    const table = noted(key, Object.create(null));
    for (let at = 1; at < item.length; at += 2) table[ownKey(text(item[at]))] = read(item[at + 1]);
    return table;
  }

  function fillSelf(fields: Fields, key: Key): object {
    const aglet = noted(key, self as object);
    // An aglet's class is in its passport, where no host can change it.
    check(fields[CLASS_KEY] === undefined, 'it names a class for the aglet itself');
    isSelfAwaited = false;
    const { accessorFields } = lineageOf(Object.getPrototypeOf(aglet));
    for (const name of Object.keys(fields)) {
      if (accessorFields.includes(name)) Reflect.set(aglet, name, read(fields[name]));
      else define(aglet, ownKey(name), read(fields[name]));
    }
    return aglet;
  }

  function readBuiltIn(item: unknown[], key: Key): unknown {
    return noted(key, builtInFrom(item, key));
  }

  function builtInFrom([kind, first, second, third]: unknown[], key: Key): unknown {
    switch (kind) {
      case 'Object': {
        const inside = readFirst(first);
        check(inside !== undefined && typeof inside !== 'object');
        return Object(inside);
      }
      case 'BigInt':
        return BigInt(text(first));
      case 'Date':
        return new Date(text(first));
      case 'RegExp':
        return new RegExp(text(first), text(second ?? ''));
      case 'URL':
        return new URL(text(first));
      case 'URLSearchParams':
        if (second === undefined) return new URLSearchParams(text(first));
        return Reflect.get(URL.prototype, 'searchParams', readFirst(second));
      case 'DOMException':
        return new DOMException(text(first), text(second));
      case 'ArrayBuffer':
        return bufferOf(text(first));
    }
    // Format 1 wrote only the record of an error.
    if (kind === 'Error' && first !== undefined) return fromErrorRecord(checkedRecord(readFirst(first)));
    const type = ERRORS.has(kind as string) || VIEWS.has(kind as string) ? Reflect.get(globalThis, text(kind)) : null;
    check(type, `it has a ${String(kind)}, which is unknown here`);
    if (ERRORS.has(kind as string)) return emptied(new type([]));
    const buffer = readFirst(first);
    // Given a number, the view would take that much memory. This throws for all but a buffer.
    Reflect.get(ArrayBuffer.prototype, 'byteLength', buffer);
    // A field of the buffer may have led here already.
    return values.get(key) ?? new type(buffer, second, third);
  }

  function addDetails(object: object, { class: type, fields = {}, attributes = [], lock }: Details): void {
    // Others in the realm have the same proxies and IDs.
    const builtInPrototype = Object.getPrototypeOf(object);
    check(typeof object === 'object' && !sharingOf(builtInPrototype));
    for (const key of Object.keys(fields)) {
      check(key !== 'length' || !Array.isArray(object));
      define(object, ownKey(key), read(fields[key]));
    }
    if (type !== undefined) {
      check(object !== self, 'it names a class for the aglet itself');
      // A second class would let a short text ask for any number of stand-ins.
      check(lineageOf(builtInPrototype).prototypes.length === 0);
      adopt(object, prototypeAt(type, builtInPrototype));
    }
    for (const [key, bits] of attributes) {
      check(Object.hasOwn(object, text(key)));
      const has = (bit: number): boolean => (bits & bit) !== 0;
      Object.defineProperty(object, key, {
        enumerable: has(ENUMERABLE),
        writable: has(WRITABLE),
        configurable: has(CONFIGURABLE),
      });
    }
    if (lock === 'frozen') Object.freeze(object);
    else if (lock) Object.preventExtensions(object);
  }

  /** A class of that name here that extends another built-in is not the same class. */
  function prototypeAt(part: unknown, builtInPrototype: object | null): object {
    const item = isFlat ? itemAt(part) : isReference(part) ? itemAt(part[1]) : part;
    const isOutline = Array.isArray(item) && item[0] === CLASS;
    const prototype: object | undefined = registeredClass(text(isOutline ? item[1] : item))?.prototype;
    if (prototype && (lineageOf(prototype).builtInPrototype ?? Object.prototype) === builtInPrototype) return prototype;

    standIns ??= new Map();
    const known = standIns.get(item) ?? new Map<object | null, object>();
    standIns.set(item, known);
    if (!known.has(builtInPrototype)) {
      const outline = isOutline
        ? item.slice(1).map((part, at) => (at === 1 && !part ? null : text(part)))
        : [item, null];
      known.set(builtInPrototype, standInFor(outline as ClassOutline, builtInPrototype));
    }
    return known.get(builtInPrototype) as object;
  }

  check(isFlat || hasOwn(table, ROOT));
  const root = read(isFlat ? 0 : table[ROOT]);
  if (labelling) labelling.labels = labels;
  return root;
}

function isReference(part: unknown): part is unknown[] {
  return Array.isArray(part) && part[0] === REFERENCE;
}

function constantAt(index: unknown): unknown {
  check(CONSTANTS.has(index));
  return CONSTANTS.get(index);
}

function positionIn(array: unknown[], position = -1): number {
  check(Number.isInteger(position) && position >= 0 && position < array.length);
  return position;
}

function text(part: unknown): string {
  check(typeof part === 'string');
  return part;
}

function ownKey(written: string): string {
  const key = written[0] === CLASS_KEY ? written.slice(1) : written;
  if (key === '__proto__') throw new Error('it has "__proto__" as a key');
  return key;
}

function define(object: object, key: string, value: unknown): void {
  const isFixed = Object.getOwnPropertyDescriptor(object, key)?.configurable === false;
  Object.defineProperty(
    object,
    key,
    isFixed ? { value } : { value, enumerable: true, writable: true, configurable: true },
  );
}

function adopt(object: object, prototype: object): object {
  Object.setPrototypeOf(object, prototype);
  if (lineageOf(prototype).privateMember) withoutPrivateMembers.add(object);
  return object;
}

/** Any number of errors may share one record, so making an error from it must be quick. */
function checkedRecord(record: unknown, depth = 0): ErrorRecord {
  const { name, message, frames = '', cause }: Partial<Record<string, unknown>> = Object(record);
  check(depth <= MAX_CAUSES);
  const checkedCause = cause === undefined ? undefined : checkedRecord(cause, depth + 1);
  return { name: text(name), message: text(message), frames: text(frames), cause: checkedCause };
}

/** Its message and its stack follow as fields. */
function emptied(error: Error): Error {
  for (const key of Reflect.ownKeys(error)) Reflect.deleteProperty(error, key);
  return error;
}

function sparseArray(length: unknown): unknown[] {
  check(typeof length === 'number');
  // V8 would set memory aside for the whole length, unless the array has once been longer than it can.
  const array: unknown[] = [];
  array[MAX_POSITION] = undefined;
  delete array[MAX_POSITION];
  array.length = length;
  return array;
}
