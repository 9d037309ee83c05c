import PQueue from 'p-queue';
import { DAY_MS } from '../../../lib/time-units.ts';
import { builtFile } from '../../common/package-files.ts';
import { WorkerThread } from '../../common/worker-thread.ts';
import { READER_HEAP_LIMIT_MB } from '../basics/limits.ts';
import { SiteError } from '../basics/site-error.ts';
import type { Jobs } from './jobs.ts';

const IDLE_MS = 10_000;
/** The tree of all but the largest pages dies in it, and is never copied. */
const NURSERY_MB = 48;

/**
 * The idle threads of readers that have closed. They keep nothing of a job and end by themselves, and until then they
 * save the next host in this process, such as a test network's, from loading the parser again.
 */
const spares: { thread: WorkerThread<Jobs>; timeLimitMs: number }[] = [];

/** A job took too much time or memory, and the thread was ended to stop it. The next job starts another. */
export class Overrun extends SiteError {
  /** As in a verdict. */
  readonly standsMs?: number;

  /** A busy machine may be the cause, so even one that was dear is tried again some day. */
  constructor(message: string, wasDear: boolean) {
    super(message);
    this.standsMs = wasDear ? DAY_MS : undefined;
  }
}

/** The worker thread that reads, parses and hashes for all sites, one job at a time. It runs only while needed. */
export class ReaderThread {
  readonly #queue = new PQueue({ concurrency: 1 });
  readonly #timeLimitMs: number;
  #thread?: WorkerThread<Jobs>;
  #isClosed = false;

  constructor(timeLimitMs: number) {
    this.#timeLimitMs = timeLimitMs;
  }

  readonly run: WorkerThread<Jobs>['run'] = (name, ...parameters) =>
    this.#queue.add(() => this.#open().run(name, ...parameters));

  /** As `run`, and tells `onWork` how long each job had the thread. */
  metered(onWork: (ms: number) => void): Pick<ReaderThread, 'run'> {
    return {
      run: (name, ...parameters) =>
        this.#queue.add(() => {
          const start = performance.now();
          return this.#open()
            .run(name, ...parameters)
            .finally(() => onWork(performance.now() - start));
        }),
    };
  }

  /** Rejects the running job and all later ones. */
  async close(): Promise<void> {
    const thread = this.#thread;
    this.#thread = undefined;
    this.#isClosed = true;
    if (thread?.backlog === 0) spares.push({ thread, timeLimitMs: this.#timeLimitMs });
    else await thread?.abort(closedError());
  }

  #open(): WorkerThread<Jobs> {
    if (this.#isClosed) throw closedError();
    this.#thread ??= takeThread(this.#timeLimitMs);
    return this.#thread;
  }
}

function takeThread(timeLimitMs: number): WorkerThread<Jobs> {
  const index = spares.findLastIndex((spare) => spare.timeLimitMs === timeLimitMs);
  const [spare] = index < 0 ? [] : spares.splice(index, 1);
  return (
    spare?.thread ??
    new WorkerThread({
      script: builtFile('contexts/sites/reader/worker.js'),
      resourceLimits: { maxOldGenerationSizeMb: READER_HEAP_LIMIT_MB, maxYoungGenerationSizeMb: NURSERY_MB },
      idleMs: IDLE_MS,
      timeLimit: {
        ms: timeLimitMs,
        error: (ms) => new Overrun(`it took more than ${ms / 1000} s to read`, ms > timeLimitMs),
      },
      failed: (message) => new SiteError(message),
      died: explain,
    })
  );
}

export function closedError(): SiteError {
  return new SiteError('The web host is closed.');
}

function explain(error: NodeJS.ErrnoException): SiteError {
  return error.code === 'ERR_WORKER_OUT_OF_MEMORY'
    ? new Overrun(`it needs more than ${READER_HEAP_LIMIT_MB} MB of memory to read`, true)
    : new SiteError(`The web host's page reader failed (${error.code ?? error.name}).`, { cause: error });
}
