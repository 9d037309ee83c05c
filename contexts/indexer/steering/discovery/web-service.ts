import { messageOf } from '../../../../lib/error-record.ts';
import type { Web, WebFailure, WebOptions } from '../../../../lib/services/web.ts';
import { resolveLink } from '../../../sites/basics/page-url.ts';
import { FetchError, type Fetcher, type FetchRequest } from '../../../sites/crawler/fetching/fetcher.ts';
import { RobotsTrail } from '../../../sites/crawler/fetching/robots-trail.ts';
import { crawlDelayOf } from '../../../sites/crawler/site/robots-keeper.ts';
import type { ReaderThread } from '../../../sites/reader/reader-thread.ts';
import { Robots } from '../../../sites/robots/robots.ts';
import { WebServerSite } from '../../../sites/sources/web-server/web-server-site.ts';
import { lookUpOffer } from '../../routes/offer-lookup.ts';

/** The service `web`, for the indexer's own aglets. */
export function webService(fetcher: Fetcher, thread: Pick<ReaderThread, 'run'>): Web {
  return {
    get: (url, options) =>
      outcomeOf(async () => {
        const { status, header, responseMs } = await fetcher.get(url, {
          ...requestFor(options),
          wantsBody: () => false,
        });
        const [type = ''] = header('content-type');
        const [target] = header('location');
        const mediaType = type.replace(/;.*/s, '').trim().toLowerCase();
        return { status, responseMs, mediaType, location: target && resolveLink(target, url) };
      }),

    checkRobots: (url, options) =>
      outcomeOf(async () => {
        const { origin } = new URL(url);
        const excerpt = { url: `${origin}/`, robots: await fetchRobots(origin, fetcher, options), copies: new Map() };
        if (excerpt.robots.length === 0) return { isAllowed: true };
        const crawlDelayMs = crawlDelayOf(new Robots(url, excerpt.robots));
        fetcher.pace(origin, Math.min(crawlDelayMs, options?.longestDelayMs ?? crawlDelayMs));
        // A stranger's patterns can take long to match.
        return { isAllowed: (await thread.run('allowed', excerpt, [url])).length > 0, crawlDelayMs };
      }),

    findOffer: (url, options) =>
      outcomeOf(async () => {
        // A lookup widens the scope for itself, which no aglet may have it do.
        const withinScope: Pick<Fetcher, 'get' | 'allow'> = {
          get: (place) => fetcher.get(place, requestFor(options)),
          allow: () => () => {},
        };
        return { address: (await lookUpOffer(url, withinScope))?.address };
      }),
  };
}

function requestFor({ timeLimitMs, purpose, ledBy }: WebOptions = {}): FetchRequest {
  return { timeLimitMs, purpose, ledBy };
}

/** By the crawl's rules, but with the gate's own error, which tells a silent site from one that is out of bounds. */
async function fetchRobots(origin: string, fetcher: Fetcher, options?: WebOptions): Promise<Uint8Array> {
  let fault: unknown;
  const trail = new RobotsTrail(origin, options?.ledBy);
  const site = new WebServerSite(`${origin}/`, {
    async get(url, request) {
      return fetcher.get(url, { ...request, ...requestFor(options), ...trail.stepTo(url) }).catch((error) => {
        fault = error;
        throw error;
      });
    },
    publicUrlOf: (location) => location,
    validatorOf: () => undefined,
  });
  return site.fetchRobots().catch((error) => Promise.reject(fault ?? error));
}

async function outcomeOf<Answer>(ask: () => Promise<Answer>): Promise<({ outcome: 'answered' } & Answer) | WebFailure> {
  try {
    return { outcome: 'answered', ...(await ask()) };
  } catch (error) {
    const code = [error, (error as Error).cause].find((each) => each instanceof FetchError)?.code;
    if (code === 'closed') throw error;
    const isFaulty = code === undefined || code === 'too-large' || code === 'bad-encoding';
    return { outcome: isFaulty ? 'network' : code, reason: messageOf(error) };
  }
}
