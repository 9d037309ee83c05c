import type { DuePlan, PlanStore } from './plan-store.ts';
import type { Bounds } from './rhythm.ts';
import { priorityOf } from './timing.ts';

interface DueVisit extends DuePlan {
  priority: number;
}

/** A scan of the due pages keeps this share of them, so that each visit pays for a bounded number of rows. */
const KEPT = { share: 0.02, least: 32, most: 500 };
/** While pages are waiting anyway, those that fall due are noticed after a pause that grows with the backlog. */
const PAUSE_MS_PER_ROW = 10;

/** The most urgent of a site's due pages. Priorities change with time, so no index can hold them in order. */
export class DueQueue {
  readonly #store: PlanStore;
  readonly #bounds: () => Bounds;
  /** Every page that was due by then was seen. */
  #scannedAt = -1;
  #dueCount = 0;
  #hasMore = false;
  #kept = new Map<number, DuePlan>();
  /** Visited while a scan runs. */
  readonly #dropped = new Set<number>();

  constructor(store: PlanStore, bounds: () => Bounds) {
    this.#store = store;
    this.#bounds = bounds;
  }

  get size(): number {
    return this.#kept.size;
  }

  /** When a scan will be worth its cost, if no plan changes. */
  nextScanAt(): number | undefined {
    if (this.#hasMore && this.#kept.size < KEPT.least / 2) return 0;
    const dueAt = this.#store.nextDueAt(this.#scannedAt);
    if (dueAt === undefined || this.#kept.size === 0) return dueAt;
    return Math.max(dueAt, this.#scannedAt + this.#dueCount * PAUSE_MS_PER_ROW);
  }

  /** A plan has been given this time, or its priority has changed. */
  noteDue(dueAt: number): void {
    if (dueAt <= this.#scannedAt) [this.#scannedAt, this.#dueCount] = [-1, 0];
  }

  /** Calls must take turns. */
  async scan(now: number): Promise<void> {
    const count = this.#store.countDue(now);
    const size = Math.min(Math.max(Math.ceil(count * KEPT.share), KEPT.least), KEPT.most);
    let best: DuePlan[] = [];
    this.#dropped.clear();
    [this.#scannedAt, this.#dueCount, this.#hasMore] = [now, count, count > size];
    for await (const plans of this.#store.due(now)) best = this.#inOrder([...best, ...plans], now).slice(0, size);
    this.#kept = new Map(best.filter(({ id }) => !this.#dropped.has(id)).map((plan) => [plan.id, plan]));
  }

  best(now: number): DueVisit[] {
    return this.#inOrder([...this.#kept.values()], now);
  }

  drop(id: number): void {
    this.#kept.delete(id);
    this.#dropped.add(id);
  }

  /** How many due pages come before one of this priority. */
  async countBefore(priority: number, now: number): Promise<number> {
    const bounds = this.#bounds();
    let count = 0;
    for await (const plans of this.#store.due(now)) {
      count += plans.filter((plan) => priorityOf(plan, now, bounds) > priority).length;
    }
    return count;
  }

  #inOrder(plans: DuePlan[], now: number): DueVisit[] {
    const bounds = this.#bounds();
    return plans
      .map((plan) => Object.assign(plan, { priority: priorityOf(plan, now, bounds) }))
      .sort((one, other) => other.priority - one.priority);
  }
}
