import fs from 'node:fs';
import path from 'node:path';
import { Database, type DatabaseOptions } from './database.ts';
import { DamagedFile, isDamage } from './storage-errors.ts';

/** Reading a larger file through would hold up the start. Damage in it is found when it is met. */
const MAX_CHECKED_BYTES = 64 * 2 ** 20;

/**
 * Opens a database whose loss costs only work, and begins with an empty one if it is damaged.
 * Its users keep much of it in memory, so damage that is met later is noted for the next start.
 */
export function openRebuildable(file: string, options: DatabaseOptions, warn: (text: string) => void): Database {
  const note = `${file}-damaged`;
  const onDamage = (): string => {
    fs.writeFileSync(note, '', { mode: 0o600 });
    return 'Restart its server, which then makes it anew.';
  };
  const open = (): Database => new Database(file, { ...options, onDamage });
  const sound = fs.existsSync(note) ? undefined : openIfSound(file, open);
  if (sound) return sound;
  warn(
    `${path.basename(file)} is damaged, and is made anew by reading its sites again. If this happens again, check the disk.`,
  );
  deleteDatabase(file);
  fs.rmSync(note, { force: true });
  return open();
}

export function deleteDatabase(file: string): void {
  // The log goes first: beside a new file it would be taken for that one's.
  for (const suffix of ['-wal', '-shm', '-journal', '']) fs.rmSync(file + suffix, { force: true });
}

function openIfSound(file: string, open: () => Database): Database | undefined {
  let database: Database | undefined;
  try {
    database = open();
    if ((fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0) > MAX_CHECKED_BYTES) return database;
    if (database.get<{ quick_check: string }>('PRAGMA quick_check(1)')?.quick_check === 'ok') return database;
  } catch (error) {
    if (!(error instanceof DamagedFile || isDamage((error as Error).cause))) throw error;
  }
  database?.close();
  return undefined;
}
