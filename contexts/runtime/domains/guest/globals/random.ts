import type { Compute } from '../outcome.ts';

let isSeeded = false;
/** The state of an sfc32 generator. */
let [a, b, c, count] = [0, 0, 0, 0];
let hasState = false;

function start(hex: string): void {
  [a, b, c, count] = [0, 8, 16, 24].map((at) => Number.parseInt(hex.slice(at, at + 8), 16) | 0) as [0, 0, 0, 0];
  hasState = true;
}

function nextWord(): number {
  const word = (a + b + count) | 0;
  count = (count + 1) | 0;
  a = b ^ (b >>> 9);
  b = (c + (c << 3)) | 0;
  c = (((c << 21) | (c >>> 11)) + word) | 0;
  return word >>> 0;
}

/** From now on, all the realm's randomness follows from these 32 hex digits. Only a host in a test gives them. */
export function setSeed(seed: string): void {
  isSeeded = true;
  start(seed);
}

/** `Math.random`. QuickJS seeds its own from the clock, so two realms that start together would draw alike. */
export function randomOver(compute: Compute): () => number {
  return function random() {
    if (!hasState) start(compute('randomHex', 16));
    return ((nextWord() >>> 5) * 2 ** 26 + (nextWord() >>> 6)) / 2 ** 53;
  };
}

export type RandomHex = (bytes: number) => string;

/** What `crypto` draws from: the system's source, unless there is a seed. */
export function randomHexOver(compute: Compute): RandomHex {
  const seededByte = (): string => (nextWord() >>> 24).toString(16).padStart(2, '0');
  return (length) => (isSeeded ? Array.from({ length }, seededByte).join('') : compute('randomHex', length));
}
