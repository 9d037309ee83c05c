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

/** One end of a search index, on a thread of its own. */
export class IndexThread<Role extends keyof Ends> extends WorkerThread<Ends[Role]> {
  constructor(role: Role, file: string) {
    super({
      script: builtFile('contexts/indexer/search/sqlite/index-worker.js'),
      workerData: { role, file } satisfies IndexWorkerData,
      failed: (message) => new Error(`The search index failed: ${message}`),
      died: (cause) => cause,
    });
  }

  override close(): Promise<void> {
    return super.close(new Error('The search index is closed.'));
  }
}
