import { withIds } from '../../../atp/addresses/key-address.ts';
import { WELL_KNOWN_PATH } from '../../../atp/addresses/well-known.ts';
import type { Reach } from '../../sites/crawler/fetching/fetcher.ts';

/** The host of a watch whose detector stays at home. */
export const CRAWL = 'crawl';
export const NO_OFFER = `it offers no aglet server in ${WELL_KNOWN_PATH}`;

/** What the operator has said of a site's route, and what has become of that. */
export interface Routing {
  /** `--pull`, `--via`, or neither. */
  choice: 'crawl' | 'named' | 'offered';
  /** The aglet server that the operator has named. */
  named?: string;
  forbidsCrawl?: boolean;
  /** The pause between a crawl's requests. */
  delayMs?: number;
  /** A crawl's budget: the most pages, and a rate such as `500/hour`. */
  maxPages?: number;
  maxRequests?: string;
  /** `named` if the site was private when the operator named it. */
  reach: Reach;
  /** Why it is crawled, though the operator has not asked for that. */
  reason?: string;
  /** Of a crawl: whether the site has an aglet server, so that only that server's pages are fetched. */
  standsIn?: boolean;
  /** When it last moved by itself, and how often its aglet server has let it down lately. */
  movedAt?: number;
  setbacks?: number;
  /** Whether it has come from a crawl, and goes back if its host lacks any of the pages. */
  isOnTrial?: boolean;
  /** A page that its host was found to lack. */
  unseen?: string;
}

/** A watch of format 1 shows it only by the reason for its crawl. */
export function isStandIn({ host, routing }: { host: string; routing?: Routing }): boolean {
  if (host !== CRAWL || !routing) return false;
  return routing.standsIn ?? (routing.choice !== 'crawl' && routing.reason !== NO_OFFER);
}

/** Where a detector is, for a sentence. */
export function placeOf(host: string): string {
  return host === CRAWL ? 'on this indexer' : `at ${host}`;
}

export function whyThisRoute({ host, routing }: { host: string; routing?: Routing }): string {
  if (host === CRAWL) return routing?.reason ?? 'you asked for --pull';
  return `${routing?.choice === 'offered' ? 'the site offers' : 'you named'} the aglet server ${withIds(host)}`;
}
