import { clipped } from '../../../../common/clipped.ts';

/** A value as the console shows it. */
export interface Outline {
  /** The whole of a simple value, or the kind and size of one with parts. */
  text: string;
  type: 'string' | 'simple' | 'object';
  parts?: [name: string, part: Outline][];
  /** How many parts are left out. */
  more?: number;
}

const MOST = { values: 2000, parts: 100, depth: 8, characters: 1000, nameCharacters: 100 };

/** Bounded whatever the value is, since an aglet has chosen it. Breadth first, so that every field gets its line. */
export function outlineOf(root: unknown): Outline {
  const waiting: { outline: Outline; value: object; parents: object[] }[] = [];
  let budget = MOST.values;
  // A large value may be referred to many times.
  const textOf = remembered(simpleText);
  const partsOf = remembered((value: object) => contentsOf(value, textOf));

  function describe(value: unknown, parents: object[]): Outline {
    if (typeof value === 'string') return { type: 'string', text: JSON.stringify(clipped(value, MOST.characters)) };
    const text = textOf(value);
    if (text !== undefined) return { type: 'simple', text };
    if (parents.includes(value as object)) return { type: 'object', text: '(circular)' };
    const outline: Outline = { type: 'object', text: '' };
    waiting.push({ outline, value: value as object, parents });
    return outline;
  }

  const whole = describe(root, []);
  for (const { outline, value, parents } of waiting) {
    const { kind, size, first } = partsOf(value);
    const shown = parents.length < MOST.depth ? first.slice(0, budget) : [];
    budget -= shown.length;
    outline.text = `${kind} (${size})`;
    outline.parts = shown.map(([name, part]) => [
      clipped(name, MOST.nameCharacters),
      describe(part, [...parents, value]),
    ]);
    if (size > shown.length) outline.more = size - shown.length;
  }
  return whole;
}

interface Contents {
  kind: string;
  size: number;
  first: [string, unknown][];
}

function contentsOf(value: object, textOf: typeof simpleText): Contents {
  const numbered = (items: Iterable<unknown>): Contents['first'] =>
    firstOf(items).map((item, at) => [String(at), item]);
  if (value instanceof Map) {
    const first = firstOf(value).map(([key, item], at): [string, unknown] =>
      typeof key === 'object' ? [String(at), { key, value: item }] : [textOf(key) as string, item],
    );
    return { kind: 'Map', size: value.size, first };
  }
  if (value instanceof Set) return { kind: 'Set', size: value.size, first: numbered(value) };
  if (Array.isArray(value)) return { kind: 'Array', size: value.length, first: numbered(value) };
  const entries = Object.entries(value);
  return { kind: 'Object', size: entries.length, first: firstOf(entries) };
}

function firstOf<Item>(items: Iterable<Item>): Item[] {
  const first: Item[] = [];
  for (const item of items) if (first.push(item) === MOST.parts) break;
  return first;
}

function remembered<Key, Value>(compute: (key: Key) => Value): (key: Key) => Value {
  const known = new Map<Key, Value>();
  return (key) => {
    if (!known.has(key)) known.set(key, compute(key));
    return known.get(key) as Value;
  };
}

/** Undefined for a value with parts. */
function simpleText(value: unknown): string | undefined {
  const text = wholeText(value);
  return text && clipped(text, MOST.characters);
}

function wholeText(value: unknown): string | undefined {
  if (typeof value === 'bigint') return `${value}n`;
  if (typeof value !== 'object' || value === null) return String(value);
  if (value instanceof Date) return value.toJSON() ?? 'Invalid Date';
  if (value instanceof Error) return `${value.name}: ${value.message}`;
  if ([RegExp, URL, URLSearchParams, String, Number, Boolean].some((type) => value instanceof type))
    return String(value);
  if (value instanceof ArrayBuffer || ArrayBuffer.isView(value)) {
    return `${value.constructor.name} (${value.byteLength} bytes)`;
  }
  return undefined;
}
