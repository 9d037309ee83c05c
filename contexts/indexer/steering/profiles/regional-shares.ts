import type { RegionalWishes } from '../../../../lib/services/profiles.ts';
import type { Cancel, Clock } from '../../../common/time/clock.ts';
import { RateLimiter } from '../../search/rate-limiter.ts';
import type { InterestBoard } from '../regions/interest-board.ts';

const REGIONAL_AGENT_SOURCE = 'regional agent';
/** Each publication makes the crawler rank its URLs again, and any search may cause one. */
const PUBLICATIONS = { burst: 20, perSecond: 1 / 120 };

/** Gives each regional agent its share of the crawl, as an audience on the board. */
export class RegionalShares {
  readonly #board: InterestBoard;
  readonly #clock: Clock;
  readonly #limiter: RateLimiter;
  readonly #wishes = new Map<string, RegionalWishes>();
  #cancelPublishing: Cancel | undefined;

  constructor(board: InterestBoard, clock: Clock) {
    this.#board = board;
    this.#clock = clock;
    this.#limiter = new RateLimiter(PUBLICATIONS, () => clock.now());
  }

  set(region: string, wishes: RegionalWishes | null): void {
    const wasKnown = this.#wishes.has(region);
    const isEmpty = !wishes || wishes.members === 0;
    if (isEmpty) this.#wishes.delete(region);
    else this.#wishes.set(region, wishes);
    // The beginning and the end of a region are rare, and should show at once.
    if (wasKnown === isEmpty) this.publish();
    else if (wasKnown) this.#publishSoon();
  }

  /** Without waiting, for a change that the operator has made. */
  publish(): void {
    this.close();
    const audiences = Array.from(this.#wishes, ([name, { activity, interests }]) => ({ name, activity, interests }));
    this.#board.publish(REGIONAL_AGENT_SOURCE, audiences);
  }

  close(): void {
    this.#cancelPublishing?.();
    this.#cancelPublishing = undefined;
  }

  #publishSoon(): void {
    if (this.#cancelPublishing) return;
    const seconds = this.#limiter.take('');
    if (seconds === 0) this.publish();
    else {
      this.#cancelPublishing = this.#clock.after(seconds * 1000, () => {
        this.close();
        this.#publishSoon();
      });
    }
  }
}
