import { ABSENCE_REASONS } from '../../../lib/services/site.ts';

/** A detector's words for an absent page are those for a web host, which keeps the cause to itself. A crawl knows more. */
export function crawlsReason(reason: string, isFound?: boolean): string {
  if (reason === ABSENCE_REASONS.excluded) return 'its host has not given it, and new pages wait for its host';
  if (reason !== ABSENCE_REASONS.missing) return reason;
  const [unknown, refused] = ['no link or sitemap has led the crawl to it', 'it does not exist, or is not public'];
  if (isFound === undefined) return `${unknown}, or ${refused}`;
  return isFound ? `its site answered that ${refused}` : unknown;
}
