import { messageOf } from '../../../../lib/error-record.ts';
import { HOUR_MS, MINUTE_MS } from '../../../../lib/time-units.ts';
import type { Cancel, Clock } from '../../../common/time/clock.ts';
import type { Notes } from '../../../runtime/store/tables/notes.ts';
import { CallerAllowance } from './caller-allowance.ts';
import { KeywordCounts, type StoredCounts } from './keyword-counts.ts';

export interface LearningParts {
  /** By region. */
  tallies: Pick<Notes<StoredCounts>, 'all' | 'set' | 'delete'>;
  clock: Clock;
  log(text: string): void;
}

/** Each change of interests has the whole frontier scored again. */
const SETTLE_MS = 5 * MINUTE_MS;
/** While nobody searches, there is only fading to do. */
const QUIET_SETTLE_MS = 6 * HOUR_MS;

/** Counts the regions' searches in memory, and now and then fades and stores the counts. */
export class Learning {
  readonly #parts: LearningParts;
  readonly #onSettled: () => void;
  readonly #tallies: Map<string, KeywordCounts>;
  readonly #allowance = new CallerAllowance();
  #cancelTimer?: Cancel;
  #hasNews = false;
  #isClosed = false;

  constructor(parts: LearningParts, onSettled: () => void) {
    this.#parts = parts;
    this.#onSettled = onSettled;
    this.#tallies = new Map(parts.tallies.all().map(([region, stored]) => [region, new KeywordCounts(stored)]));
    if (this.#tallies.size > 0) this.#settleIn(SETTLE_MS);
  }

  tallyOf(region: string): KeywordCounts | undefined {
    return this.#tallies.get(region);
  }

  count(region: string, address: bigint, keywords: string[]): void {
    if (this.#isClosed || keywords.length === 0) return;
    const now = this.#parts.clock.now();
    const worth = this.#allowance.take(address, keywords, now);
    if (worth === 0) return;
    const tally = this.#tallies.get(region) ?? new KeywordCounts({ at: now, searches: 0, counts: [] });
    this.#tallies.set(region, tally);
    // Otherwise the new count would fade for the quiet time before it.
    if (now - tally.at > SETTLE_MS) tally.fadeTo(now);
    tally.add(keywords, worth);
    if (!this.#hasNews) this.#settleIn(SETTLE_MS);
    this.#hasNews = true;
  }

  async forget(isGone: (region: string) => boolean): Promise<void> {
    const gone = [...this.#tallies.keys()].filter(isGone);
    for (const region of gone) this.#tallies.delete(region);
    await Promise.all(gone.map((region) => this.#parts.tallies.delete(region)));
  }

  /** Puts what has been learnt into effect, if anything has. */
  async catchUp(): Promise<void> {
    if (this.#hasNews) await this.settle();
  }

  async settle(): Promise<void> {
    const now = this.#parts.clock.now();
    this.#allowance.forgetIfOld(now);
    for (const tally of this.#tallies.values()) tally.fadeTo(now);
    const forgetting = this.forget((region) => this.#tallies.get(region)?.interests().length === 0);
    this.#cancelTimer?.();
    if (this.#tallies.size > 0) this.#settleIn(QUIET_SETTLE_MS);
    this.#onSettled();
    await Promise.all([forgetting, this.#store()]);
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    this.#cancelTimer?.();
    if (this.#hasNews) await this.#store();
  }

  async #store(): Promise<void> {
    this.#hasNews = false;
    await Promise.all([...this.#tallies].map(([region, tally]) => this.#parts.tallies.set(region, tally.stored())));
  }

  #settleIn(delayMs: number): void {
    const complain = (error: unknown): void =>
      this.#parts.log(`The regions' learnt interests were not stored: ${messageOf(error)}`);
    this.#cancelTimer?.();
    if (!this.#isClosed) this.#cancelTimer = this.#parts.clock.after(delayMs, () => this.settle().catch(complain));
  }
}
