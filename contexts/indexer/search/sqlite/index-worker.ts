import { on } from 'node:events';
import { parentPort, workerData } from 'node:worker_threads';
import { IndexChecker } from './index-checker.ts';
import { IndexReader } from './index-reader.ts';
import type { Answer, Call, IndexWorkerData } from './index-thread.ts';
import { IndexWriter } from './index-writer.ts';

const port = parentPort;
if (!port) throw new Error('This module runs only as a worker thread.');

const { role, file } = workerData as IndexWorkerData;
const end = new { checker: IndexChecker, reader: IndexReader, writer: IndexWriter }[role](file);

async function answer({ id, method, parameters }: Call): Promise<Answer> {
  try {
    return { id, value: await Reflect.apply(Reflect.get(end, method), end, parameters) };
  } catch (error) {
    return { id, failure: (error as Error).message };
  }
}

for await (const [message] of on(port, 'message') as AsyncIterable<[Call | 'stop']>) {
  if (message === 'stop') break;
  port.postMessage(await answer(message));
}
end.close();
