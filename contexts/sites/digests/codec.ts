import { DIGEST_CONTENT_LIMIT, type PageContent } from '../../../lib/services/site.ts';
import type { Bases } from './packing.ts';
import { checkDigest } from './schema.ts';
import { inThread } from './thread.ts';
import type { Needs, PackedDigest } from './unpacking.ts';

export { DIGEST_SIZE_LIMIT } from './format.ts';
export { checkDigest } from './schema.ts';
export type { Bases, PackedDigest };

/** The content of a version that the receiver holds for this site, which a difference may build on. */
export type BaseLookup = (site: string, version: string) => Promise<PageContent | undefined>;

const NO_BASES: Bases = { contents: new Map(), twins: new Map() };
const LOOK_UP_BATCH = 64;

/** Rejects a digest that is malformed, lacks content or is too large, since no indexer would take it. */
export async function encodeDigest({ digest, contents }: PackedDigest, bases: Bases = NO_BASES): Promise<Uint8Array> {
  return inThread('pack', checkDigest(digest), contents, bases);
}

/**
 * Takes bytes from anyone. What it returns is well formed, and each content is what its version says.
 * A change keeps its `base` only if it came as a difference from that.
 */
export async function decodeDigest(bytes: Uint8Array, lookUp?: BaseLookup): Promise<PackedDigest> {
  const first = await inThread('unpack', bytes);
  if ('digest' in first) return first;
  return inThread('rebuild', first.body, lookUp ? await gather(first, lookUp) : new Map());
}

/** Stops at more than one digest may build on. */
async function gather({ body, versions }: Needs, lookUp: BaseLookup): Promise<Map<string, PageContent>> {
  const bases = new Map<string, PageContent>();
  let length = 0;
  for (const [index, version] of versions.entries()) {
    if (index % LOOK_UP_BATCH === LOOK_UP_BATCH - 1) await new Promise(setImmediate);
    const base = await lookUp(body.digest.site, version);
    if (!base) continue;
    bases.set(version, base);
    const { title, description, text, links, structure = '', html = '', fields } = base;
    length += [title, description, text, structure, html, JSON.stringify(fields ?? '')]
      .concat(links)
      .reduce((sum, field) => sum + field.length, 0);
    if (length > DIGEST_CONTENT_LIMIT) break;
  }
  return bases;
}
