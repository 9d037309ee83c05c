import { registeredClass, sharingOf } from '../class-registry.ts';
import { type ErrorRecord, fromErrorRecord, MAX_CAUSES } from '../error-record.ts';
import type { HostLink } from '../host-link.ts';
import {
  CLASS,
  CLASS_KEY,
  CONFIGURABLE,
  DETAILED,
  type Details,
  ENUMERABLE,
  ERRORS,
  type Fields,
  HOLE,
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
}

/** By their negative indexes. */
const CONSTANTS = new Map<unknown, unknown>([
  [-1, undefined],
  [-3, Number.NaN],
  [-4, Infinity],
  [-5, -Infinity],
  [-6, -0],
]);
const MAX_POSITION = 2 ** 32 - 2;
const DAMAGED = 'it is damaged';

function check(holds: unknown, fault = DAMAGED): asserts holds {
  if (!holds) throw new Error(fault);
}

/** The value that `itemsOf` was given. The items may come from anybody, and cost no more than their size. */
export function valueFrom(items: unknown, { link, self }: ReadOptions): unknown {
  if (CONSTANTS.has(items)) return CONSTANTS.get(items);
  check(Array.isArray(items));
  const list: unknown[] = items;
  const values: unknown[] = new Array(list.length);
  const standIns = new Map<unknown, Map<object | null, object>>();
  let isSelfAwaited = self !== undefined;

  // Each object is put in `values` before its parts are read, which closes cycles. The functions that recurse have few
  // variables, so that the stack has room to read whatever it had room to write.
  function read(index: unknown): unknown {
    if (typeof index !== 'number') throw new Error(DAMAGED);
    const item = list[index];
    if (item === undefined) return constantAt(index);
    if (typeof item !== 'object' || item === null) return item;
    values[index] ??= readerOf(item)(item as never, index);
    return values[index];
  }

  function readerOf(item: unknown): (item: never, index: number) => unknown {
    if (!Array.isArray(item)) return isSelfAwaited ? fillSelf : readObject;
    const kind = item[0];
    if (typeof kind !== 'string') return kind === SPARSE ? readSparse : readArray;
    if (kind === 'Map') return readMap;
    if (kind === 'Set') return readSet;
    if (kind === 'null') return readTable;
    return kind === DETAILED ? readDetailed : readBuiltIn;
  }

  function readDetailed(item: [string, unknown, Details], index: number): unknown {
    values[index] = readerOf(item[1])(item[1] as never, index);
    addDetails(values[index] as object, item[2]);
    return values[index];
  }

  function readObject(fields: Fields, index: number): object {
    const object: Record<string, unknown> = {};
    const keys = Object.keys(fields);
    values[index] = object;
    for (let at = 0; at < keys.length; at++) {
      if (keys[at] !== CLASS_KEY) object[ownKey(keys[at] as string)] = read(fields[keys[at] as string]);
    }
    // Only now, so that no setter of the class takes the place of a field.
    return fields[CLASS_KEY] === undefined ? object : instanceFrom(object, fields[CLASS_KEY]);
  }

  function instanceFrom(fields: Record<string, unknown>, type: number): object {
    const prototype = prototypeAt(type, Object.prototype);
    return sharingOf(prototype)?.instanceFor(fields, link) ?? adopt(fields, prototype);
  }

  function readArray(item: unknown[], index: number): unknown[] {
    const array: unknown[] = new Array(item.length);
    values[index] = array;
    for (let at = 0; at < item.length; at++) if (item[at] !== HOLE) array[at] = read(item[at]);
    return array;
  }

  function readSparse(item: number[], index: number): unknown[] {
    const array = sparseArray(item[1]);
    values[index] = array;
    for (let at = 2; at < item.length; at += 2) array[positionIn(array, item[at])] = read(item[at + 1]);
    return array;
  }

  function readMap(item: unknown[], index: number): unknown {
    const map = new Map();
    values[index] = map;
    for (let at = 1; at < item.length; at += 2) map.set(read(item[at]), read(item[at + 1]));
    return map;
  }

  function readSet(item: unknown[], index: number): unknown {
    const set = new Set();
    values[index] = set;
    for (let at = 1; at < item.length; at++) set.add(read(item[at]));
    return set;
  }

  function readTable(item: unknown[], index: number): unknown {
    const table = Object.create(null);
    values[index] = table;
    for (let at = 1; at < item.length; at += 2) table[ownKey(text(item[at]))] = read(item[at + 1]);
    return table;
  }

  function fillSelf(fields: Fields, index: number): object {
    const aglet = self as object;
    // An aglet's class is in its passport, where no host can change it.
    check(fields[CLASS_KEY] === undefined, 'it names a class for the aglet itself');
    isSelfAwaited = false;
    values[index] = aglet;
    const { accessorFields } = lineageOf(Object.getPrototypeOf(aglet));
    for (const key of Object.keys(fields)) {
      if (accessorFields.includes(key)) Reflect.set(aglet, key, read(fields[key]));
      else define(aglet, ownKey(key), read(fields[key]));
    }
    return aglet;
  }

  function readBuiltIn([kind, first, second, third]: unknown[], index: number): unknown {
    switch (kind) {
      case 'Object': {
        const inside = read(first);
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
        return Reflect.get(URL.prototype, 'searchParams', read(second));
      case 'DOMException':
        return new DOMException(text(first), text(second));
      case 'ArrayBuffer':
        return bufferOf(text(first));
    }
    // Format 1 wrote only the record of an error.
    if (kind === 'Error' && first !== undefined) return fromErrorRecord(checkedRecord(read(first)));
    const type = ERRORS.has(kind as string) || VIEWS.has(kind as string) ? Reflect.get(globalThis, text(kind)) : null;
    check(type, `it has a ${String(kind)}, which is unknown here`);
    if (ERRORS.has(kind as string)) return emptied(new type([]));
    const buffer = read(first);
    // Given a number, the view would take that much memory. This throws for all but a buffer.
    Reflect.get(ArrayBuffer.prototype, 'byteLength', buffer);
    // A field of the buffer may have led here already.
    return values[index] ?? new type(buffer, second, third);
  }

  function addDetails(object: object, { class: type, fields = {}, attributes = [], lock }: Details): void {
    // Others in the realm have the same proxies and IDs.
    const builtInPrototype = Object.getPrototypeOf(object);
    check(typeof object === 'object' && !sharingOf(builtInPrototype));
    // A view that is in a cycle with its buffer comes here twice.
    if (!Object.isExtensible(object)) return;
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
  function prototypeAt(index: number, builtInPrototype: object | null): object {
    const item = list[index];
    const isOutline = Array.isArray(item) && item[0] === CLASS;
    const prototype: object | undefined = registeredClass(text(isOutline ? item[1] : item))?.prototype;
    if (prototype && (lineageOf(prototype).builtInPrototype ?? Object.prototype) === builtInPrototype) return prototype;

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

  return read(0);
}

function constantAt(index: number): unknown {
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

function bufferOf(base64: string): ArrayBuffer {
  const characters = atob(base64);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes.buffer;
}
