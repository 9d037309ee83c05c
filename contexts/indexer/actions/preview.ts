import { diffArrays } from 'diff';
import type { WatchRules } from '../../../lib/digest.ts';
import type { PageContent } from '../../../lib/services/site.ts';
import { grouped } from '../../common/figures.ts';
import type { Detectors } from '../detectors/detectors.ts';
import type { Preview } from '../reports/reports.ts';
import type { Watch } from '../repository/repository.ts';
import { CRAWL } from '../repository/routing.ts';
import { crawlsReason } from './crawls-reason.ts';

/** Comparing holds up the server. */
const DIFF_LIMIT_MS = 300;

/** One page as these rules would make it, beside the page without any rules. Nothing is changed. */
export async function previewPage(
  detectors: Detectors,
  watch: Watch,
  url: string,
  rules: WatchRules,
): Promise<Preview> {
  const read = async (under: WatchRules): Promise<PageContent> => {
    const seen = await detectors.examine(watch, url, under);
    if (!('reason' in seen)) return seen.content;
    throw new Error(`${url} would not be indexed: ${watch.host === CRAWL ? crawlsReason(seen.reason) : seen.reason}.`);
  };
  const kept = await read(rules);
  const whole = await read({});
  const keptLinks = new Set(kept.links);
  return {
    url,
    rules,
    ...kept,
    removed: (['title', 'description', 'text'] as const).flatMap((field) => takenFrom(whole[field], kept[field])),
    removedLinks: whole.links.filter((link) => !keptLinks.has(link)),
  };
}

/** The runs of words in `whole` that `kept` lacks. */
function takenFrom(whole: string, kept: string): string[] {
  if (kept === '') return whole === '' ? [] : [whole];
  const [all, left] = [whole.split(' '), kept.split(' ')];
  const parts = diffArrays(all, left, { timeout: DIFF_LIMIT_MS });
  if (!parts) return [`(${grouped(all.length - left.length)} words, too many to pick out)`];
  return parts.filter(({ removed }) => removed).map(({ value }) => value.join(' '));
}
