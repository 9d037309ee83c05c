import { define, defineLazily } from './define.ts';

// Every engine gets the same built-ins: those of ES2025 and `using`, without shared memory, 16-bit floats and
// the transfer of buffers. contexts/tools/scaffold/globals.d.ts says the same in types.

const iteratorPrototype = Object.getPrototypeOf(Object.getPrototypeOf([].values()));

const EXOTIC: [object, string][] = [
  [globalThis, 'Atomics Float16Array InternalError SharedArrayBuffer WebAssembly'],
  [ArrayBuffer.prototype, 'detached transfer transferToFixedLength'],
  [DataView.prototype, 'getFloat16 setFloat16'],
  [Error, 'isError'],
  [Function.prototype, 'columnNumber fileName lineNumber'],
  [iteratorPrototype.constructor, 'concat'],
  [JSON, 'isRawJSON rawJSON'],
  [Map.prototype, 'getOrInsert getOrInsertComputed'],
  [Math, 'f16round sumPrecise'],
  [RegExp, "$1 $2 $3 $4 $5 $6 $7 $8 $9 $& $' $+ $_ $` input lastMatch lastParen leftContext rightContext"],
  [Set, 'groupBy'],
  [WeakMap.prototype, 'getOrInsert getOrInsertComputed'],
];

/** What scripts/polyfills.ts can supply. */
const ordinary = (): [object, string][] => [
  [globalThis, 'AsyncDisposableStack DisposableStack Iterator SuppressedError'],
  [Array, 'fromAsync'],
  [iteratorPrototype, 'drop every filter find flatMap forEach map reduce some take toArray'],
  [Map, 'groupBy'],
  [Object, 'groupBy'],
  [Promise, 'try withResolvers'],
  [RegExp, 'escape'],
  [Set.prototype, 'difference intersection isDisjointFrom isSubsetOf isSupersetOf symmetricDifference union'],
];

export function levelLanguage(loadPolyfills: () => void): void {
  for (const [holder, names] of EXOTIC) for (const name of names.split(' ')) Reflect.deleteProperty(holder, name);
  Reflect.deleteProperty(globalThis, Symbol.toStringTag);
  // Old code reads these after a match, and would go on with `undefined`.
  for (let group = 1; group <= 9; group++) Object.defineProperty(RegExp, `$${group}`, { get: refuseLastMatch });
  // V8 keeps ten frames, which the framework's own could fill.
  Object.assign(Error, { stackTraceLimit: 30 });
  if (!Error.captureStackTrace) define(Error, { captureStackTrace });
  if (!Symbol.dispose) addDisposal();
  polyfillOnUse(loadPolyfills);
}

function refuseLastMatch(): never {
  throw new TypeError('An aglet has no RegExp.$1 to $9. Take the groups from what exec or match returns.');
}

function captureStackTrace(error: object): void {
  define(error, { stack: new Error().stack?.replace(/.*\n/, '') });
}

function addDisposal(): void {
  // These are the symbols that esbuild's `using` falls back on.
  for (const name of ['dispose', 'asyncDispose']) {
    Object.defineProperty(Symbol, name, { value: Symbol.for(`Symbol.${name}`) });
  }
  function dispose(this: Iterator<unknown>): void {
    this.return?.();
  }
  async function asyncDispose(this: AsyncIterator<unknown>): Promise<void> {
    await this.return?.();
  }
  define(iteratorPrototype, { [Symbol.dispose]: dispose });
  // As text, or the build would lower it to something else.
  const { prototype } = Function('return async function* () {}')();
  define(Object.getPrototypeOf(Object.getPrototypeOf(prototype)), { [Symbol.asyncDispose]: asyncDispose });
}

function polyfillOnUse(load: () => void): void {
  const lacking = ordinary().map(([holder, names]) => ({
    holder,
    names: names.split(' ').filter((name) => !(name in holder)),
  }));
  function loadAll(): void {
    // core-js must find them missing. What the aglet has put in their place stays.
    for (const { holder, names } of lacking) {
      for (const name of names)
        if (Object.getOwnPropertyDescriptor(holder, name)?.get) Reflect.deleteProperty(holder, name);
    }
    load();
  }
  for (const { holder, names } of lacking) {
    defineLazily(holder, names, (name) => {
      loadAll();
      return Reflect.get(holder, name);
    });
  }
}
