import { type Bases, type PackedDigest, packDigest } from '../../contexts/sites/digests/codec.ts';
import { serializeContent } from '../../contexts/sites/digests/version.ts';
import type { PageContent } from '../../lib/services/site.ts';

export function serializeAll(contents: Map<string, PageContent>): Map<string, Uint8Array> {
  return new Map(Array.from(contents, ([version, content]) => [version, Buffer.from(serializeContent(content))]));
}

/** The reverse of `decodeDigest`. */
export async function encodeDigest({ digest, contents }: PackedDigest, bases?: Bases): Promise<Uint8Array> {
  return packDigest(digest, serializeAll(contents), bases);
}
