import type fs from 'node:fs';

/** `fs.watch`, as far as it is used here. */
export type Watch = (
  folder: string,
  options: { persistent: boolean; recursive?: boolean },
  listener: (event: string, name: string | null) => void,
) => fs.FSWatcher;

/** A clock tick of the file system. Within one, a folder that is made again may get the same inode and birth time. */
const BIRTH_TICK_MS = 20;

/** Stays the same when a folder is only touched. Undefined if it could not be told from a successor. */
export function identityOf({ ino, birthtimeMs, mode, uid, gid }: fs.Stats): string | undefined {
  if (birthtimeMs === 0 || Date.now() - birthtimeMs < BIRTH_TICK_MS) return undefined;
  return [ino, birthtimeMs, mode, uid, gid].join(' ');
}
