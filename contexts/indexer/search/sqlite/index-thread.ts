import { Worker } from 'node:worker_threads';
import { builtFile } from '../../../common/package-files.ts';
import type { IndexChecker } from './index-checker.ts';
import type { IndexReader } from './index-reader.ts';
import type { IndexWriter } from './index-writer.ts';

interface Ends {
  checker: IndexChecker;
  reader: IndexReader;
  writer: IndexWriter;
}

export interface IndexWorkerData {
  role: keyof Ends;
  file: string;
}

export interface Call {
  id: number;
  method: string;
  parameters: unknown[];
}

export type Answer = { id: number; value: unknown } | { id: number; failure: string };

type ParametersOf<Method> = Method extends (...parameters: infer List) => unknown ? List : never;
type ResultOf<Method> = Method extends (...parameters: never) => infer Result ? Awaited<Result> : never;

/** One end of a search index on a worker thread, which starts at the first call, and again if it has died. */
export class IndexThread<Role extends keyof Ends> {
  readonly #workerData: IndexWorkerData;
  readonly #unanswered = new Map<number, { resolve(value: unknown): void; reject(error: Error): void }>();
  #worker: Worker | undefined;
  #lastId = 0;
  #isClosed = false;

  constructor(role: Role, file: string) {
    this.#workerData = { role, file };
  }

  /** Calls that have not been answered yet. */
  get backlog(): number {
    return this.#unanswered.size;
  }

  call<Method extends keyof Ends[Role] & string>(
    method: Method,
    ...parameters: ParametersOf<Ends[Role][Method]>
  ): Promise<ResultOf<Ends[Role][Method]>> {
    return new Promise((resolve, reject) => {
      if (this.#isClosed) throw new Error('The search index is closed.');
      const id = ++this.#lastId;
      this.#worker ??= this.#start();
      this.#worker.postMessage({ id, method, parameters } satisfies Call);
      this.#unanswered.set(id, { resolve, reject });
    });
  }

  /** Lets the worker answer the calls made so far, close its file and end. */
  async close(): Promise<void> {
    this.#isClosed = true;
    const worker = this.#worker;
    if (!worker) return;
    const exited = new Promise((resolve) => worker.once('exit', resolve));
    worker.postMessage('stop');
    await exited;
  }

  #start(): Worker {
    const script = builtFile('contexts/indexer/search/sqlite/index-worker.js');
    const worker = new Worker(script, { execArgv: [], workerData: this.#workerData });
    let cause = new Error('The search index has stopped.');
    worker.on('message', (answer: Answer) => this.#settle(answer));
    worker.on('error', (error: Error) => {
      cause = error;
    });
    worker.on('exit', () => {
      this.#worker = undefined;
      for (const { reject } of this.#unanswered.values()) reject(cause);
      this.#unanswered.clear();
    });
    return worker;
  }

  #settle(answer: Answer): void {
    const call = this.#unanswered.get(answer.id);
    this.#unanswered.delete(answer.id);
    if ('failure' in answer) call?.reject(new Error(`The search index failed: ${answer.failure}`));
    else call?.resolve(answer.value);
  }
}
