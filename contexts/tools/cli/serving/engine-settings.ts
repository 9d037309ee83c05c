import { Session } from 'node:inspector/promises';
import v8 from 'node:v8';
import type { LiveSettings } from '../../config/live-settings.ts';

/** A collection takes some 70 ms, which less than this is not worth. */
const WORTHWHILE_BYTES = 10_000_000;
let isSuited = false;

/**
 * A web host works in bursts of seconds, on threads that end afterwards. These settings are the whole process's, so a
 * program that embeds a server is left alone.
 */
export function suitEngineTo({ inForce }: LiveSettings): void {
  if (isSuited || inForce.sites.length === 0) return;
  isSuited = true;
  // Each thread's code is optimized anew. With less inlining that costs half as much, and the code runs as fast.
  v8.setFlagsFromString('--max-inlined-bytecode-size-cumulative=150');
  collectAfterBursts();
}

/** Left to itself, V8 may keep the heap of a burst for minutes. */
function collectAfterBursts(): void {
  const heapBytes = (): number => v8.getHeapStatistics().total_physical_size;
  let restingBytes = 0;
  process.on('worker', (worker) =>
    worker.once('exit', async () => {
      if (heapBytes() < restingBytes + WORTHWHILE_BYTES) return;
      restingBytes = Number.POSITIVE_INFINITY; // Threads often end together.
      await shrinkHeap();
      restingBytes = heapBytes();
    }),
  );
}

/** A plain `gc()` would leave the young generation at its full size, which is half of the heap. */
async function shrinkHeap(): Promise<void> {
  const session = new Session();
  session.connect();
  await session.post('HeapProfiler.collectGarbage');
  // Not while the answer is being delivered.
  setImmediate(() => session.disconnect());
}
