import fs from 'node:fs';
import path from 'node:path';

/** As shared folders of virtual machines and some network file systems answer. */
const CANNOT_FLUSH_FOLDERS = ['EINVAL', 'ENOTSUP', 'ENOSYS', 'EBADF'];

/** A copy that only this user can read, and that is on disk. */
export function copyPrivately(from: string, to: string): void {
  fs.mkdirSync(path.dirname(to), { recursive: true, mode: 0o700 });
  fs.copyFileSync(from, to);
  fs.chmodSync(to, 0o600);
  flush(to);
}

/** A folder's entries survive a power cut only once the folder itself is flushed. Not every system can do that. */
export function flush(fileOrFolder: string): void {
  const isFolder = fs.statSync(fileOrFolder).isDirectory();
  if (isFolder && process.platform === 'win32') return;
  const descriptor = fs.openSync(fileOrFolder, isFolder ? 'r' : 'r+');
  try {
    fs.fsyncSync(descriptor);
  } catch (error) {
    if (!isFolder || !CANNOT_FLUSH_FOLDERS.includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  } finally {
    fs.closeSync(descriptor);
  }
}

/** Whether `inner` is `outer` or lies under it, by whatever links. Neither need exist. */
export function isWithin(inner: string, outer: string): boolean {
  return `${realPath(inner)}${path.sep}`.startsWith(path.join(realPath(outer), path.sep));
}

function realPath(name: string): string {
  return fs.existsSync(name) ? fs.realpathSync(name) : path.join(realPath(path.dirname(name)), path.basename(name));
}
