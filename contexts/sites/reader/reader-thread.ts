import { Worker } from 'node:worker_threads';
import PQueue from 'p-queue';
import { builtFile } from '../../common/package-files.ts';
import { READER_HEAP_LIMIT_MB } from '../basics/limits.ts';
import { SiteError } from '../basics/site-error.ts';
import type { JobNews, JobRequest, Jobs } from './jobs.ts';

const IDLE_MS = 10_000;
/** Trees die young. A larger nursery would add to the server's memory and gain little. */
const NURSERY_MB = 24;

/** A job took too much time or memory, and the thread was ended to stop it. The next job starts another. */
export class Overrun extends SiteError {}

/** The worker thread that reads, parses and hashes for all sites, one job at a time. It runs only while needed. */
export class ReaderThread {
  readonly #queue = new PQueue({ concurrency: 1 });
  readonly #timeLimitMs: number;
  #worker: Worker | undefined;
  #job: { resolve(result: unknown): void; reject(error: Error): void } | undefined;
  /** Ends the worker: at the time limit during a job, and after a while without one. */
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(timeLimitMs: number) {
    this.#timeLimitMs = timeLimitMs;
  }

  run<Name extends keyof Jobs>(name: Name, ...parameters: Parameters<Jobs[Name]>): ReturnType<Jobs[Name]> {
    return this.#queue.add(() => this.#send({ name, parameters })) as ReturnType<Jobs[Name]>;
  }

  /** As `run`, and tells `onWork` how long each job had the thread. */
  metered(onWork: (ms: number) => void): Pick<ReaderThread, 'run'> {
    const job = (request: JobRequest): Promise<unknown> => {
      const start = performance.now();
      return this.#send(request).finally(() => onWork(performance.now() - start));
    };
    return { run: (name, ...parameters) => this.#queue.add(() => job({ name, parameters })) as never };
  }

  /** Rejects the running job and all later ones. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#end(closedError());
  }

  #send(request: JobRequest): Promise<unknown> {
    if (this.#isClosed) return Promise.reject(closedError());
    clearTimeout(this.#timer);
    this.#worker ??= this.#start();
    this.#worker.ref();
    this.#worker.postMessage(request);
    return new Promise((resolve, reject) => {
      this.#job = { resolve, reject };
    });
  }

  #start(): Worker {
    const worker = new Worker(builtFile('contexts/sites/reader/worker.js'), {
      execArgv: [],
      resourceLimits: { maxOldGenerationSizeMb: READER_HEAP_LIMIT_MB, maxYoungGenerationSizeMb: NURSERY_MB },
    });
    // A worker that was given up on may still be heard from.
    worker.on('message', (news: JobNews) => worker === this.#worker && this.#hear(news));
    worker.on('error', (error) => worker === this.#worker && this.#end(explain(error)));
    return worker;
  }

  #hear(news: JobNews): void {
    clearTimeout(this.#timer);
    if (news.state === 'started') {
      const overrun = new Overrun(`it took more than ${this.#timeLimitMs / 1000} s to read`);
      this.#timer = setTimeout(() => this.#end(overrun), this.#timeLimitMs);
      return;
    }
    if (news.state === 'done') this.#job?.resolve(news.result);
    else this.#job?.reject(new SiteError(news.message));
    this.#job = undefined;
    this.#worker?.unref();
    this.#timer = setTimeout(() => this.#end(), IDLE_MS).unref();
  }

  async #end(error?: Error): Promise<void> {
    const worker = this.#worker;
    clearTimeout(this.#timer);
    if (error) this.#job?.reject(error);
    this.#job = undefined;
    this.#worker = undefined;
    await worker?.terminate();
  }
}

export function closedError(): SiteError {
  return new SiteError('The web host is closed.');
}

function explain(error: NodeJS.ErrnoException): SiteError {
  return error.code === 'ERR_WORKER_OUT_OF_MEMORY'
    ? new Overrun(`it needs more than ${READER_HEAP_LIMIT_MB} MB of memory to read`)
    : new SiteError(`The web host's page reader failed (${error.code ?? error.name}).`, { cause: error });
}
