import type { Digest } from '../../../lib/digest.ts';
import { DIGEST_CONTENT_LIMIT, type PageContent } from '../../../lib/services/site.ts';
import { findEdits } from './edits.ts';
import { type ContentChange, checkLoad, firstChanges, noContentFor, writeBody } from './format.ts';
import { growthBy, moveBetween } from './moves.ts';
import type { Difference } from './schema.ts';
import { serializeContent } from './version.ts';
import { serializeWire, sizeOf, toWire, type WireContent } from './wire-form.ts';

export interface Twin {
  url: string;
  version: string;
}

/** What the receiver has already, for differences to build on. */
export interface Bases {
  /** By version. */
  contents: Map<string, PageContent>;
  /** For a version in the digest, a page with the same text. */
  twins: Map<string, Twin>;
}

/** How long the search for edits may take. */
const SEARCH_MS = { page: 250, digest: 3000 };

interface Candidate extends Omit<Difference, 'edits'> {
  content: PageContent | undefined;
}

/** Writes each page in its shortest form: whole, or as a difference from its base or from a page with its text. */
export function pack(digest: Digest, contents: Map<string, PageContent>, bases: Bases): Uint8Array {
  const changes = firstChanges(digest);
  const sizes = new Map<string, number>();
  const earlier = new Map<string, { index: number; url: string; content: PageContent }>();
  const chooser = new Chooser();

  function candidatesFor({ url, version, base }: ContentChange, { text }: PageContent, index: number): Candidate[] {
    const own = { content: base === undefined ? undefined : bases.contents.get(base) };
    const near = earlier.get(text);
    if (near) return [own, { content: near.content, on: index - near.index, move: moveBetween(near.url, url) }];
    const far = bases.twins.get(version);
    if (!far) return [own];
    return [own, { content: bases.contents.get(far.version), on: far.version, move: moveBetween(far.url, url) }];
  }

  const pages = changes.map((change, index) => {
    const content = contents.get(change.version);
    if (!content) throw noContentFor(change);
    const wire = toWire(content);
    sizes.set(change.version, sizeOf(content, serializeContent(content)));
    const difference = chooser.shortest(wire, candidatesFor(change, content, index));
    earlier.set(content.text, { index, url: change.url, content });
    if (!difference || difference.on !== undefined) change.base = undefined;
    return difference ?? wire;
  });
  checkLoad(digest, sizes);

  // A base is 12 bytes that do not compress, so one that nothing builds on stays behind.
  const firsts = new Set(changes);
  for (const change of digest.changes) if (change.change !== 'removed' && !firsts.has(change)) change.base = undefined;
  return writeBody({ digest, pages });
}

/** Chooses the differences of one digest, within its time, and within what the receiver will go through. */
class Chooser {
  readonly #deadline = performance.now() + SEARCH_MS.digest;
  #allowance = DIGEST_CONTENT_LIMIT;

  /** Undefined if the whole page is as short. */
  shortest(wire: WireContent, candidates: Candidate[]): Difference | undefined {
    if (!candidates.some(({ content }) => content)) return undefined;
    const serialized = serializeContent(wire);
    let best: { difference?: Difference; length: number; cost: number } = { length: serialized.length, cost: 0 };
    for (const { content, on, move } of candidates) {
      if (!content) continue;
      const unmoved = serializeWire(content);
      const cost = unmoved.length + growthBy(move, content);
      if (cost > this.#allowance) continue;
      const deadline = Math.min(this.#deadline, performance.now() + SEARCH_MS.page);
      const difference = {
        on,
        move,
        edits: findEdits(move ? serializeWire(content, move) : unmoved, serialized, deadline),
      };
      // A move is not counted: it is much the same for every page, and so compresses to nearly nothing.
      const { length } = JSON.stringify(difference.edits);
      if (length <= best.length) best = { difference, length, cost };
    }
    this.#allowance -= best.cost;
    return best.difference;
  }
}
