import PQueue from 'p-queue';
import { builtFile } from '../../common/package-files.ts';
import { WorkerThread } from '../../common/worker-thread.ts';
import type { Jobs } from './worker.ts';

const thread = new WorkerThread<Jobs>({
  script: builtFile('contexts/sites/digests/worker.js'),
  resourceLimits: { maxOldGenerationSizeMb: 1024, maxYoungGenerationSizeMb: 16 },
  // Long enough that a site which is being edited does not wait for a new thread at each edit.
  idleMs: 120_000,
  failed: (message) => new Error(message),
  died: (cause) => new Error(`The thread that works on digests failed (${cause.code ?? cause.name}).`, { cause }),
});
const queue = new PQueue({ concurrency: 1 });

/** Runs a job on the process's one thread for digests. That exists only while needed, and never delays an exit. */
export const inThread: typeof thread.run = (name, ...parameters) => queue.add(() => thread.run(name, ...parameters));
