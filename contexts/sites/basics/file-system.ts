import fs from 'node:fs/promises';

/** Linux's numbers for NFS, three kinds of SMB, 9P and Ceph. */
const NETWORK_TYPES = new Set([0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x01021997, 0xc36400]);
/** A program answers for it, from anywhere. */
const FUSE_TYPE = 0x65735546;

/** Where a folder's files are kept. Only Linux tells. */
export async function storageOf(folder: string): Promise<'local' | 'network' | 'unknown'> {
  const stats = process.platform === 'linux' ? await fs.statfs(folder).catch(() => undefined) : undefined;
  if (!stats || stats.type === FUSE_TYPE) return 'unknown';
  return NETWORK_TYPES.has(stats.type) ? 'network' : 'local';
}

export function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? '';
}

export function isGone(error: unknown): boolean {
  return ['ENOENT', 'ENOTDIR', 'ELOOP', 'ENAMETOOLONG'].includes(codeOf(error));
}

export function isForbidden(error: unknown): boolean {
  return ['EACCES', 'EPERM'].includes(codeOf(error));
}
