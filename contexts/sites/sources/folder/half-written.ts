import fs from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Answer, Unopened } from '../page-source.ts';

const END_SIZE = 1024;
/** A writer is given `waitMs`. After a wait in vain a root gets none for `restMs`, since its pages may just look so. */
const REREADING = { pauseMs: 20, waitMs: 400, restMs: 5000 };
const waitedInVainAt = new Map<string, number>();

/** Whether a page is empty, or opens `<html>` and does not close it. That is allowed, so it is only a hint. */
export async function looksHalfWritten(file: string): Promise<boolean> {
  let handle: fs.FileHandle | undefined;
  try {
    // Without O_NONBLOCK, opening a FIFO would wait for a writer.
    handle = await fs.open(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    const { size } = await handle.stat();
    return size === 0 || isLeftOpen(await bytesAt(handle, 0), await bytesAt(handle, size - END_SIZE));
  } catch {
    return false;
  } finally {
    await handle?.close();
  }
}

/** No read waits for a restless page to settle, so one may come in the middle of a write. It is then done again. */
export async function readWhole(root: string, read: () => Answer | Unopened): Promise<Answer | Unopened> {
  const start = performance.now();
  for (; ; await sleep(REREADING.pauseMs)) {
    const answer = read();
    // A file with a validator has been left alone for a while.
    if (answer.status !== 'found' || answer.validator) return answer;
    const { bytes } = answer;
    if (bytes.length > 0 && !isLeftOpen(bytes.subarray(0, END_SIZE), bytes.subarray(-END_SIZE))) return answer;
    if (start - (waitedInVainAt.get(root) ?? -Infinity) < REREADING.restMs) return answer;
    if (performance.now() - start < REREADING.waitMs) continue;
    waitedInVainAt.set(root, performance.now());
    return answer;
  }
}

function isLeftOpen(start: Uint8Array, end: Uint8Array): boolean {
  const textOf = (bytes: Uint8Array): string => Buffer.from(bytes).toString('latin1');
  return /<html[\s>]/i.test(textOf(start)) && !/<\/html/i.test(textOf(end));
}

async function bytesAt(handle: fs.FileHandle, position: number): Promise<Uint8Array> {
  const { buffer, bytesRead } = await handle.read(Buffer.alloc(END_SIZE), 0, END_SIZE, Math.max(position, 0));
  return buffer.subarray(0, bytesRead);
}
