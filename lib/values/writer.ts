import { BUILT_IN_PREFIX, registeredNameOf, sharingOf } from '../class-registry.ts';
import { dateItem, itemOf } from './built-in-items.ts';
import {
  ARRAY,
  CLASS,
  CLASS_KEY,
  CONFIGURABLE,
  DETAILED,
  type Details,
  ENUMERABLE,
  ERRORS,
  escapeKey,
  type Fields,
  INFINITY,
  type Labelling,
  NAN,
  NEGATIVE_INFINITY,
  NEGATIVE_ZERO,
  REFERENCE,
  ROOT,
  SPARSE,
  UNDEFINED,
  VIEWS,
  WRITABLE,
} from './format.ts';
import { classOf, type Lineage, lineageOf } from './lineage.ts';
import { missingClassOf, outlineOf } from './missing-classes.ts';
import { LEFT_BEHIND, REFUSALS, Refusal, refusalOfClass, refusalOfKind, stepped, stepTo } from './refusals.ts';
import { SharedItems } from './shared-items.ts';

export interface WriteOptions {
  /** An object to write as plain fields whatever its class: the aglet itself. */
  self?: object;
  /** Refuse nothing. A note takes the place of what cannot travel, and an instance of any class keeps its fields. */
  isLenient?: boolean;
  labelling?: Labelling;
}

const { getOwnPropertyDescriptor, getPrototypeOf, isExtensible } = Object;
const { ownKeys } = Reflect;
const OBJECT_PROTOTYPE = Object.prototype;
const ARRAY_PROTOTYPE = Array.prototype;
const DATE_PROTOTYPE = Date.prototype;

/** A shorter string is written wherever it occurs. */
const MIN_SHARED_LENGTH = 40;

/** To find a typed array's other properties, an engine lists each of its indexes as a string. */
const MAX_LISTED_LENGTH = 4096;

let keysOfView: ((view: object) => string[] | undefined) | undefined;

/** Whoever runs this code may know a quicker way to those properties' names. It gives nothing where it does not. */
export function findKeysOfViewsBy(find: typeof keysOfView): void {
  keysOfView = find;
}

let isProxy: ((value: object) => boolean) | undefined;

/** JavaScript cannot tell a `Proxy` from its target, so whoever runs this code says how. */
export function recogniseProxiesBy(test: (value: object) => boolean): void {
  isProxy = test;
}

let simplify: ((object: object, isSelf: boolean) => object) | undefined;

/** From now on, write what this gives in place of each object. */
export function simplifyObjectsBy(change: typeof simplify): void {
  simplify = change;
}

/** Instances that were read although their class has private members. They have none to lose. */
export const withoutPrivateMembers = new WeakSet<object>();

/** A value's text, ready for `JSON.stringify`. Equal values give the same. Throws a `Refusal`, and runs none of the value's code. */
export function itemsOf(root: unknown, { self, isLenient, labelling }: WriteOptions): unknown {
  const items: unknown[] = [];
  const indexes = new Map<unknown, number>();
  const urls: object[] = [];
  let shared: SharedItems | undefined;

  function write(value: unknown): unknown {
    if (typeof value === 'number') {
      // In the sandbox, a call would cost as much as all the rest.
      if (value - value === 0) return value === 0 && 1 / value < 0 ? [REFERENCE, NEGATIVE_ZERO] : value;
      return [REFERENCE, value > 0 ? INFINITY : value < 0 ? NEGATIVE_INFINITY : NAN];
    }
    if (typeof value === 'string' ? value.length < MIN_SHARED_LENGTH : typeof value === 'boolean' || value === null) {
      return value;
    }
    if (value === undefined) return [REFERENCE, UNDEFINED];
    if (indexes.has(value)) return referenceTo(value);
    const index = items.length;
    indexes.set(value, index);
    items[index] = undefined;
    let item: unknown;
    try {
      if (typeof value === 'object') {
        const object = simplify ? simplify(value as object, value === self) : (value as object);
        if (isProxy?.(object)) throw REFUSALS.proxy();
        const prototype = getPrototypeOf(object);
        // Most objects have nothing unusual, and are written without the search for it.
        if (isExtensible(object)) {
          if (prototype === OBJECT_PROTOTYPE) item = plainFields(object, {});
          else if (prototype === ARRAY_PROTOTYPE) item = plainElements(object as unknown[]);
          else if (prototype === DATE_PROTOTYPE) item = ownKeys(object).length === 0 ? dateItem(object) : undefined;
          else if (isPlainInstance(object, prototype)) item = plainFields(object, classField(object, prototype));
        }
        item ??= anyItem(object, prototype);
      }
      // Only an object can give way to a reference later. In JSON, the box leaves no trace.
      else if (typeof value === 'string') item = Object(value);
      else if (typeof value === 'bigint') item = ['BigInt', String(value)];
      else throw typeof value === 'symbol' ? REFUSALS.symbol() : REFUSALS.function();
    } catch (error) {
      if (!isLenient || !(error instanceof Refusal)) throw error;
      item = Object(`${LEFT_BEHIND}${error.fault})`);
    }
    items[index] = item;
    return item;
  }

  function referenceTo(value: unknown): unknown {
    shared ??= new SharedItems(labelling?.labels);
    return shared.referenceTo(value);
  }

  /** Gives up at the first thing that is unusual. `anyItem` then refers to what is written so far. */
  function plainFields(object: object, fields: Fields): Fields | undefined {
    const keys = ownKeys(object);
    let key: string | symbol = '';
    try {
      for (let at = 0; at < keys.length; at++) {
        key = keys[at] as string | symbol;
        const property = getOwnPropertyDescriptor(object, key) as PropertyDescriptor;
        if (!(property.writable && property.enumerable && property.configurable)) return undefined;
        // The comparison finds `CLASS_KEY` at its front without making a string.
        if (typeof key !== 'string' || key === '__proto__' || key < '\x01') return undefined;
        fields[key] = write(property.value);
      }
    } catch (error) {
      throw stepped(error, stepTo(key as string));
    }
    return fields;
  }

  function isPlainInstance(object: object, prototype: object): boolean {
    const { builtIn, prototypes } = lineageOf(prototype);
    return builtIn === 'Object' && prototypes.length > 0 && object !== self && !sharingOf(prototype);
  }

  function classField(object: object, prototype: object): Fields {
    return { [CLASS_KEY]: classItem(object, prototype, lineageOf(prototype)) };
  }

  function plainElements(array: unknown[]): unknown[] | undefined {
    const { length } = array;
    if (!Array.isArray(array) || ownKeys(array).length !== length + 1) return undefined;
    if (!getOwnPropertyDescriptor(array, 'length')?.writable) return undefined;
    const elements: unknown[] = [];
    for (let position = 0; position < length; position++) {
      const property = getOwnPropertyDescriptor(array, position);
      if (!(property?.writable && property.enumerable && property.configurable)) return undefined;
      try {
        elements[position] = write(property.value);
      } catch (error) {
        throw stepped(error, `[${position}]`);
      }
    }
    return arrayItem(elements);
  }

  function anyItem(object: object, prototype: object | null): unknown {
    const lineage = lineageOf(prototype);
    const { builtIn, builtInPrototype } = lineage;
    // Node's own bytes, which may lie in a pool among others' secrets.
    if (builtIn === 'Buffer') return anyItem(new Uint8Array(object as Uint8Array), Uint8Array.prototype);
    const sharing = prototype && sharingOf(prototype);
    if (sharing) return plainFields(sharing.fieldsOf(object), { [CLASS_KEY]: write(registeredNameOf(prototype)) });

    const details: Details = {};
    const type = object === self ? undefined : classItem(object, prototype as object, lineage);
    if (!isExtensible(object)) details.lock = isFrozen(object, builtIn) ? 'frozen' : 'inextensible';

    let item: unknown;
    if (builtIn === 'Object') {
      const keys = ownKeys(object);
      const fields: Fields = type === undefined ? {} : { [CLASS_KEY]: type };
      // An object's item is taken as it is, so it can have no key that needs escaping.
      if (keys.some((key) => typeof key === 'string' && key[0] === CLASS_KEY)) details.fields = {};
      fieldsOf(object, keys, details, details.fields ?? fields);
      if (object === self) addAccessorFields(object, lineage, fields);
      item = builtInPrototype === null && type === undefined ? withoutPrototype(fields) : fields;
    } else {
      details.class = type;
      if (builtIn === 'URL') urls.push(object);
      const keys = builtIn === 'Array' ? ownKeys(object) : addedKeysOf(object, lineage);
      item =
        builtIn === 'Array'
          ? elementsOf(object as unknown[], keys, details)
          : itemOf(object, builtIn, builtInPrototype as object, write);
      if (keys.length > 0) details.fields = fieldsOf(object, keys, details, {}, ERRORS.has(builtIn));
    }
    const hasDetails = details.class !== undefined || details.fields || details.attributes || details.lock;
    return hasDetails || ERRORS.has(builtIn) ? [DETAILED, item, details] : item;
  }

  /** Undefined for a bare built-in. */
  function classItem(object: object, prototype: object, lineage: Lineage): unknown {
    const isBare = lineage.prototypes.length === 0;
    const missing = isBare ? undefined : missingClassOf(prototype);
    let name = isBare ? undefined : (missing?.[0] ?? registeredNameOf(prototype));
    const losesMembers = lineage.privateMember !== undefined && !withoutPrivateMembers.has(object);
    if (name === undefined || losesMembers || !lineage.canBeWritten) {
      const refusal = isBare && lineage.canBeWritten ? undefined : refusalOfKind(object, lineage);
      if (refusal) throw refusal;
      if (isBare) return undefined;
      if (!isLenient) throw refusalOfClass(lineage);
      name = `${classOf(prototype)?.name ?? 'Object'}, which its sender ${losesMembers ? 'gave #private members' : 'did not export'}`;
    }
    // Every receiver has the framework's classes, and an aglet's state is read by its own code.
    if (!missing && (self || name.startsWith(BUILT_IN_PREFIX))) return write(name);
    const outline = missing ?? outlineOf(prototype, name);
    if (indexes.has(outline)) return referenceTo(outline);
    indexes.set(outline, items.push([CLASS, ...outline]) - 1);
    return items.at(-1);
  }

  function fieldsOf(object: object, keys: (string | symbol)[], details: Details, fields: Fields, isError = false) {
    for (const key of keys) {
      if (typeof key !== 'string' || key === '__proto__') {
        if (isLenient) continue;
        throw REFUSALS.key();
      }
      try {
        fields[escapeKey(key)] = write(ownValue(object, key, details, isError));
      } catch (error) {
        throw stepped(error, stepTo(key));
      }
    }
    return fields;
  }

  /** Notes the property's attributes, if they are unusual. */
  function ownValue(object: object, key: string, details: Details, isError = false): unknown {
    let property = getOwnPropertyDescriptor(object, key) as PropertyDescriptor;
    if (!('value' in property)) {
      // Newer versions of V8 give each error a getter for this.
      if (isError && key === 'stack')
        property = { ...property, value: (object as Error).stack, writable: details.lock !== 'frozen' };
      else if (isLenient) return `${LEFT_BEHIND}${REFUSALS.accessor().fault})`;
      else throw REFUSALS.accessor();
    }
    const { enumerable, writable, configurable } = property;
    if (object === self && !writable && !configurable) throw REFUSALS.fixed();
    const bits = (enumerable ? ENUMERABLE : 0) | (writable ? WRITABLE : 0) | (configurable ? CONFIGURABLE : 0);
    if (bits !== (details.lock === 'frozen' ? ENUMERABLE : ENUMERABLE | WRITABLE | CONFIGURABLE)) {
      details.attributes ??= [];
      details.attributes.push([key, bits]);
    }
    return property.value;
  }

  /** Takes the array's positions and its length out of `keys`. */
  function elementsOf(array: unknown[], keys: (string | symbol)[], details: Details): unknown[] {
    if (!Array.isArray(array)) throw REFUSALS.imitation('Array');
    const positions = keys.splice(0, keys.lastIndexOf('length') + 1).slice(0, -1) as string[];
    const isSparse = positions.length < array.length;
    const item: unknown[] = isSparse ? [SPARSE, array.length] : [];
    for (const position of positions) {
      if (isSparse) item.push(Number(position));
      try {
        item.push(write(ownValue(array, position, details)));
      } catch (error) {
        throw stepped(error, stepTo(position));
      }
    }
    if (details.lock !== 'frozen' && !getOwnPropertyDescriptor(array, 'length')?.writable) {
      ownValue(array, 'length', details);
    }
    return isSparse ? item : arrayItem(item);
  }

  /** The aglet's constructor runs on every host, so these can be set again there. */
  function addAccessorFields(aglet: object, { accessorFields }: Lineage, fields: Fields): void {
    for (const key of accessorFields) {
      try {
        fields[key] = write(Reflect.get(aglet, key));
      } catch (error) {
        throw stepped(error, stepTo(key));
      }
    }
  }

  /** A URL's `searchParams` that is held apart as well goes on changing that URL. */
  function linkSearchParams(url: object): void {
    const { builtInPrototype } = lineageOf(getPrototypeOf(url));
    const item = items[indexes.get(Reflect.get(builtInPrototype as object, 'searchParams', url)) ?? -1];
    if (Array.isArray(item)) (item[0] === DETAILED ? item[1] : item).push(referenceTo(url));
  }

  const whole = { [ROOT]: write(root) };
  for (const url of urls) linkSearchParams(url);
  shared?.setApart(whole, (value) => items[indexes.get(value) as number] as object);
  if (labelling) labelling.labels = shared?.labels;
  return whole;
}

function arrayItem(elements: unknown[]): unknown[] {
  if (typeof elements[0] === 'string' || elements[0] instanceof String) elements.unshift(ARRAY);
  return elements;
}

function withoutPrototype(fields: Fields): unknown[] {
  return ['null', ...Object.entries(fields).flat()];
}

function isFrozen(object: object, builtIn: string): boolean {
  // V8 overlooks an array's length, and a typed array's elements cannot be frozen.
  if (builtIn === 'Array' && getOwnPropertyDescriptor(object, 'length')?.writable) return false;
  return !VIEWS.has(builtIn) && Object.isFrozen(object);
}

/** The keys of a built-in object, without those that it was born with. */
export function addedKeysOf(object: object, { builtIn, builtInPrototype, prototypes }: Lineage): (string | symbol)[] {
  if (builtIn === 'String')
    return ownKeys(object)
      .slice((object as string[]).length)
      .filter((key) => key !== 'length');
  if (builtIn === 'RegExp') {
    const { value, writable } = getOwnPropertyDescriptor(object, 'lastIndex') ?? {};
    return ownKeys(object).filter((key) => key !== 'lastIndex' || !(Object.is(value, 0) && writable));
  }
  if (builtIn === 'DataView' || !ArrayBuffer.isView(object)) return ownKeys(object);
  const length: number = Reflect.get(builtInPrototype as object, 'length', object);
  const names = length > MAX_LISTED_LENGTH && prototypes.length === 0 ? keysOfView?.(object) : undefined;
  return names ? [...names, ...Object.getOwnPropertySymbols(object)] : ownKeys(object).slice(length);
}
