/** How the text of an async function begins once the bundler has wrapped it. */
const WRAPPED = /^[^{=]*(?:=>|\{return)\/\*async\*\//;

/**
 * Libraries such as `async` ask a function whether it is async, by its constructor, its tag or `instanceof`.
 * This has those that were written so still say so.
 */
export function keepAsyncFunctionsRecognisable(): void {
  // As text, or it would be wrapped too.
  const native = new Function('return async () => {}')();
  const isWrapped = (value: unknown): boolean =>
    typeof value === 'function' && WRAPPED.test(Function.prototype.toString.call(value));

  Object.defineProperty(native.constructor, Symbol.hasInstance, {
    value: (value: unknown) => typeof value === 'function' && value.constructor === native.constructor,
  });
  for (const key of ['constructor', Symbol.toStringTag]) {
    const usual = Reflect.get(Function.prototype, key);
    Object.defineProperty(Function.prototype, key, {
      get() {
        return isWrapped(this) ? native[key] : usual;
      },
      set(value) {
        Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
      },
      configurable: true,
    });
  }
}
