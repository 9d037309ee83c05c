import { type ChangedUrls, exclusionOf, FutureReply, type PageReading, type Site, type WatchOrders } from 'aglets';
import { BATCH } from './batch.ts';
import type { Finding, PageRecord } from './record.ts';
import type { Reporter } from './reporter.ts';

/** How far a pass has come. */
interface Position {
  cursor: string;
  /** When the pass's survey began, if it has one. */
  surveyedAt?: number;
}

/** What one step has found, and the position after it. */
export interface Batch extends Position {
  findings: Finding[];
  /** `pending` if a crawl has yet to fetch what follows. */
  outcome: 'more' | 'pending' | 'finished';
  /** Whether the host did not know the cursor, and began its list again. */
  isRestart: boolean;
  /** Why the pass cannot end well. What it has found so far counts all the same. */
  fault?: string;
  /** When the oldest edit was made that the host has yet to list. */
  waitingSince?: number;
}

/** A stretch of the host's list, and what is at each of its URLs. */
interface Stretch extends ChangedUrls {
  readings: PageReading[];
  waitingSince?: number;
}

interface WalkParts {
  site: Site;
  orders: WatchOrders;
  record: PageRecord;
  reporter: Reporter;
}

/**
 * Goes through the host's list of URLs that may have changed, and finds how they differ from the record.
 * It holds nothing that must be kept: a new one only lacks the lead of having read ahead.
 */
export class Walk {
  readonly #parts: WalkParts;
  #ahead?: { cursor: string; stretch: FutureReply<Stretch> };

  constructor(parts: WalkParts) {
    this.#parts = parts;
  }

  async nextBatch({ cursor, surveyedAt }: Position): Promise<Batch> {
    const { orders, record, reporter } = this.#parts;
    const findings = new Map<string, Finding>();
    const deadline = Date.now() + BATCH.ms;
    let outcome: Batch['outcome'] = 'more';
    let isRestart = false;
    let waitingSince: number | undefined;
    let fault: string | undefined;
    while (outcome === 'more' && findings.size < BATCH.pages && Date.now() < deadline) {
      const stretch = await this.#takeStretch(cursor, deadline);
      if (!stretch) break;
      ({ cursor, waitingSince, fault } = stretch);
      isRestart ||= stretch.isRestart ?? false;
      surveyedAt = surveyTimeAfter(stretch, surveyedAt);
      if (fault) break;
      const isAtEnd = stretch.urls.length === 0 && !stretch.isPending;
      const readings = isAtEnd ? await this.#readLeftovers(findings, surveyedAt) : stretch.readings;
      // A page that is listed again may be back as it was.
      for (const { url } of readings) findings.delete(url);
      for (const finding of await this.#compare(readings, stretch.remaining)) findings.set(finding.url, finding);
      if (stretch.progress) reporter.progress = stretch.progress;
      if (stretch.isPending) outcome = 'pending';
      else if (readings.length === 0) {
        await record.addFlaws(findings, stretch.flaws ?? [], reporter.isAwaited);
        outcome = 'finished';
      }
    }
    if (outcome === 'more' && !fault && !orders.isCrawl) this.#readAhead(cursor);
    return { findings: [...findings.values()], outcome, isRestart, cursor, surveyedAt, waitingSince, fault };
  }

  /** The host parses what follows while it packs this batch. */
  #readAhead(cursor: string): FutureReply<Stretch> {
    if (this.#ahead?.cursor !== cursor) this.#ahead = { cursor, stretch: new FutureReply(this.#readStretch(cursor)) };
    return this.#ahead.stretch;
  }

  /** A host may hold a read for as long as a deploy lasts. The step ends without it, so that the indexer can be told. */
  async #takeStretch(cursor: string, deadline: number): Promise<Stretch | undefined> {
    const stretch = this.#readAhead(cursor);
    await stretch.waitForReply(this.#parts.orders.isCrawl ? 0 : Math.max(deadline - Date.now(), 1));
    if (!stretch.isAvailable()) return undefined;
    this.#ahead = undefined;
    return stretch.getReply();
  }

  async #readStretch(cursor: string): Promise<Stretch> {
    const listed = await this.#parts.site.changedSince(cursor, BATCH.pages);
    const waitingSince = listed.waitingMs === undefined ? undefined : Date.now() - listed.waitingMs;
    return { ...listed, waitingSince, readings: await this.#read(listed.urls) };
  }

  /** Pages that the indexer has and that a whole walk has not met. After a failure they may only be out of reach. */
  async #readLeftovers(found: Map<string, Finding>, surveyedAt?: number): Promise<PageReading[]> {
    const { orders, record } = this.#parts;
    // Where missing pages are spared, reading them risks nothing, and shows those that are excluded.
    const isSafe = orders.keepsUnseen ? surveyedAt !== undefined : isWholeWalk(record, [...found.values()], surveyedAt);
    if (!isSafe) return [];
    const urls = (await record.leftovers(found.size + BATCH.pages)).filter((url) => !found.has(url));
    return this.#read(urls.slice(0, BATCH.pages));
  }

  /** Excluded pages are read too, since their links may lead to included ones. */
  async #read(urls: string[]): Promise<PageReading[]> {
    const { site, orders } = this.#parts;
    return urls.length > 0 ? site.read(urls, orders.rules) : [];
  }

  async #compare(readings: PageReading[], remaining: number): Promise<Finding[]> {
    if (readings.length === 0) return [];
    const { orders, record, reporter } = this.#parts;
    reporter.progress = { checked: reporter.progress.checked + readings.length, remaining };
    const seen = orders.keepsUnseen ? await record.sparingInherited(readings) : readings;
    // The indexer knows its own rules. A cause would hide the page from overlapping sites too.
    const asWanted = (reading: PageReading): PageReading =>
      exclusionOf(reading.url, orders.rules) ? { url: reading.url, status: 'absent', reason: 'missing' } : reading;
    return record.compare(seen.map(asWanted), reporter.isAwaited);
  }
}

/** Whether a walk that ends with these findings has met every page of the site. */
export function isWholeWalk(record: PageRecord, findings: Finding[], surveyedAt?: number): boolean {
  return surveyedAt !== undefined && !record.hasBlindSpotsAfter(findings);
}

/** A crawl also begins passes by itself. One that a budget cuts short shows nothing about what it has not met. */
function surveyTimeAfter({ surveyedAt, isPartial }: Stretch, before?: number): number | undefined {
  if (isPartial) return undefined;
  return surveyedAt ? Math.min(before ?? surveyedAt, surveyedAt) : before;
}
