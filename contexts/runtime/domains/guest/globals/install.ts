import type { ScriptName } from '../../scripts.ts';
import type { Compute } from '../outcome.ts';
import { define, defineLazily } from './define.ts';
import { DOMException } from './dom-exception.ts';
import { levelLanguage } from './language.ts';
import { performanceOver, useHostsLocalTime } from './local-time.ts';
import { type RandomHex, randomHexOver, randomOver } from './random.ts';

/** What the default export of each script is called with. */
export interface ScriptNeeds {
  compute: Compute;
  randomHex: RandomHex;
  /** Only V8 has one. */
  engineIntl?: typeof Intl;
}

type Members = Record<string, unknown>;

// biome-ignore lint/security/noGlobalEval: it runs the host's own scripts
const evaluate = eval;

/** The standard globals that need nothing of an aglet. Most of their code is in scripts/, loaded on first use. */
export function installStandardGlobals(compute: Compute): void {
  const engineIntl = globalThis.Intl;
  const loaded: Partial<Record<ScriptName, Members>> = {};
  function load(name: ScriptName): Members {
    loaded[name] ??= evaluate(compute('readScript', name))({
      compute,
      randomHex: randomHexOver(compute),
      engineIntl,
    });
    return loaded[name] as Members;
  }
  const provide = (script: ScriptName, names: string[]): void =>
    defineLazily(globalThis, names, (name) => load(script)[name]);

  // V8's locale methods and local time are the host's already.
  if (!engineIntl) {
    addLocaleMethods(() => load('intl').methods as Record<string, Members>);
    useHostsLocalTime(compute);
  }
  provide('intl', ['Intl']);
  provide('web', ['URL', 'URLSearchParams', 'TextEncoder', 'TextDecoder', 'atob', 'btoa', 'crypto']);
  provide('abort', ['AbortController', 'AbortSignal', 'Event', 'EventTarget']);
  define(globalThis, { DOMException, performance: performanceOver(compute) });
  define(Math, { random: randomOver(compute) });
  levelLanguage(() => load('polyfills'));
}

function addLocaleMethods(methods: () => Record<string, Members>): void {
  const add = ({ prototype }: { prototype: object }, from: string, names = ['toLocaleString']): void =>
    defineLazily(prototype, names, (name) => methods()[from]?.[name]);
  add(Array, 'Array');
  add(Object.getPrototypeOf(Uint8Array), 'Array');
  add(BigInt, 'BigInt');
  add(Number, 'Number');
  add(Date, 'Date', ['toLocaleString', 'toLocaleDateString', 'toLocaleTimeString']);
  add(String, 'String', ['localeCompare', 'toLocaleLowerCase', 'toLocaleUpperCase']);
}
