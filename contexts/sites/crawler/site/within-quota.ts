import type { ReadingRules } from '../../../../lib/services/site.ts';
import { FAILED_LOOK, type PageReport, type Target } from '../../reader/jobs.ts';
import { SiteInspector } from '../../service/site-inspector.ts';
import type { CopySource } from '../../sources/page-source.ts';
import type { Fetched, StoredAnswer } from '../../sources/web-server/stored-answer.ts';
import { leastBytesOf } from '../store/usage-schema.ts';
import type { CrawlParts } from './crawl-parts.ts';

// What there is no room for counts as a failure: the index keeps what it had, and the next visit tries again.

/** An answer may always grow by this much, so that a new `noindex` is seen. */
const SLIGHT_GROWTH = 1024;

/** For a page's answer, inside the commit that is to store it. */
export function answerWithinQuota(parts: CrawlParts, url: string, fetched: Fetched, before?: StoredAnswer): Fetched {
  const { quota, copies, catalogue } = parts;
  const keepsBody = !fetched.packed && fetched.kept.answer?.status === 'found';
  const growth = sizeOf(fetched) - sizeOf({ kept: before ?? {} }) - (keepsBody ? 0 : copies.bodySize(url));
  const failure =
    growth > SLIGHT_GROWTH && quota.refusal(growth, catalogue.get(url)?.isPage ? 'knownPage' : 'newcomer');
  return failure ? { kept: { ...before, failure } } : fetched;
}

/** However little a sitemap grows, all its URLs may be new. */
export function sitemapWithinQuota({ quota }: CrawlParts, fetched: Fetched, before?: StoredAnswer): Fetched {
  const failure = fetched.packed && quota.refusal(sizeOf(fetched), 'newcomer');
  return failure ? { kept: { ...before, failure } } : fetched;
}

function sizeOf({ kept, packed }: Fetched): number {
  return JSON.stringify(kept).length + (packed?.length ?? 0);
}

/** Reads a crawl's pages. A body that packs into a few kilobytes can hold megabytes of text and links. */
export class InspectorWithinQuota extends SiteInspector {
  readonly #parts: CrawlParts;

  constructor(parts: CrawlParts, source: CopySource) {
    super(parts.thread, source);
    this.#parts = parts;
  }

  override async *read<Item extends Target>(
    targets: Item[],
    rules: ReadingRules,
  ): AsyncGenerator<[Item, PageReport][]> {
    const { quota, catalogue } = this.#parts;
    // Reports are stored after they have left here, so the quota does not know yet of the last ones.
    let used = 0;
    const admitted = new Set<string>();
    for await (const reports of super.read(targets, rules)) {
      used = Math.max(used, quota.bytes);
      yield reports.map(([target, report]) => {
        const urls = report.leadsTo?.filter((url) => !admitted.has(url) && !catalogue.get(url)) ?? [];
        const bytes = this.#newTextIn(report) + urls.reduce((sum, url) => sum + leastBytesOf(url), 0);
        const reason = bytes > 0 && quota.refusal(bytes, target.isPage ? 'knownPage' : 'newcomer', used);
        if (reason) return [target, refused(report, reason)];
        used += bytes;
        for (const url of urls) admitted.add(url);
        return [target, report];
      });
    }
  }

  #newTextIn({ verdict, content = '' }: PageReport): number {
    return verdict?.status === 'page' && !this.#parts.copies.hasContent(verdict.version)
      ? Buffer.byteLength(content)
      : 0;
  }
}

/** That a URL is no page stands, and only its links are left out. */
function refused({ verdict }: PageReport, reason: string): PageReport {
  return { look: FAILED_LOOK, verdict: verdict?.status === 'absent' ? verdict : { status: 'failed', reason } };
}
