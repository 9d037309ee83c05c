import fs from 'node:fs';
import path from 'node:path';
import type { Command } from 'commander';
import { shellWord } from '../../common/shell-word.ts';
import { warn } from '../terminal/terminal.ts';
import { folderOf } from './options.ts';

/** A command that root runs on a service's data folder can leave files that the service cannot open. */
export function warnOfRootFiles(program: Command): void {
  if (process.getuid?.() !== 0) return;
  let before: string[] = [];
  program.hook('preAction', (_program, command) => {
    before = rootFilesIn(folderOf(command.opts()).path);
  });
  program.hook('postAction', (_program, command) => {
    const folder = folderOf(command.opts()).path;
    const added = rootFilesIn(folder).filter((name) => !before.includes(name));
    if (added.length === 0) return;
    const { uid, gid } = fs.statSync(folder);
    warn(
      `warning: The folder's user cannot open what root has just written there: ${added.join(', ')}. ` +
        `Run: chown -R ${uid}:${gid} ${shellWord(folder)}`,
    );
  });
}

/** None if the folder is root's own, or is not there. */
function rootFilesIn(folder: string): string[] {
  try {
    if (fs.statSync(folder).uid === 0) return [];
    const isRoots = (name: string): boolean =>
      fs.lstatSync(path.join(folder, name), { throwIfNoEntry: false })?.uid === 0;
    return fs.readdirSync(folder).filter(isRoots);
  } catch {
    return [];
  }
}
