import { workerData } from 'node:worker_threads';
import { messageOf } from '../../../../lib/error-record.ts';
import { serveJobs } from '../../../common/worker-thread.ts';
import { IndexChecker } from './index-checker.ts';
import { IndexReader } from './index-reader.ts';
import type { IndexWorkerData } from './index-thread.ts';
import { IndexWriter } from './index-writer.ts';

const { role, file } = workerData as IndexWorkerData;
const end = new { checker: IndexChecker, reader: IndexReader, writer: IndexWriter }[role](file);

await serveJobs(end, messageOf);
end.close();
