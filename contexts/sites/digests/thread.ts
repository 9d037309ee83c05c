import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import PQueue from 'p-queue';
import { builtFile } from '../../common/package-files.ts';
import type { Jobs, Outcome } from './worker.ts';

/** Long enough that a site which is being edited does not wait for a new thread at each edit. */
const IDLE_MS = 120_000;
const RESOURCE_LIMITS = { maxOldGenerationSizeMb: 1024, maxYoungGenerationSizeMb: 16 };

const queue = new PQueue({ concurrency: 1 });
let worker: Worker | undefined;
let idleTimer: NodeJS.Timeout | undefined;

/** Runs a job on the process's one thread for digests. That exists only while needed, and never delays an exit. */
export function inThread<Name extends keyof Jobs>(
  name: Name,
  ...parameters: Parameters<Jobs[Name]>
): Promise<ReturnType<Jobs[Name]>> {
  return queue.add(async () => {
    const outcome = await exchange([name, parameters]);
    if ('failure' in outcome) throw new Error(outcome.failure);
    return outcome.result as ReturnType<Jobs[Name]>;
  });
}

async function exchange(request: unknown): Promise<Outcome> {
  clearTimeout(idleTimer);
  worker ??= new Worker(builtFile('contexts/sites/digests/worker.js'), {
    execArgv: [],
    resourceLimits: RESOURCE_LIMITS,
  });
  try {
    worker.ref();
    worker.postMessage(request);
    const [outcome] = await once(worker, 'message');
    worker.unref();
    idleTimer = setTimeout(endWorker, IDLE_MS).unref();
    return outcome;
  } catch (cause) {
    endWorker();
    const { code, name } = cause as NodeJS.ErrnoException;
    throw new Error(`The thread that works on digests failed (${code ?? name}).`, { cause });
  }
}

function endWorker(): void {
  void worker?.terminate();
  worker = undefined;
}
