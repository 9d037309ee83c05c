import type { Web, WebFailure, WebOptions } from '../../../lib/services/web.ts';
import { type Clock, sleep } from '../../common/time/clock.ts';

/** What a pretended site does with a request. By default it allows it, and answers at once with HTML. */
export interface StandInPage {
  status?: number;
  mediaType?: string;
  location?: string;
  /** In virtual time. Over the request's time limit, it is a time-out. */
  responseMs?: number;
  /** What its robots.txt says of the URL. */
  isAllowed?: boolean;
  crawlDelayMs?: number;
  /** The address of its aglet server. */
  offer?: string;
}

/** Called for each use of the service `web`. `silent` is a time-out, and `refused` an error of the network. */
export type StandInWeb = (url: string, options: WebOptions) => StandInPage | 'silent' | 'refused' | 'out-of-scope';

const DEFAULT_TIME_LIMIT_MS = 30_000;

/** @internal */
export function standInWeb(pageAt: StandInWeb, clock: Clock): Web {
  const answering =
    <Answer>(read: (page: StandInPage, url: string) => Answer) =>
    async (url: string, options: WebOptions = {}): Promise<({ outcome: 'answered' } & Answer) | WebFailure> => {
      const page = pageAt(url, options);
      if (page === 'refused') return { outcome: 'network', reason: 'The connection was refused.' };
      if (page === 'out-of-scope') return { outcome: page, reason: `${url} is outside the scope.` };
      const { timeLimitMs = DEFAULT_TIME_LIMIT_MS } = options;
      if (page === 'silent' || (page.responseMs ?? 0) > timeLimitMs) {
        await sleep(clock, timeLimitMs);
        return { outcome: 'timeout', reason: `No answer came within ${timeLimitMs / 1000} s.` };
      }
      if (page.responseMs) await sleep(clock, page.responseMs);
      return { outcome: 'answered', ...read(page, url) };
    };
  return {
    get: answering(({ status = 200, mediaType = 'text/html', responseMs = 0, location }, url) => ({
      status,
      mediaType,
      responseMs,
      location: location && new URL(location, url).href,
    })),
    checkRobots: answering(({ isAllowed = true, crawlDelayMs }) => ({ isAllowed, crawlDelayMs })),
    findOffer: answering(({ offer }) => ({ address: offer })),
  };
}
