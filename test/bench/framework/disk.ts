import fs from 'node:fs';
import path from 'node:path';
import { scratchFolder } from '../../support/scratch.ts';

const PAGE = Buffer.alloc(4096, 1);

/** How often one process can overwrite a page and flush it, on the disk that holds the stores. */
export function flushesPerSecond(ms: number): number {
  const file = fs.openSync(path.join(scratchFolder(), 'flushed'), 'w');
  let flushes = 0;
  for (const until = performance.now() + ms; performance.now() < until; flushes++) {
    fs.writeSync(file, PAGE, 0, PAGE.length, 0);
    fs.fsyncSync(file);
  }
  fs.closeSync(file);
  return (flushes / ms) * 1000;
}
