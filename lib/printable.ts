import { toErrorRecord } from './error-record.ts';

const MAX_DEPTH = 4;
const MAX_ITEMS = 100;

/** Prints as its class and what `toJSON` gives: in a template string, in `console.log`, and in Node's console. */
export abstract class Printable {
  /** By default its fields. An aglet among them stands as its proxy, since it usually holds this in turn. */
  toJSON(): unknown {
    return Object.fromEntries(
      Object.entries(this).map(([name, field]) => [name, isAglet(field) ? field.getProxy() : field]),
    );
  }

  toString(): string {
    return showFields(this, this.toJSON(), [this]);
  }

  /** @internal */
  [Symbol.for('nodejs.util.inspect.custom')](): string {
    return this.toString();
  }
}

/** By its shape, since `Aglet` imports this file. */
function isAglet(value: unknown): value is { getProxy(): unknown } {
  return value instanceof Printable && 'getProxy' in value && typeof value.getProxy === 'function';
}

/** A value on one line, for people. */
export function show(value: unknown, parents: object[] = []): string {
  if (typeof value === 'string') return JSON.stringify(value);
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value === 'function') return `[Function ${value.name}]`;
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Error) return showError(value, parents);
  if (value instanceof Date) return value.toJSON() ?? 'Invalid Date';
  if (value instanceof Promise) return '[Promise: await it for its value]';
  if (parents.includes(value)) return '[Circular]';
  if (parents.length >= MAX_DEPTH) return '[…]';

  const inner = (item: unknown): string => show(item, [...parents, value]);
  if (value instanceof Map)
    return `Map ${list('{', [...value], ([key, item]) => `${inner(key)} => ${inner(item)}`, '}')}`;
  if (Array.isArray(value)) return list('[', value, inner, ']');
  if (Symbol.iterator in value && !('next' in value)) {
    return `${classNameOf(value)} ${list('[', [...(value as Iterable<unknown>)], inner, ']')}`;
  }
  // Not through `toString`, which would lose the count of parents, and so follow a cycle for ever.
  if (value instanceof Printable && value.toString === Printable.prototype.toString)
    return showFields(value, value.toJSON(), [...parents, value]);
  if (typeof value.toString === 'function' && value.toString !== Object.prototype.toString) return String(value);
  return showFields(value, value, [...parents, value]);
}

function showError(error: Error, parents: object[]): string {
  const shown = `${error}\n${toErrorRecord(error).frames}`.trimEnd();
  if (error.cause === undefined || parents.length >= MAX_DEPTH) return shown;
  return `${shown}\nCaused by: ${show(error.cause, [...parents, error])}`;
}

function showFields(value: object, fields: unknown, parents: object[]): string {
  const shown =
    typeof fields === 'object' && fields !== null
      ? list('{', Object.entries(fields), ([key, item]) => `${key}: ${show(item, parents)}`, '}')
      : show(fields, parents);
  return classNameOf(value) === 'Object' ? shown : `${classNameOf(value)} ${shown}`;
}

function classNameOf(value: object): string {
  return value.constructor?.name ?? 'Object';
}

function list<Item>(open: string, items: Item[], showItem: (item: Item) => string, close: string): string {
  const shown = items.slice(0, MAX_ITEMS).map(showItem);
  if (items.length > MAX_ITEMS) shown.push(`… ${items.length - MAX_ITEMS} more`);
  return shown.length === 0 ? open + close : `${open} ${shown.join(', ')} ${close}`;
}
