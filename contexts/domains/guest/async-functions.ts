/** How the text of an async function begins once the bundler has wrapped it. */
const WRAPPED = /^[^{=]*(?:=>|\{return)\/\*async\*\//;

/**
 * Libraries such as `async` ask a function whether it is async, by its constructor or its tag.
 * This has those that were written so still say so.
 */
export function keepAsyncFunctionsRecognisable(): void {
  // As text, or it would be wrapped too.
  const native = new Function('return async () => {}')();

  for (const key of ['constructor', Symbol.toStringTag]) {
    const usual = Reflect.get(Function.prototype, key);
    Object.defineProperty(Function.prototype, key, {
      get() {
        return typeof this === 'function' && WRAPPED.test(Function.prototype.toString.call(this)) ? native[key] : usual;
      },
      set(value) {
        Object.defineProperty(this, key, { value, writable: true, enumerable: true, configurable: true });
      },
      configurable: true,
    });
  }
}
