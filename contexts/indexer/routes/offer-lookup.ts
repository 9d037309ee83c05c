import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { type Offer, readOffer, WELL_KNOWN_PATH } from '../../../atp/addresses/well-known.ts';
import { messageOf } from '../../../lib/error-record.ts';
import { FetchError, type Fetcher, type Reach } from '../../sites/crawler/fetching/fetcher.ts';

export const LOOKUP_LIMITS = { maxBytes: 16 * 1024, timeoutMs: 10_000, redirects: 3 };

export class FailedLookup extends Error {}

export interface FoundOffer extends Offer {
  /** Only then may its address be a private one. */
  isSitePrivate: boolean;
}

/**
 * Ask a site which aglet server stands beside it. Undefined means that it offers none. It rejects when that cannot
 * be told: the site is down, or its document is faulty. Nothing is sent to the address in the offer.
 */
export async function lookUpOffer(
  site: string,
  fetcher: Pick<Fetcher, 'get' | 'allow'>,
  reach: Reach = 'public',
  limits = LOOKUP_LIMITS,
): Promise<FoundOffer | undefined> {
  const url = new URL(WELL_KNOWN_PATH, site);
  const leaveScope = fetcher.allow((place) => (isSameSite(url, place) ? reach : undefined));
  try {
    const offer = await follow(url, fetcher, limits);
    return offer && { ...offer, isSitePrivate: reach === 'named' };
  } catch (cause) {
    // A body of that size is a page that the site gives for any path.
    if (cause instanceof FetchError && cause.code === 'too-large') return undefined;
    throw new FailedLookup(`Cannot use ${url}: ${messageOf(cause).replace(/\.?$/, '.')}`, { cause });
  } finally {
    leaveScope();
  }
}

async function follow(
  url: URL,
  fetcher: Pick<Fetcher, 'get'>,
  limits: typeof LOOKUP_LIMITS,
): Promise<Offer | undefined> {
  const { maxBytes, timeoutMs: timeLimitMs, redirects } = limits;
  const { status, header, body } = await fetcher.get(url.href, { purpose: 'offer', timeLimitMs });
  if (status >= 500 || status === 408 || status === 429) throw new Error(`The site answered with HTTP ${status}`);
  const [location] = header('location');
  const next = status >= 300 && status < 400 && location ? URL.parse(location, url.href) : null;
  if (next && redirects > 0 && isSameSite(url, next))
    return follow(next, fetcher, { ...limits, redirects: redirects - 1 });
  if (status !== 200 || !body) return undefined;
  const text = legacyHookDecode(body.subarray(0, maxBytes));
  if (body.length > maxBytes && text.trimStart().startsWith('{'))
    throw new Error(`It is over the limit of ${maxBytes} bytes`);
  return readOffer(text);
}

/** The same origin, or its step up to HTTPS. Any other place could be one that the operator has not named. */
function isSameSite(from: URL, to: URL): boolean {
  return to.origin === from.origin || to.origin === `https://${from.hostname}`;
}
