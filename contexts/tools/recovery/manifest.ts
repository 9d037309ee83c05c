import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { z } from 'zod';
import { MANIFEST_FILE } from '../../server/data-folder.ts';

const FORMAT = 1;

const isPlainPath = (name: string): boolean => name.split('/').every((part) => !/^\.{0,2}$|[\\\0]/.test(part));

const manifestSchema = z.object({
  format: z.literal(FORMAT),
  /** What `aglets id` prints for that server. */
  id: z.string(),
  createdAt: z.iso.datetime(),
  files: z
    .array(z.object({ name: z.string().refine(isPlainPath), size: z.int(), sha256: z.string() }))
    .refine((files) => ['keys.json', 'aglets.db'].every((needed) => files.some(({ name }) => name === needed))),
});

/** Says what a backup holds. */
export type Manifest = z.infer<typeof manifestSchema>;

export async function writeManifest(folder: string, id: string, createdAt: Date, names: string[]): Promise<Manifest> {
  const files: Manifest['files'] = [];
  for (const name of names) files.push(await describeFile(folder, name));
  const manifest: Manifest = { format: FORMAT, id, createdAt: createdAt.toISOString(), files };
  const text = `${JSON.stringify(manifest, null, 2)}\n`;
  fs.writeFileSync(path.join(folder, MANIFEST_FILE), text, { mode: 0o600, flush: true });
  return manifest;
}

export function readManifest(folder: string): Manifest {
  let content: unknown;
  try {
    content = JSON.parse(fs.readFileSync(path.join(folder, MANIFEST_FILE), 'utf8'));
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR')
      throw new Error(
        `${folder} is not a backup: it has no ${MANIFEST_FILE}. Give a folder that \`aglets backup\` made.`,
      );
    if (code) throw new Error(`The backup in ${folder} cannot be read (${code}). Run this as the user who made it.`);
  }
  const { data } = manifestSchema.safeParse(content);
  if (data) return data;
  if (z.object({ format: z.number().gt(FORMAT) }).safeParse(content).success)
    throw new Error(`The backup in ${folder} was made by a newer version. Upgrade aglets.`);
  throw damagedBackup(`its ${MANIFEST_FILE} cannot be understood`);
}

/** Throws unless `folder` holds every file of the manifest, as it was written. */
export async function checkFiles(folder: string, { files }: Manifest): Promise<void> {
  for (const { name, sha256 } of files) {
    if (!fs.existsSync(path.join(folder, name))) throw damagedBackup(`${name} is missing`);
    if ((await describeFile(folder, name)).sha256 !== sha256) throw damagedBackup(`${name} is not as it was written`);
  }
}

function damagedBackup(why: string): Error {
  return new Error(`The backup is damaged: ${why}. Use another copy of it, or an older backup.`);
}

async function describeFile(folder: string, name: string): Promise<Manifest['files'][number]> {
  const file = path.join(folder, name);
  const hash = createHash('sha256');
  await pipeline(fs.createReadStream(file), hash);
  return { name, size: fs.statSync(file).size, sha256: hash.digest('hex') };
}
