import { noteThrowSite } from '../../../../lib/error-record.ts';
import { hiddenField } from '../../../../lib/hidden-field.ts';
import type { GuestLink } from './guest-link.ts';
import type { Rejections } from './rejections.ts';

// The sandbox's engine does not tell of unhandled rejections, and V8 tells the whole process. So a realm has a
// `Promise` that tells the kernel, and the bundler has each `async` function return one of those.

type Executor = (resolve: (value: unknown) => void, reject: (error: unknown) => void) => void;

type Handler = (value: unknown) => unknown;

interface Fate {
  state: 'open' | 'watched' | 'handled' | 'unhandled';
  /** What follows a promise that has only been given single handlers. `await` and `Promise.all` give two. */
  chain?: object[];
}

export interface PromiseTracker {
  /** Whether something awaits that promise, or the end of a chain from it. */
  isAwaited(promise: object): boolean;
  /** To be called when no promise jobs are left. True if it may have made more. */
  watchLoose(): boolean;
}

/** So that a long loop does not keep all its promises. */
const MAX_LOOSE = 1000;

/** A promise that is resolved with anything else cannot reject. */
const mayBeThenable = (value: unknown): boolean => typeof value === 'object' || typeof value === 'function';

/** Replaces the global `Promise`. It keeps its prototype, so the engine's own promises are instances too. */
export function trackPromises(listener: Rejections): PromiseTracker {
  const Native = Promise;
  const { prototype } = Native;
  const nativeThen = prototype.then;
  const fates = hiddenField<Fate>();
  /** Those that may reject and have no handler yet, with their makers. Most get one within the same command. */
  const loose = new Map<Promise<unknown>, GuestLink>();

  function fateOf(promise: object): Fate {
    let fate = fates.get(promise);
    if (!fate) {
      fate = { state: 'open', chain: undefined };
      fates.set(promise, fate);
    }
    return fate;
  }

  /** For one that may reject from now on. */
  function track(promise: Promise<unknown>, owner: GuestLink): Promise<unknown> {
    if (fateOf(promise).state === 'open' && loose.set(promise, owner).size > MAX_LOOSE) watchLoose();
    return promise;
  }

  /** To the engine this is a handler, so V8 has nothing to tell the process. */
  function watch(promise: Promise<unknown>, owner: GuestLink): void {
    const fate = fateOf(promise);
    fate.state = 'watched';
    nativeThen.call(promise, undefined, (error) => {
      if (fate.state === 'handled') return;
      fate.state = 'unhandled';
      listener.rejected(promise, error, owner);
    });
  }

  function watchLoose(): boolean {
    if (loose.size === 0) return false;
    const all = [...loose];
    loose.clear();
    for (const [promise, owner] of all) watch(promise, owner);
    return true;
  }

  function Tracked(executor: Executor): Promise<unknown> {
    if (!new.target) throw new TypeError("Promise must be called with 'new'.");
    if (typeof executor !== 'function') throw new TypeError('Promise needs a function to call.');
    const owner = listener.owner();
    let resolve: Handler;
    let reject: Handler;
    const promise = new Native((fulfil, fail) => {
      resolve = fulfil;
      reject = fail;
    });
    fateOf(promise);
    if (new.target !== Tracked) {
      // Later, this would run the subclass's constructor.
      watch(promise, owner);
      Object.setPrototypeOf(promise, new.target.prototype);
    }
    const succeed = (value: unknown): void => {
      if (mayBeThenable(value)) track(promise, owner);
      resolve(value);
    };
    const fail = (error: unknown): void => {
      track(promise, owner);
      reject(error);
    };
    try {
      executor(succeed, (error) => {
        noteThrowSite(error);
        fail(error);
      });
    } catch (error) {
      fail(error);
    }
    return promise;
  }

  /**
   * Aglets share a module's promises. Run on the spot, the code of one would count as that of the aglet that settled the
   * promise: it would lose its replies when that one left.
   */
  function runAs(caller: GuestLink, task: number, handler: Handler, value: unknown): unknown {
    if (listener.owner() === caller || caller.isRevoked) return handler(value);
    // No promise, since that would be the other aglet's too.
    const then: Executor = (resolve, reject) =>
      caller.resume(task, () => {
        try {
          resolve(handler(value));
        } catch (error) {
          reject(error);
        }
      });
    return { then };
  }

  const methods = {
    // biome-ignore lint/suspicious/noThenProperty: it is a promise's
    then(this: Promise<unknown>, onFulfilled?: Handler, onRejected?: Handler): Promise<unknown> {
      const caller = listener.owner();
      // This is how the bundler hands over an async function's promise.
      if (!onFulfilled && !onRejected && !fates.get(this)) {
        caller.awaited.noteAsync(this);
        return track(this, caller);
      }
      const { task } = caller;
      const run = (handler: Handler, value: unknown): unknown => {
        // If the handler throws, this stays an object.
        let result: unknown = next;
        try {
          result = runAs(caller, task, handler, value);
          return result;
        } finally {
          if (mayBeThenable(result)) track(next, caller);
        }
      };
      const catches = typeof onRejected === 'function';
      const next: Promise<unknown> = nativeThen.call(
        this,
        typeof onFulfilled === 'function' ? (value) => run(onFulfilled, value) : undefined,
        catches ? (error) => run(onRejected, error) : undefined,
      );
      const fate = fateOf(this);
      const { state } = fate;
      if (onFulfilled && onRejected) fate.chain = undefined;
      else if (state === 'handled') fate.chain?.push(next);
      else fate.chain = [next];
      fate.state = 'handled';
      if (state === 'open') loose.delete(this);
      else if (state === 'unhandled') listener.handled(this);
      // Otherwise only its handlers can make it reject, and those of an `await` never do.
      return catches ? next : track(next, caller);
    },
  };

  Object.defineProperties(Tracked, Object.getOwnPropertyDescriptors(Native));
  // Or tracking a promise, with `then`, would make another to track.
  Object.defineProperty(Tracked, Symbol.species, {
    get() {
      return this === Tracked ? Native : this;
    },
  });
  // With another constructor than the engine's own, `await` too calls `then`.
  // biome-ignore lint/suspicious/noThenProperty: it is a promise's
  Object.assign(prototype, { constructor: Tracked, then: methods.then });
  Object.assign(globalThis, { Promise: Tracked });

  const asyncGenerators = Object.getPrototypeOf(async function* () {}).prototype;
  for (const name of ['next', 'return', 'throw']) {
    const native = asyncGenerators[name];
    asyncGenerators[name] = function (value: unknown) {
      return track(native.call(this, value), listener.owner());
    };
  }

  function isAwaited(promise: object): boolean {
    const found = new Set([promise]);
    for (const each of found) {
      const { state, chain } = fateOf(each);
      if (state === 'handled' && !chain) return true;
      for (const next of chain ?? []) found.add(next);
    }
    return false;
  }

  return { isAwaited, watchLoose };
}
