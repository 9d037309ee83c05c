import { sharingOf } from '../../../../lib/class-registry.ts';
import { lineageOf } from '../../../../lib/values/lineage.ts';
import { addedKeysOf } from '../../../../lib/values/writer.ts';
import { LiveInstance } from '../../../../lib/wasm/live-instance.ts';

/** What one object held when it was copied. */
interface Part {
  isUnchanged(): boolean;
  restore(): void;
  /** Takes what it holds now, unless other objects may have come or gone with that. */
  update?(): boolean;
}

type Fields = Record<PropertyKey, unknown>;

const { ownKeys } = Reflect;

/**
 * A shallow copy of each object that can be reached from the roots. Comparing with it is about five times quicker than
 * serializing, and restoring it leaves every object where it is, so that references from outside stay good.
 */
export class StateCopy {
  readonly #parts: Part[] = [];
  #firstChanged = 0;
  /** The WebAssembly instances among those objects. */
  readonly instances: LiveInstance[] = [];

  constructor(roots: object[]) {
    const found = new Set<object>(roots);
    const follow = (values: unknown[]): unknown[] => {
      for (let index = 0; index < values.length; index++) {
        const value = values[index];
        if (typeof value === 'object' && value !== null) found.add(value);
      }
      return values;
    };
    for (const object of found) {
      if (Array.isArray(object) && ownKeys(object).length === object.length + 1 && !object.includes(undefined)) {
        this.#parts.push(new ListPart(object, follow));
        continue;
      }
      const prototype = Object.getPrototypeOf(object);
      const contents = prototype === Object.prototype ? undefined : contentsOf(object, prototype, follow);
      if (contents) this.#parts.push(contents);
      if (contents && object instanceof LiveInstance) this.instances.push(object);
      const keysOf = contents && ArrayBuffer.isView(object) ? keysBesideElements : ownKeys;
      this.#parts.push(new FieldsPart(object as Fields, keysOf, follow));
    }
  }

  isUnchanged(): boolean {
    const parts = this.#parts;
    let index = 0;
    while (index < parts.length && (parts[index] as Part).isUnchanged()) index++;
    this.#firstChanged = index;
    return index === parts.length;
  }

  /** Right after `isUnchanged`: take the changes. False if it needs a new copy, since more than primitives have changed. */
  update(): boolean {
    const parts = this.#parts;
    for (let index = this.#firstChanged; index < parts.length; index++) {
      const part = parts[index] as Part;
      if (!part.isUnchanged() && !part.update?.()) return false;
    }
    return true;
  }

  restore(): void {
    for (const part of this.#parts) if (!part.isUnchanged()) part.restore();
  }
}

type Follow = (values: unknown[]) => unknown[];

const keysBesideElements = (view: object): PropertyKey[] => addedKeysOf(view, lineageOf(Object.getPrototypeOf(view)));

class FieldsPart implements Part {
  readonly keysOf: (object: object) => PropertyKey[];
  readonly object: Fields;
  readonly keys: PropertyKey[];
  readonly values: unknown[] = [];

  constructor(object: Fields, keysOf: FieldsPart['keysOf'], follow: Follow) {
    const keys = keysOf(object);
    this.keysOf = keysOf;
    this.object = object;
    this.keys = keys;
    for (let index = 0; index < keys.length; index++) this.values[index] = object[keys[index] as PropertyKey];
    follow(this.values);
  }

  isUnchanged(): boolean {
    const { object, keys, values } = this;
    const keysNow = this.keysOf(object);
    const count = keysNow.length;
    if (count !== keys.length) return false;
    for (let index = 0; index < count; index++) {
      const key = keysNow[index] as PropertyKey;
      if (key !== keys[index] || (object[key] !== values[index] && !Object.is(object[key], values[index])))
        return false;
    }
    return true;
  }

  update(): boolean {
    const { object, keys, values } = this;
    const now = keys.map((key) => object[key]);
    return isSameList(this.keysOf(object), keys) && takePrimitives(now, values);
  }

  restore(): void {
    const { object, keys, values } = this;
    // A proxy is the whole realm's, and keeps the address that it has learnt.
    if (sharingOf(Object.getPrototypeOf(object))) return;
    const keysNow = this.keysOf(object);
    // Keys keep their order only if all after the first difference are added anew.
    const firstMoved = keysNow.findIndex((key, index) => key !== keys[index]);
    if (firstMoved >= 0) for (const key of keysNow.slice(firstMoved)) Reflect.deleteProperty(object, key);
    for (const [index, key] of keys.entries()) Reflect.set(object, key, values[index]);
  }
}

/** An array without holes or fields. */
class ListPart implements Part {
  readonly list: unknown[];
  readonly items: unknown[];

  constructor(list: unknown[], follow: Follow) {
    this.list = list;
    this.items = follow(Array.from(list));
  }

  isUnchanged(): boolean {
    return isSameList(this.list, this.items) && ownKeys(this.list).length === this.items.length + 1;
  }

  restore(): void {
    Reflect.set(this.list, 'length', 0);
    for (const key of ownKeys(this.list)) Reflect.deleteProperty(this.list, key);
    for (const [index, item] of this.items.entries()) Reflect.set(this.list, index, item);
  }
}

/** What an object holds besides its own keys: a built-in's contents, a module's memory, or an aglet's `accessor` fields. */
function contentsOf(object: object, prototype: object | null, follow: Follow): Part | undefined {
  const { builtIn, accessorFields } = lineageOf(prototype);
  if (object instanceof LiveInstance) return imageOf(object);
  if (builtIn === 'Object' && accessorFields.length === 0) return undefined;
  const listed = <Item>(read: () => Item[], write: (items: Item[]) => void): Part => {
    const items = follow(read()) as Item[];
    return { isUnchanged: () => isSameList(read(), items), restore: () => write(items) };
  };
  const single = <Value>(read: () => Value, write: (value: Value) => void): Part =>
    listed(
      () => [read()],
      ([value]) => write(value as Value),
    );

  if (builtIn === 'Object') {
    return listed(
      () => accessorFields.map((name) => Reflect.get(object, name)),
      (items) => {
        for (const [index, name] of accessorFields.entries()) Reflect.set(object, name, items[index]);
      },
    );
  }
  // Through the built-in methods, since a subclass may give them another meaning.
  if (object instanceof Map) {
    const { keys, values, clear, set } = Map.prototype;
    return listed(
      () => [...keys.call(object), ...values.call(object)],
      (items) => {
        clear.call(object);
        const size = items.length / 2;
        for (let index = 0; index < size; index++) set.call(object, items[index], items[size + index]);
      },
    );
  }
  if (object instanceof Set) {
    const { values, clear, add } = Set.prototype;
    return listed(
      () => [...values.call(object)],
      (items) => {
        clear.call(object);
        for (const item of items) add.call(object, item);
      },
    );
  }
  if (object instanceof Date) {
    const { getTime, setTime } = Date.prototype;
    return single(getTime.bind(object), setTime.bind(object));
  }
  if (ArrayBuffer.isView(object)) {
    return single(
      () => object.buffer,
      () => {},
    );
  }
  if (object instanceof ArrayBuffer) return bytesOf(object);
  if (builtIn === 'URL' && object instanceof URL) {
    return single(
      () => object.href,
      (href) => Reflect.set(object, 'href', href),
    );
  }
  if (builtIn === 'URLSearchParams' && object instanceof URLSearchParams) {
    return single(
      () => String(object),
      (text) => {
        for (const name of [...object.keys()]) object.delete(name);
        for (const [name, value] of new URLSearchParams(text)) object.append(name, value);
      },
    );
  }
  return undefined;
}

function imageOf(instance: LiveInstance): Part {
  const { image } = instance;
  return { isUnchanged: () => instance.image === image, restore: () => instance.goBackTo(image) };
}

function bytesOf(buffer: ArrayBuffer): Part {
  const copy = buffer.slice(0);
  const words = copy.byteLength >> 2;
  const isSameAs = (view: (of: ArrayBuffer) => ArrayLike<number>): boolean => isSameList(view(buffer), view(copy));
  return {
    isUnchanged: () =>
      buffer.byteLength === copy.byteLength &&
      isSameAs((of) => new Int32Array(of, 0, words)) &&
      isSameAs((of) => new Uint8Array(of, words * 4)),
    restore: () => new Uint8Array(buffer).set(new Uint8Array(copy).subarray(0, buffer.byteLength)),
  };
}

/** False at the first change that concerns an object. */
function takePrimitives(now: unknown[], copied: unknown[]): boolean {
  for (let index = 0; index < now.length; index++) {
    if (now[index] !== copied[index] && (isObject(now[index]) || isObject(copied[index]))) return false;
    copied[index] = now[index];
  }
  return true;
}

const isObject = (value: unknown): boolean => typeof value === 'object' && value !== null;

function isSameList(one: ArrayLike<unknown>, other: ArrayLike<unknown>): boolean {
  const { length } = one;
  if (length !== other.length) return false;
  for (let index = 0; index < length; index++) {
    if (one[index] !== other[index] && !Object.is(one[index], other[index])) return false;
  }
  return true;
}
