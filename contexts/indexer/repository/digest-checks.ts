import type { Digest } from '../../../lib/digest.ts';
import type { PageContent } from '../../../lib/services/site.ts';
import type { PackedDigest } from '../../sites/digests/codec.ts';
import type { RefusalReason, WatchState } from './repository.ts';
import { isInside, mayLeadOut } from './territory.ts';

interface Refusal {
  applied: false;
  reason: RefusalReason;
  detail: string;
  fault?: string;
}

export const RESTORED_FAULT = 'the index was lost, or restored from a backup';

const MAX_QUOTED_LENGTH = 200;

function refusal(reason: RefusalReason, { site, epoch, seq }: Digest, why: string): Refusal {
  return { applied: false, reason, detail: `Digest ${seq} of epoch ${epoch} for ${site} ${why}.` };
}

export function staleRefusal(digest: Digest): Refusal {
  return refusal('stale', digest, 'belongs to no present watch');
}

/** Why the watch cannot take this digest next, if it cannot. */
export function findRefusal(digest: Digest, sender: string, { watch, seq, fault }: WatchState): Refusal | undefined {
  if (sender !== watch.agletId) {
    return refusal('foreign', digest, `came from aglet ${sender}, but the site's detector is ${watch.agletId}`);
  }
  if (fault) return { ...refusal('faulty', digest, 'came from a detector that is out of step'), fault };
  if (digest.seq <= seq) {
    // Only the last one can be offered twice. An earlier number would hide new changes until the count had caught up.
    const fault = digest.seq < seq ? 'its detector has gone back, as one from a backup does' : undefined;
    return { ...refusal('duplicate', digest, 'was applied before'), ...(fault && { fault }) };
  }
  if (digest.seq > seq + 1) {
    return { ...refusal('gap', digest, `came while digest ${seq + 1} is missing`), fault: 'a digest was lost' };
  }
  const stray =
    [...digest.changes, ...digest.failures].find(({ url }) => !isInside(watch.site, url)) ??
    digest.changes.find(({ change, url }) => change !== 'removed' && mayLeadOut(watch.site, url));
  if (!stray) return undefined;
  // The detector will not send it again, so this leaves a gap as well.
  const why = `names ${JSON.stringify(stray.url.slice(0, MAX_QUOTED_LENGTH))}, which is outside the site`;
  return { ...refusal('foreign', digest, why), fault: `a digest ${why}` };
}

/** Why the index is out of step after this digest, which has brought it to `checksum`, if it is. */
export function findFault({ digest, unfit = [] }: PackedDigest, checksum: number): string | undefined {
  if (digest.status === 'lost') return 'its host has lost its records of the site';
  if (unfit.length > 0) return `a difference did not fit the index's copy of ${unfit[0]}`;
  if ((digest.checksum ?? checksum) !== checksum) return 'the index does not hold the pages that the detector expects';
  return undefined;
}

export function contentFor({ contents }: PackedDigest, page: { url: string; version: string }): PageContent {
  const content = contents.get(page.version);
  if (!content) throw new Error(`The digest lacks the content of ${page.url}.`);
  return content;
}
