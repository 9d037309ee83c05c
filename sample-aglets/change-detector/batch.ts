import type { Finding } from './record.ts';

/** What one step takes on. Larger digests compress better, but hold up the indexer for longer. */
export const BATCH = { pages: 256, bytes: 4_000_000, ms: 2500 };

/** Split findings so that the pages of each part fit in one digest. There is always at least one part. */
export function inParts(findings: Finding[]): Finding[][] {
  const parts: Finding[][] = [[]];
  let bytes = 0;
  for (const finding of findings) {
    if (bytes > 0 && bytes + finding.size > BATCH.bytes) {
      parts.push([]);
      bytes = 0;
    }
    parts.at(-1)?.push(finding);
    bytes += finding.size;
  }
  return parts;
}
