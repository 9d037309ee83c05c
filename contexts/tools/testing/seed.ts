import { createHash, randomInt } from 'node:crypto';

export type RandomBytes = (length: number) => Buffer;

let seedOfProcess: number | undefined;

/** One for the whole process, so that it is printed once, and repeats any of its tests alone as well. */
export function defaultSeed(): number {
  const given = process.env.AGLETS_SEED;
  if (given) {
    if (/^\d{1,15}$/.test(given)) return Number(given);
    throw new TypeError(`AGLETS_SEED must be a whole number of up to 15 digits, not "${given}".`);
  }
  if (seedOfProcess === undefined) {
    seedOfProcess = randomInt(1_000_000);
    console.error(`To repeat this run of the test network, set AGLETS_SEED=${seedOfProcess}`);
  }
  return seedOfProcess;
}

/** Each `use` gets its own stream, so that drawing from one does not change the others. */
export function seededBytes(seed: number, use: string): RandomBytes {
  let draws = 0;
  return (outputLength) => createHash('shake256', { outputLength }).update(`${seed} ${use} ${draws++}`).digest();
}
