import fs from 'node:fs';
import { packageFile } from '../../contexts/common/package-files.ts';

export interface Block {
  /** What follows the opening fence, such as `ts` or `console running`. */
  kind: string;
  text: string;
  /** A listing names its file in a comment on its first line. */
  file?: string;
}

export function blocksOf(page: string): Block[] {
  const fences = fs.readFileSync(packageFile(page), 'utf8').matchAll(/^```(.*)\n([\s\S]*?)^```$/gm);
  return Array.from(fences, ([, kind, text]) => ({
    kind,
    text,
    file: /^(?:\/\/|<!--) ([\w/.-]+\.\w+)(?: -->)?\n/.exec(text)?.[1],
  }));
}
