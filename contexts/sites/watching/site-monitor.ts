import fs from 'node:fs';
import path from 'node:path';
import type { FreshnessOffer } from '../../../lib/services/site.ts';
import { type Cancel, type Clock, sleep, steadyNow } from '../../common/time/clock.ts';
import type { GrantedDelay } from '../records/granted-delay.ts';
import { EditReporter, type KnownFiles } from './edit-reporter.ts';
import type { Watch } from './folder-identity.ts';
import { SETTLE_TIMES, type SettleTimes } from './settle-times.ts';

export interface LiveOptions {
  /** The shortest delay that the host grants. Default: 1 s for a root that it watches, and 60 s otherwise. */
  minDelayMs?: number;
  /** Default: `SETTLE_TIMES`. */
  settleTimes?: SettleTimes;
  /** Default: `fs.watch`. */
  watch?: Watch;
}

/** A URL that a survey found changed. */
export interface Difference {
  url: string;
  isGone: boolean;
}

export interface SiteMonitorParts extends LiveOptions {
  clock: Clock;
  site: string;
  /** Left out for a site that is read through its web server. */
  folders?: { root: string; robotsRoot: string };
  grantedDelay: GrantedDelay;
  known: KnownFiles;
  /** Has the URLs behind these file keys looked at, or all. Listeners meet a failure when they ask for changes. */
  look(keys?: string[]): Promise<void>;
  /** Gets ready to `look`, while an edit settles. */
  prepare(): void;
  warn(message: string): void;
}

const MIN_DELAY_MS = { live: 1000, polled: 60_000 };
/** How long the watches that an offer was tried with are kept for the visitor to start listening. */
const OFFER_MS = 10_000;
const READ_ATTEMPTS = 3;

/** Keeps a site's listeners told: by watching its root while there are any, or by polling when watches fail. */
export class SiteMonitor {
  readonly #parts: SiteMonitorParts;
  readonly #settleTimes: SettleTimes;
  readonly #listeners = new Set<{ notify(): void }>();
  #root: EditReporter | undefined;
  #cancelPoll: Cancel | undefined;
  #cancelOffer: Cancel | undefined;
  /** How many of those who were last told have yet to read to the end of the list. */
  #readers = 0;
  #hasFailed = false;
  #isClosed = false;

  constructor(parts: SiteMonitorParts) {
    this.#parts = parts;
    this.#settleTimes = parts.settleTimes ?? SETTLE_TIMES;
  }

  async negotiate(maxDelayMs: number): Promise<FreshnessOffer> {
    this.#cancelOffer?.();
    if (!this.#isClosed)
      this.#cancelOffer = this.#parts.clock.after(OFFER_MS, () => {
        this.#cancelOffer = undefined;
        this.#adjust();
      });
    this.#adjust();
    await this.#root?.watched();
    const isLive = this.#root !== undefined;
    const delayMs = Math.max(maxDelayMs, this.#parts.minDelayMs ?? MIN_DELAY_MS[isLive ? 'live' : 'polled']);
    if (isLive) await this.#parts.grantedDelay.tighten(delayMs);
    return { delayMs, isLive };
  }

  listen(notify: () => void): () => void {
    const listener = { notify };
    this.#listeners.add(listener);
    this.#adjust();
    return () => {
      this.#listeners.delete(listener);
      this.#adjust();
    };
  }

  /**
   * Each aglet that has called `Site.listen` gets a message, and then asks `SiteService.changedSince`.
   * For sample-aglets/change-detector.ts that message is `edited`.
   */
  tell(): void {
    this.#readers = this.#listeners.size;
    for (const { notify } of this.#listeners) notify();
  }

  /** A visitor has read all that is listed. Gives the age of the oldest edit that is not listed yet. */
  noteCaughtUp(): number | undefined {
    if (--this.#readers <= 0) this.#root?.noteRead();
    return this.#root?.waitingMs;
  }

  async settled(): Promise<void> {
    await this.#root?.settled();
  }

  /** Reads between deploys, and again if one began meanwhile. */
  async undisturbed<Result>(read: () => Promise<Result>): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      const root = this.#root;
      if (!root) return read();
      const mark = await root.settled();
      const result = await read();
      if (attempt === READ_ATTEMPTS || !(await root.isDisturbedSince(mark))) return result;
    }
  }

  /** In a root that is not watched, only looking again can show that the changes have stopped. */
  async untilStill(look: () => Promise<Difference[]>): Promise<void> {
    const { editMs, unfinishedMs, restlessMs, longestMs } = this.#settleTimes;
    const { clock } = this.#parts;
    let differences = await look();
    const start = steadyNow(clock);
    const firstSeen = new Map<string, number>();
    while (this.#parts.folders && !this.#root && !this.#isClosed) {
      const now = steadyNow(clock);
      for (const { url } of differences) if (!firstSeen.has(url)) firstSeen.set(url, now);
      const fresh = differences.filter(({ url }) => now - (firstSeen.get(url) as number) < restlessMs);
      if (fresh.length === 0 || now - start > longestMs) return;
      await sleep(clock, fresh.some(({ isGone }) => isGone) ? unfinishedMs : editMs);
      differences = await look();
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#cancelOffer?.();
    this.#adjust();
  }

  /** Starts or stops watching or polling, as they are needed now. */
  #adjust(): void {
    const { folders } = this.#parts;
    const isWanted = !this.#isClosed && (this.#listeners.size > 0 || this.#cancelOffer !== undefined);
    if (!isWanted) {
      this.#root?.close();
      this.#root = undefined;
      this.#cancelPoll?.();
      this.#cancelPoll = undefined;
    } else if (this.#hasFailed) this.#cancelPoll ??= this.#pollLater(0);
    else if (folders) this.#root ??= this.#watch(folders.root, path.join(folders.robotsRoot, 'robots.txt'));
  }

  #watch(root: string, robotsFile: string): EditReporter {
    const { clock, site, known, look, warn, watch = fs.watch } = this.#parts;
    return new EditReporter({
      clock,
      site,
      root,
      robotsFile,
      watch,
      known,
      look,
      settleTimes: this.#settleTimes,
      onFirstEdit: this.#parts.prepare,
      tell: () => this.tell(),
      onFailure: (reason) => {
        warn(`Cannot watch the document root of ${site}: ${reason}. It is polled until this server is restarted.`);
        this.#root = undefined;
        this.#hasFailed = true;
        this.#adjust();
      },
    });
  }

  /** Those who were promised a live site do not survey it, so the host does, for at most half of its time. */
  #pollLater(lastTookMs: number): Cancel | undefined {
    const promisedMs = this.#parts.grantedDelay.delayMs;
    if (promisedMs === undefined) return undefined;
    const pauseMs = Math.max(Math.min(promisedMs, MIN_DELAY_MS.polled) / 2, lastTookMs);
    const { clock } = this.#parts;
    const cancel = clock.after(pauseMs, async () => {
      const start = steadyNow(clock);
      await this.#parts.look();
      this.tell();
      if (this.#cancelPoll === cancel) this.#cancelPoll = this.#pollLater(steadyNow(clock) - start);
    });
    return cancel;
  }
}
