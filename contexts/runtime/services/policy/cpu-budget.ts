import type { Cancel, Clock } from '../../../common/time/clock.ts';
import type { Allowance } from '../../domains/domain.ts';

/** What an owner can save up, so that short turns never wait. */
const BURST_MS = 1000;
/** Past this debt, not even a retract or a dispose lets the owner's aglets run. */
const MAX_LIFTED_DEBT_MS = 30_000;
const AVERAGE_OVER_MS = 60_000;
const SPANS_KEPT = 1000;

/** One owner's computing time. Work is paid for afterwards: an owner in debt waits until its share has covered it. */
export class CpuBudget implements Allowance {
  totalMs = 0;
  readonly #clock: Clock;
  readonly #listeners = new Set<() => void>();
  /** What `chargeSpan` has charged, in order and apart. */
  readonly #spans: { start: number; end: number }[] = [];
  #share: number;
  #balanceMs = BURST_MS;
  #recentMs = 0;
  #updatedAt: number;
  #lifts = 0;
  #isPaused = false;
  #pausedAt = Number.NEGATIVE_INFINITY;
  #cancelWaking?: Cancel;

  constructor(clock: Clock, share: number) {
    this.#clock = clock;
    this.#share = share;
    this.#updatedAt = clock.now();
  }

  get isPaused(): boolean {
    return this.#isPaused;
  }

  /** In cores, over about the last minute. */
  get recentShare(): number {
    this.#update();
    return this.#recentMs / AVERAGE_OVER_MS;
  }

  wasPausedSince(time: number): boolean {
    return this.#isPaused || this.#pausedAt >= time;
  }

  setShare(share: number): void {
    if (share === this.#share) return;
    this.#update();
    this.#share = share;
    this.#decide();
  }

  charge(ms: number): void {
    // Real work takes no virtual time, so no virtual wait could pay for it.
    if (ms <= 0 || this.#clock.isVirtual) return;
    this.#update();
    this.totalMs += ms;
    this.#recentMs += ms;
    this.#balanceMs -= ms;
    if (this.#balanceMs < 0) this.#decide();
  }

  /**
   * For work that has just ended, and of which only the span is known. Pieces that overlap mostly wait for each other,
   * so no moment is charged twice.
   */
  chargeSpan(start: number, end: number): void {
    let [from, chargedMs] = [start, 0];
    for (let last = this.#spans.at(-1); last && last.end > start; last = this.#spans.at(-1)) {
      chargedMs += last.end - last.start;
      from = Math.min(from, last.start);
      this.#spans.pop();
    }
    if (this.#spans.push({ start: from, end }) > SPANS_KEPT) this.#spans.shift();
    this.charge(end - from - chargedMs);
  }

  /** Charges for work on the server's own thread. */
  timed<Result>(work: () => Result): Result {
    const start = this.#clock.now();
    try {
      return work();
    } finally {
      this.charge(this.#clock.now() - start);
    }
  }

  /** Let the owner run on credit, since the host is waiting for one of its aglets. Returns how to end that. */
  lift(): Cancel {
    this.#lifts++;
    this.#decide();
    return () => {
      this.#lifts--;
      this.#decide();
    };
  }

  listen(onChange: () => void): Cancel {
    this.#listeners.add(onChange);
    return () => void this.#listeners.delete(onChange);
  }

  whenAllowed(): Promise<void> {
    return new Promise((resolve) => {
      if (!this.#isPaused) return resolve();
      const stop = this.listen(() => {
        stop();
        resolve();
      });
    });
  }

  #update(): void {
    const now = this.#clock.now();
    const elapsed = Math.max(now - this.#updatedAt, 0);
    this.#updatedAt = now;
    this.#recentMs *= Math.exp(-elapsed / AVERAGE_OVER_MS);
    this.#balanceMs = Number.isFinite(this.#share)
      ? Math.min(this.#balanceMs + elapsed * this.#share, BURST_MS)
      : BURST_MS;
  }

  #decide(): void {
    this.#update();
    const debt = -this.#balanceMs - (this.#lifts > 0 ? MAX_LIFTED_DEBT_MS : 0);
    this.#cancelWaking?.();
    this.#cancelWaking = debt > 0 ? this.#clock.after(Math.ceil(debt / this.#share), () => this.#decide()) : undefined;
    if (this.#isPaused === debt > 0) return;
    this.#isPaused = debt > 0;
    this.#pausedAt = this.#updatedAt;
    for (const listener of [...this.#listeners]) listener();
  }
}
