const MAX_VALUES = 5_000_000;

/** An aglet's reply as JSON can hold it: maps become objects or pairs, sets lists, and big integers strings. */
export function toPlainValue(root: unknown): unknown {
  const parents = new Set<object>();
  let budget = MAX_VALUES;

  function convert(value: unknown): unknown {
    // Shared parts and sparse arrays let a short reply stand for an endless one.
    budget -= Array.isArray(value) ? value.length + 1 : 1;
    if (budget < 0) throw new Error('The reply is too large to print.');
    if (typeof value === 'bigint') return String(value);
    if (typeof value !== 'object' || value === null) return value ?? null;
    if (parents.has(value)) return '[Circular]';
    parents.add(value);
    const plain = convertObject(value);
    parents.delete(value);
    return plain;
  }

  function convertObject(value: object): unknown {
    if (value instanceof Error) return { name: value.name, message: value.message };
    if (value instanceof RegExp) return String(value);
    if (value instanceof ArrayBuffer) return [...new Uint8Array(value)];
    if ('toJSON' in value && typeof value.toJSON === 'function') return convert(value.toJSON());
    const hasNames = value instanceof Map && [...value.keys()].every((key) => typeof key === 'string');
    if (Symbol.iterator in value && !hasNames) return Array.from(value as Iterable<unknown>, convert);
    const fields = value instanceof Map ? [...value] : Object.entries(value);
    return Object.fromEntries(fields.map(([name, field]) => [name, convert(field)]));
  }

  return convert(root);
}
