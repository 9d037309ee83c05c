import fs from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';

const REASONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'you may not read it',
};

/** The bytes of a file that a command names, or of standard input for `-`. */
export async function readInput(file: string, advice = 'Give a file, or - for standard input.'): Promise<Uint8Array> {
  if (file === '-') return buffer(process.stdin);
  return fs.readFile(file).catch((cause: NodeJS.ErrnoException) => {
    const reason = REASONS[cause.code ?? ''] ?? cause.message;
    throw new Error(`Cannot read ${file}: ${reason}. ${advice}`, { cause });
  });
}
