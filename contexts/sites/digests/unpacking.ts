import type { Digest } from '../../../lib/digest.ts';
import { DIGEST_CONTENT_LIMIT, type PageContent } from '../../../lib/services/site.ts';
import { applyEdits } from './edits.ts';
import { checkLoad, firstChanges, noContentFor, tooLarge } from './format.ts';
import { growthBy } from './moves.ts';
import { type Body, type Difference, parseWire, readBody } from './schema.ts';
import { serializeContent, versionOfSerialized } from './version.ts';
import { fromWire, serializeWire, sizeOf, type WireContent } from './wire-form.ts';

export interface PackedDigest {
  digest: Digest;
  /** The content of every added or modified page, by version. */
  contents: Map<string, PageContent>;
  /** The URLs whose differences did not fit what the receiver has. Their changes are not in `digest`. */
  unfit?: string[];
}

/** A digest that has been read and checked, and the versions that it builds on. */
export interface Needs {
  body: Body;
  versions: string[];
}

/** Unpacks a digest that needs no bases. For any other, says which to give to `rebuild`. */
export function unpack(bytes: Uint8Array): PackedDigest | Needs {
  const body = readBody(bytes);
  const versions = firstChanges(body.digest).flatMap(({ base }, index) => {
    const page = body.pages[index];
    const on = page && 'edits' in page ? (page.on ?? base) : undefined;
    return typeof on === 'string' ? [on] : [];
  });
  return versions.length > 0 ? { body, versions: [...new Set(versions)] } : rebuild(body, new Map());
}

export function rebuild({ digest, pages }: Body, bases: Map<string, PageContent>): PackedDigest {
  const contents = new Map<string, PageContent>();
  const sizes = new Map<string, number>();
  const firsts = firstChanges(digest);
  let allowance = DIGEST_CONTENT_LIMIT;
  let load = 0;

  /** Every use of a base is charged before the work is done, so a short digest cannot ask for much of it. */
  function patched(base: PageContent | undefined, { move, edits }: Difference): WireContent | undefined {
    if (!base) return undefined;
    const unmoved = serializeWire(base);
    allowance -= unmoved.length + growthBy(move, base);
    if (allowance < 0) throw tooLarge(DIGEST_CONTENT_LIMIT);
    return parseWire(applyEdits(move ? serializeWire(base, move) : unmoved, edits) ?? '');
  }

  function baseAt(on: string | number | undefined, index: number): PageContent | undefined {
    if (typeof on === 'string') return bases.get(on);
    const earlier = on === undefined ? undefined : firsts[index - on];
    return earlier && contents.get(earlier.version);
  }

  for (const [index, change] of firsts.entries()) {
    const page = pages[index];
    if (!page) throw noContentFor(change);
    const wire = 'edits' in page ? patched(baseAt(page.on ?? change.base, index), page) : page;
    const content = wire && fromWire(wire);
    const serialized = content ? serializeContent(content) : '';
    if (content && versionOfSerialized(serialized) === change.version) {
      contents.set(change.version, content);
      const size = sizeOf(content, serialized);
      sizes.set(change.version, size);
      // Marks take more room here than on the wire.
      load += size;
      if (load > DIGEST_CONTENT_LIMIT) throw tooLarge(DIGEST_CONTENT_LIMIT);
    } else if (!('edits' in page)) throw noContentFor(change);
  }
  checkLoad(digest, sizes);

  const fits = (change: Digest['changes'][number]): boolean =>
    change.change === 'removed' || contents.has(change.version);
  const unfit = digest.changes.filter((change) => !fits(change)).map(({ url }) => url);
  if (unfit.length === 0) return { digest, contents };
  return { digest: { ...digest, changes: digest.changes.filter(fits) }, contents, unfit };
}
