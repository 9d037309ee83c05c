import { createHash } from 'node:crypto';
import { isRestricted } from '../robots/robots-tags.ts';
import type { Clearance, Labels } from '../sources/page-source.ts';

// A body's fingerprint begins with its hash, as format 1 stored it. A hash of its further labels and its `guards` may
// follow, and then, for a file, what its web server has said of it, as a mark.

const HASH_LENGTH = 43;
const OF_A_BODY = /^([\w-]{43}|[\w-]{86})(?:\|(.*))?$/s;

export function fingerprintOf(bytes: Uint8Array, labels?: Labels, guards = ''): string {
  const { charset, noindex, nofollow, ...further } = labels ?? {};
  const hash = createHash('sha256').update(bytes).update(JSON.stringify({ charset, noindex, nofollow }));
  const rest = JSON.stringify(further).slice(1, -1) + guards;
  return hash.digest('base64url') + (rest && createHash('sha256').update(rest).digest('base64url'));
}

/** Whether both are of files that differ, with the same labels, guards and mark. */
export function differsInBytesAlone(one: string, other: string): boolean {
  return one !== other && OF_A_BODY.test(one) && one.slice(HASH_LENGTH) === other.slice(HASH_LENGTH);
}

/** Undefined if it is not a body's. */
export function markIn(fingerprint = ''): string | undefined {
  const parts = OF_A_BODY.exec(fingerprint);
  return parts ? (parts[2] ?? '') : undefined;
}

export function withMark(fingerprint: string, mark = ''): string {
  const [, hash = fingerprint] = OF_A_BODY.exec(fingerprint) ?? [];
  return mark ? `${hash}|${mark}` : hash;
}

/** Empty for an answer that adds nothing to the file. */
export function markFor(answer: Clearance): string {
  if (answer.status === 'public') {
    const { labels } = answer;
    return labels.charset || labels.isXml || isRestricted(labels) ? JSON.stringify(labels) : '';
  }
  if (answer.status === 'missing' && answer.isCatchAll) return 'catch-all';
  const address = answer.status === 'private' ? answer.signIn : 'location' in answer && answer.location;
  return address ? `${answer.status} ${address}` : answer.status;
}
