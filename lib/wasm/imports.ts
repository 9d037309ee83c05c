import { Aglet } from '../aglet.ts';
import { IllegalArgumentException } from '../exceptions.ts';
import { decodeNumber, encodeNumber, type ImportName, type WasmNumber } from './protocol.ts';

/**
 * What a module may call, by the two names of each import: `{ env: { log(n) { … } } }`. An object with methods serves
 * as well, such as the aglet itself in `{ env: this }`. What that inherits from `Aglet` is not given.
 */
export type WasmImports = Record<string, object>;

export interface ImportUser {
  file: string;
  imports: WasmImports;
  needed: ImportName[];
}

/** The calls into modules that have not returned, outermost first. */
const calls: (ImportUser & { failure?: { thrown: unknown } })[] = [];

function functionFor(imports: WasmImports, { module, name }: ImportName): ((...args: unknown[]) => unknown) | null {
  const found = Object.hasOwn(imports, module) ? Reflect.get(Object(imports[module]), name) : undefined;
  return typeof found === 'function' && found !== Reflect.get(Aglet.prototype, name) ? found : null;
}

export function checkImports({ file, imports, needed }: ImportUser): void {
  const missing = needed.filter((each) => !functionFor(imports, each));
  const [first] = missing;
  if (!first) return;
  throw new IllegalArgumentException(
    `${file} imports functions that it was not given: ${missing.map(({ module, name }) => `${module}.${name}`).join(', ')}. ` +
      `Give the aglet methods of those names, and call instantiate({ ${first.module}: this }).`,
  );
}

/** Runs `call`, during which the module may call its imports. What one of them throws comes out here, as it was. */
export function withImports<Result>(user: ImportUser, call: () => Result): Result {
  const entry: (typeof calls)[number] = { ...user };
  calls.push(entry);
  try {
    return call();
  } catch (error) {
    throw entry.failure && (error as Error).name === 'ImportError' ? entry.failure.thrown : error;
  } finally {
    calls.pop();
  }
}

/** The `ImportCaller` of a realm. */
export function callImport(text: string): string {
  const call = calls.at(-1) as (typeof calls)[number];
  try {
    const [index, ...args] = JSON.parse(text) as [number, ...WasmNumber[]];
    const needed = call.needed[index] as ImportName;
    const action = functionFor(call.imports, needed);
    if (!action) checkImports(call);
    const result = action?.apply(call.imports[needed.module], args.map(decodeNumber));
    if (!needed.hasResult) return '[]';
    const what = `The result of the import ${needed.module}.${needed.name}`;
    return JSON.stringify([result].flat().map((each) => checkedNumber(each, what)));
  } catch (thrown) {
    call.failure = { thrown };
    return 'null';
  }
}

export function checkedNumber(value: unknown, what: string): WasmNumber {
  const encoded = encodeNumber(value);
  if (encoded !== undefined) return encoded;
  const advice =
    value instanceof Promise
      ? 'A module cannot wait, so await it before the call.'
      : 'Put text and arrays in its memory with write(), and pass the address.';
  const kind = value instanceof Promise ? 'a promise' : value == null ? String(value) : `of type ${typeof value}`;
  throw new TypeError(`${what} is ${kind}, and WebAssembly takes only numbers.${value == null ? '' : ` ${advice}`}`);
}
