import fs from 'node:fs';

/** SQLite would make a database that all users can read. It gives its other files the mode of this one. */
export function createPrivately(file: string): void {
  if (file === ':memory:') return;
  try {
    // Never open one that exists: closing it would lift the locks that this process holds on it.
    fs.closeSync(fs.openSync(file, 'wx', 0o600));
  } catch {
    // It is there already, or opening it as a database will say what is wrong.
  }
}
