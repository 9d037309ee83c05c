import os from 'node:os';
import path from 'node:path';

/** Made absolute. It expands `~` itself, which a shell does only at the start of a word. */
export function resolvePath(folder: string, text: string): string {
  if (text.trim() === '') throw new Error('Give a path.');
  return /^~(\/|$)/.test(text) ? path.join(os.homedir(), text.slice(1)) : path.resolve(folder, text);
}
