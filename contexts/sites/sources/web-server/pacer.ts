import { retryAfterMs } from '../../../common/retry-after.ts';
import { type Clock, sleep, steadyNow } from '../../../common/time/clock.ts';
import { SiteError } from '../../basics/site-error.ts';
import type { Head, Reply } from './reply.ts';

/** nginx's `limit_req` answers 503 unless it is told otherwise. */
const BUSY_STATUSES = new Set([429, 503]);
const PAUSE_MS = { usual: 1000, longest: 60_000 };
/** A longer pause than usual is made only for a 429 that follows so many other answers, as a quota's does. */
const QUOTA_EVIDENCE = 20;
const GAP_MS = { least: 10, most: 2000 };
const GAP_GROWTH = 1.5;
const GAP_DECAY = 0.998;
/** After a pause that did not help, none is made for this long. */
const IN_VAIN_MS = 10_000;

/**
 * Keeps the requests for one site within its web server's rate limit. A "busy" that is gone after a pause was such a
 * limit, and widens the gap between requests. One that stays is the page's answer.
 */
export class Pacer {
  readonly #clock: Clock;
  readonly #closing: AbortSignal;
  #gapMs = 0;
  #nextAt = 0;
  #admitted = 0;
  #inVainUntil = 0;
  /** The last pause, and the request after it. It never rejects. */
  #trial: Promise<unknown> = Promise.resolve();

  constructor(clock: Clock, closing: AbortSignal) {
    this.#clock = clock;
    this.#closing = closing;
  }

  async send(request: () => Promise<Reply>): Promise<Reply> {
    for (;;) {
      const trial = this.#trial;
      await trial;
      await this.#keepGap();
      if (trial !== this.#trial) continue;
      const reply = await request();
      if (!BUSY_STATUSES.has(reply.status)) {
        this.#admitted++;
        this.#gapMs = this.#gapMs > 1 ? this.#gapMs * GAP_DECAY : 0;
        return reply;
      }
      if (trial !== this.#trial) continue;
      const pauseMs = this.#pauseAfter(reply);
      if (pauseMs === undefined) return reply;
      const again = this.#tryAfter(pauseMs, request);
      this.#trial = again.catch(() => {});
      return again;
    }
  }

  #pauseAfter({ status, header }: Head): number | undefined {
    const askedMs = retryAfterMs(header, this.#clock.now()) ?? 0;
    const limitMs = status === 429 && this.#admitted >= QUOTA_EVIDENCE ? PAUSE_MS.longest : PAUSE_MS.usual;
    return askedMs > limitMs || steadyNow(this.#clock) < this.#inVainUntil
      ? undefined
      : Math.max(askedMs, PAUSE_MS.usual);
  }

  async #tryAfter(pauseMs: number, request: () => Promise<Reply>): Promise<Reply> {
    this.#admitted = 0;
    await this.#sleep(Math.max(pauseMs, this.#gapMs * GAP_GROWTH));
    const reply = await request();
    if (BUSY_STATUSES.has(reply.status)) this.#inVainUntil = steadyNow(this.#clock) + IN_VAIN_MS;
    else this.#gapMs = Math.min(Math.max(this.#gapMs * GAP_GROWTH, GAP_MS.least), GAP_MS.most);
    this.#nextAt = steadyNow(this.#clock) + this.#gapMs;
    return reply;
  }

  async #keepGap(): Promise<void> {
    const waitMs = Math.max(this.#nextAt - steadyNow(this.#clock), 0);
    this.#nextAt = steadyNow(this.#clock) + waitMs + this.#gapMs;
    if (waitMs > 0) await this.#sleep(waitMs);
  }

  async #sleep(ms: number): Promise<void> {
    await sleep(this.#clock, ms, this.#closing);
    if (this.#closing.aborted) throw new SiteError('its host is stopping');
  }
}
