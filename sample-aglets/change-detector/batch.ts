import { type ChangedUrls, exclusionOf, type PageReading, type Site, type WatchRules } from 'aglets';
import type { Finding } from './record.ts';

/** What one step takes on. Larger digests compress better, but hold up the indexer for longer. */
export const BATCH = { pages: 256, bytes: 4_000_000, ms: 2500 };

/** A stretch of the host's list of URLs that may have changed, and what is at each. */
export interface Stretch extends ChangedUrls {
  readings: PageReading[];
}

export async function readStretch(site: Site, cursor: string, rules: WatchRules): Promise<Stretch> {
  const listed = await site.changedSince(cursor, BATCH.pages);
  return { ...listed, readings: await readPages(site, listed.urls, rules) };
}

/** Excluded pages are read too, since their links may lead to included ones. */
export async function readPages(site: Site, urls: string[], rules: WatchRules): Promise<PageReading[]> {
  return urls.length > 0 ? site.read(urls, rules) : [];
}

/** A page that the watch excludes counts as absent. */
export function asWanted(reading: PageReading, rules: WatchRules): PageReading {
  return exclusionOf(reading.url, rules) ? { url: reading.url, status: 'absent', reason: 'disallowed' } : reading;
}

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
