import type { Digest } from '../../../lib/digest.ts';
import type { PageContent } from '../../../lib/services/site.ts';
import type { Bases } from '../digests/codec.ts';
import { firstChanges } from '../digests/format.ts';
import { likenessOf } from '../digests/version.ts';
import type { Deliveries } from './deliveries.ts';
import type { ReadingStore } from './reading-store.ts';

/** All that goes into packing one digest for one owner. */
export interface PackingInput {
  contents: Map<string, PageContent>;
  bases: Bases;
  /** By version, for the record of deliveries. */
  likenesses: Map<string, string>;
}

export async function gatherPackingInput(
  digest: Digest,
  owner: string,
  readings: ReadingStore,
  deliveries: Deliveries,
): Promise<PackingInput> {
  for (const change of digest.changes) {
    if (change.change === 'removed' || change.rereads) continue;
    const earlier = readings.earlierVersionsOf(change.url).filter((version) => version === (change.base ?? version));
    if (earlier.length > 0) change.rereads = earlier;
  }
  const changes = firstChanges(digest);
  const loaded = await readings.load(changes.map(({ version }) => version));
  const contents = new Map(changes.map(({ version }, index) => [version, loaded[index] as PageContent]));
  const likenesses = new Map<string, string>();
  for (const [version, content] of contents) {
    const likeness = likenessOf(content);
    if (likeness) likenesses.set(version, likeness);
  }
  const twins = deliveries.twinsFor(owner, digest, likenesses);
  const wanted = changes.flatMap(({ version, base }) => [base ?? [], twins.get(version)?.version ?? []].flat());
  return { contents, likenesses, bases: { twins, contents: await readings.loadAvailable([...new Set(wanted)]) } };
}
