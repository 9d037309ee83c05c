import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../../lib/error-record.ts';
import { copyPrivately, flush, isWithin } from '../../common/files.ts';
import { releaseClosedDatabases } from '../../common/sqlite/closed-files.ts';
import { SAFETY_COPY } from '../../common/sqlite/migrations.ts';
import type { DataFolder } from '../../server/data-folder.ts';
import { type Manifest, writeManifest } from './manifest.ts';
import { copyDatabases } from './snapshots.ts';

/** What belongs to one run of a server, is a cache or a draft, or was set aside by a restore. */
const TRANSIENT =
  /^(lock|control\.json.*|keys\.json\..*|.*\.db-(wal|shm|journal|pages|damaged)|restore\.draft|replaced-.*)$/;

/** Copy a data folder, whether or not its server runs, into a new folder. That appears whole, or not at all. */
export async function backUp(folder: DataFolder, target: string): Promise<Manifest> {
  const destination = path.resolve(target);
  if (!folder.hasKeys() || !fs.existsSync(path.join(folder.path, 'aglets.db')))
    throw new Error(`No server has used ${folder.path}, so there is nothing to back up. Name its folder with --data.`);
  const { owner } = folder.identity();
  if (isWithin(destination, folder.path))
    throw new Error(`${destination} lies in the data folder, and would be lost with it. Choose a place outside.`);
  if (fs.existsSync(destination) && !isEmptyFolder(destination))
    throw new Error(`${destination} exists already. Give each backup a new name, such as one with the date.`);

  let draft: string | undefined;
  try {
    fs.mkdirSync(path.dirname(destination), { recursive: true, mode: 0o700 });
    draft = fs.mkdtempSync(`${destination}.draft-`);
    const names = fs
      .readdirSync(folder.path)
      .filter((name) => !TRANSIENT.test(name) && !SAFETY_COPY.test(name))
      .flatMap((name) => filesIn(folder.path, name));
    const databases = names.filter((name) => /^[^/]+\.db$/.test(name));
    const createdAt = new Date();
    const leftOut = await copyDatabases(folder.path, draft, databases);
    for (const name of names)
      if (!databases.includes(name)) copyPrivately(path.join(folder.path, name), path.join(draft, name));
    const copied = names.filter((name) => !leftOut.includes(name));
    const manifest = await writeManifest(draft, owner, createdAt, copied);
    flush(draft);
    await releaseClosedDatabases();
    fs.renameSync(draft, destination);
    flush(path.dirname(destination));
    return manifest;
  } catch (cause) {
    await releaseClosedDatabases();
    if (draft) fs.rmSync(draft, { recursive: true, force: true });
    throw new Error(`No backup was made in ${destination}. ${messageOf(cause)}`, { cause });
  }
}

function isEmptyFolder(name: string): boolean {
  return fs.lstatSync(name).isDirectory() && fs.readdirSync(name).length === 0;
}

/** A link to a file, such as a config file kept elsewhere, counts as that file. A link to a folder is not followed. */
function filesIn(root: string, name: string): string[] {
  const full = path.join(root, name);
  if (fs.lstatSync(full).isDirectory()) return fs.readdirSync(full).flatMap((each) => filesIn(root, `${name}/${each}`));
  return fs.statSync(full, { throwIfNoEntry: false })?.isFile() ? [name] : [];
}
