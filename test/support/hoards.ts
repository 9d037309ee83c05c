import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import type { Hoard } from './aglets/hoarder.ts';
import { scratchFolder } from './scratch.ts';
import { writeModules } from './wasm.ts';

export const HOARDS: Hoard[] = [
  'records, inserted at the front',
  'records, changed all over',
  'records in a Map',
  'records in a list and a Map',
  'a string',
  'a typed array',
  'WebAssembly memory',
];

const [LOG_HEADER, FRAME_HEADER, PAGE] = [32, 24, 4096];

/** The main file of an aglet that is created with `[hoard, size]`. */
export async function hoarderFile(): Promise<string> {
  const folder = scratchFolder({
    'main.ts': `import memory from './memory.wasm';
      globalThis.memoryModule = memory;
      export { default } from ${JSON.stringify(path.join(import.meta.dirname, 'aglets/hoarder.ts'))};`,
  });
  await writeModules(folder, { memory: '(memory (export "memory") 64)' });
  return path.join(folder, 'main.ts');
}

/**
 * What the largest commit during `work` writes to the log of that database, and then from there into the file.
 * The audit log notes the message that caused a turn in a commit of its own.
 */
export async function bytesWrittenBy(file: string, work: () => Promise<unknown>): Promise<number> {
  const database = new DatabaseSync(file, { timeout: 10_000 });
  try {
    database.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    await work();
    const log = fs.readFileSync(`${file}-wal`);
    let [pages, most] = [0, 0];
    for (let at = LOG_HEADER; at < log.length; at += FRAME_HEADER + PAGE) {
      most = Math.max(most, ++pages);
      const endsCommit = log.readUInt32BE(at + 4) !== 0;
      if (endsCommit) pages = 0;
    }
    return most * (FRAME_HEADER + 2 * PAGE);
  } finally {
    database.close();
  }
}
