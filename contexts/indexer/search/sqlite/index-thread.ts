import { builtFile } from '../../../common/package-files.ts';
import { WorkerThread } from '../../../common/worker-thread.ts';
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

/** What a job's failure says of the file: that it is of no more use, that it is not at fault, or nothing. */
export type Verdict = 'unusable' | 'sound' | undefined;

/** With a limit of 2 GB or more, V8 lets a heap grow to four times what is in use before it collects. Below, to twice. */
const HEAP = { maxOldGenerationSizeMb: 2000, maxYoungGenerationSizeMb: 16 };

/** One end of a search index, on a thread of its own. */
export class IndexThread<Role extends keyof Ends> extends WorkerThread<
  Ends[Role],
  { message: string; verdict: Verdict }
> {
  constructor(role: Role, file: string) {
    super({
      script: builtFile('contexts/indexer/search/sqlite/index-worker.js'),
      workerData: { role, file } satisfies IndexWorkerData,
      resourceLimits: HEAP,
      failed: ({ message, verdict }) => Object.assign(new Error(`The search index failed: ${message}`), { verdict }),
      died: (cause) => cause,
    });
  }

  override close(): Promise<void> {
    return super.close(new Error('The search index is closed.'));
  }
}
