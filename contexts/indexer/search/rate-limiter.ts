import { RecentMap } from '../../../lib/recent-map.ts';

export interface RateLimit {
  /** How many requests a caller may make at once. */
  burst: number;
  /** How many it may go on making. */
  perSecond: number;
}

const MAX_CALLERS = 10_000;

/** A token bucket for each caller. To bound its memory, it forgets the callers that have been quiet longest. */
export class RateLimiter {
  readonly #limit: RateLimit;
  readonly #now: () => number;
  readonly #buckets = new RecentMap<string, { tokens: number; at: number }>(MAX_CALLERS);

  constructor(limit: RateLimit, now: () => number) {
    this.#limit = limit;
    this.#now = now;
  }

  /** Returns 0 if the request may go ahead, and otherwise the seconds until one may. */
  take(caller: string): number {
    const { burst, perSecond } = this.#limit;
    const at = this.#now();
    const last = this.#buckets.get(caller) ?? { tokens: burst, at };
    const tokens = Math.min(burst, last.tokens + ((at - last.at) / 1000) * perSecond);
    const isAllowed = tokens >= 1;

    this.#buckets.set(caller, { tokens: isAllowed ? tokens - 1 : tokens, at });
    return isAllowed ? 0 : Math.ceil((1 - tokens) / perSecond);
  }
}
