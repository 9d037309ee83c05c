import { DevalueError, defaultStringifyOperations, stringify, unflatten } from 'devalue';
import { registeredClass, registeredNameOf } from './class-registry.ts';
import { type ErrorRecord, fromErrorRecord, messageOf, toErrorRecord } from './error-record.ts';
import { NotSerializableException } from './exceptions.ts';
import { bindLink, type HostLink, type Serialized } from './host-link.ts';

// An instance is written as a plain object whose first key names its class. Unlike devalue's reducers,
// this keeps cycles through instances, and the paths in error messages.
const CLASS_KEY = '\0';
/** JSON has no other way to write it. */
const WRITTEN_CLASS_KEY = '\\u0000';
// A key of the value's own that begins like it gets one more in front.
const escapeKey = (key: string): string => (key[0] === CLASS_KEY ? CLASS_KEY + key : key);
const unescapeKey = <Key>(key: Key): Key | string =>
  typeof key === 'string' && key[0] === CLASS_KEY ? key.slice(1) : key;

const MAX_REASON_LENGTH = 200;
const TOO_DEEP = 'it is nested too deeply';
/** As V8 and QuickJS put it. devalue follows a value by recursion. */
const isStackOverflow = (error: unknown): boolean => /^Maximum call stack|^stack overflow$/.test(messageOf(error));

/** The framework's classes whose instances are tied to one host. By name, since they import this file. */
const HOST_BOUND = /^(AgletContext|AgletStorage|ObjectPort|LinkedSite|MessageManager|FutureReply|ReplySet|Parcel)$/;

const reducers = { Error: (value: unknown) => value instanceof Error && toErrorRecord(value) };
const revivers = { Error: (record: ErrorRecord) => fromErrorRecord(record) };

export interface SerializeOptions {
  /** What to call the value in an error message, given the path within it. */
  describe?: (path: string) => string;
  /** Advice for a fault at that path, in place of the usual. */
  advise?: (path: string) => string | undefined;
  /** An object to write as plain fields whatever its class: the aglet itself. */
  self?: object;
}

export interface DeserializeOptions {
  /** What the proxies in the value will talk through. */
  link?: HostLink;
  /** An existing object to fill in place of the first one in the text. */
  self?: object;
}

/** Write a value as text. Throws `NotSerializableException` with the path to whatever cannot travel. */
export function serialize(
  value: unknown,
  { self, describe = (path) => `value${path}`, advise }: SerializeOptions = {},
): Serialized {
  if (isPlainPrimitive(value)) return JSON.stringify([value]);

  const classOf = (object: object): string | undefined => registeredNameOf(Object.getPrototypeOf(object));
  try {
    return stringify(value, reducers, {
      operations: {
        tagOf: (object) => (extendsCollection(object) ? 'Object' : defaultStringifyOperations.tagOf(object)),
        shapeOf(object) {
          if (extendsCollection(object)) return { kind: 'not-plain' };
          if (object === self) return { kind: 'plain', keys: Object.keys(object).map(escapeKey) };
          if (classOf(object)) return { kind: 'plain', keys: [CLASS_KEY, ...Object.keys(object).map(escapeKey)] };
          const shape = defaultStringifyOperations.shapeOf(object);
          return 'keys' in shape ? { ...shape, keys: shape.keys.map(escapeKey) } : shape;
        },
        get: (object, key) => (key === CLASS_KEY ? classOf(object) : object[unescapeKey(key)]),
      },
    });
  } catch (error) {
    if (isStackOverflow(error)) {
      throw new NotSerializableException(`${describe('')} cannot travel: ${TOO_DEEP}. Keep a long chain in an array.`);
    }
    if (!(error instanceof DevalueError)) throw error;
    const [fault, advice] = explain(error);
    throw new NotSerializableException(
      `${describe(error.path)} cannot travel: ${fault}. ${advise?.(error.path) ?? advice}`,
    );
  }
}

/**
 * Read what `serialize` wrote. An instance of a class that is not registered here becomes a plain object.
 * Throws `NotSerializableException` for any other text.
 */
export function deserialize<Value = unknown>(text: Serialized, options: DeserializeOptions = {}): Value {
  try {
    return revive(text, options);
  } catch (error) {
    const reason = isStackOverflow(error) ? TOO_DEEP : messageOf(error).slice(0, MAX_REASON_LENGTH);
    throw new NotSerializableException(`A value cannot be read: ${reason}.`);
  }
}

function revive<Value>(text: Serialized, { link, self }: DeserializeOptions): Value {
  const parsed = JSON.parse(text);
  if (Array.isArray(parsed) && isPlainPrimitive(parsed[0])) return parsed[0] as Value;
  if (!self && !text.includes(WRITTEN_CLASS_KEY)) return unflatten(parsed, revivers);

  let unfilled = self;
  return unflatten(parsed, revivers, {
    operations: {
      createObject() {
        const object = unfilled ?? {};
        unfilled = undefined;
        return object;
      },
      set(target, key, value) {
        if (key !== CLASS_KEY) {
          const name = unescapeKey(key);
          // devalue refuses this key, but sees it only in its escaped form.
          if (name === '__proto__') throw new Error('it has "__proto__" as a key');
          target[name] = value;
          return;
        }
        // An aglet's class is in its passport, where no host can change it.
        if (target === self) throw new Error('it names a class for the aglet itself');
        const type = registeredClass(value);
        if (type) Object.setPrototypeOf(target, type.prototype);
        if (link) bindLink(target, link);
      },
    },
  });
}

/** devalue writes these as JSON does, in a list of one, but takes many times as long to set itself up. */
function isPlainPrimitive(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value) && !Object.is(value, -0);
  return typeof value === 'string' || typeof value === 'boolean' || value === null;
}

/** devalue would write it as the built-in class, and it would come back without its methods and fields. */
function extendsCollection(value: unknown): boolean {
  const base = Array.isArray(value) ? Array : value instanceof Map ? Map : value instanceof Set ? Set : undefined;
  // By name, because a program that embeds a server may pass the built-in classes of another realm.
  return base !== undefined && Object.getPrototypeOf(value)?.constructor?.name !== base.name;
}

/** What is wrong with the value, and what to do about it. */
function explain({ value, message }: DevalueError): [fault: string, advice: string] {
  const keepBehind = 'A #private field stays behind.';
  if (typeof value === 'function') return ['it is a function', `Make it a method. ${keepBehind}`];
  if (typeof value === 'symbol') return ['it is a symbol', 'Use a string.'];
  if (value instanceof Promise) return ['it is a promise', `Await it and keep the result. ${keepBehind}`];
  const className: unknown = Object.getPrototypeOf(value)?.constructor?.name;
  if (extendsCollection(value))
    return [`its class ${className} extends a built-in collection`, 'Keep that in a field instead.'];
  if (!message.includes('non-POJO')) return ['it has a symbol or "__proto__" as a key', 'Use a Map.'];
  if (typeof (value as { getProxy?: unknown }).getProxy === 'function')
    return ['it is an aglet', 'Pass its getProxy().'];
  if (HOST_BOUND.test(String(className)))
    return [
      `it is this host's ${className}`,
      'Keep it in a local variable, or in a #private field, which stays behind.',
    ];
  if (!className) return ['its class has no name', `Name the class, and export it. ${keepBehind}`];
  return [
    `it is an instance of ${className}`,
    `If that class is yours, export it or pass it to registerClass. ${keepBehind}`,
  ];
}
