import PQueue from 'p-queue';
import { builtFile } from '../../common/package-files.ts';
import { LONGEST_TIMER_MS } from '../../common/time/clock.ts';
import { type ThreadOptions, WorkerThread } from '../../common/worker-thread.ts';
import type { Jobs } from './worker.ts';

const options: ThreadOptions<string> = {
  script: builtFile('contexts/sites/digests/worker.js'),
  resourceLimits: { maxOldGenerationSizeMb: 1024, maxYoungGenerationSizeMb: 16 },
  // A folder's edit starts it again while the folder settles.
  idleMs: 10_000,
  failed: (message) => new Error(message),
  died: (cause) => new Error(`The thread that works on digests failed (${cause.code ?? cause.name}).`, { cause }),
};
const thread = new WorkerThread<Jobs>(options);
const queue = new PQueue({ concurrency: 1 });

/** Runs a job on the process's one thread for digests. That exists only while needed, and never delays an exit. */
export const inThread: typeof thread.run = (name, ...parameters) => queue.add(() => thread.run(name, ...parameters));

/** Starts the thread for a job that is coming, which then need not wait for that. */
export function warmUpThread({ isToUnpack = false } = {}): void {
  inThread('warmUp', isToUnpack).catch(() => {});
}

/** For an indexer, which gets no notice of a digest. */
export function keepThread(): void {
  options.idleMs = LONGEST_TIMER_MS;
  warmUpThread({ isToUnpack: true });
}
