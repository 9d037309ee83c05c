import { setTimeout as sleep } from 'node:timers/promises';
import { EngineError } from './engine.ts';

const PAUSES_MS = [25, 100, 400];

/**
 * Tries again if the engine answers with a failure. While it drops a generation, there is a moment in which
 * the shards are gone but the aliases still lead to them.
 */
export async function acrossSwap<Result>(work: () => Promise<Result>): Promise<Result> {
  for (const pause of PAUSES_MS) {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof EngineError && (error.status === 404 || (error.status ?? 0) >= 500))) throw error;
    }
    await sleep(pause);
  }
  return work();
}
