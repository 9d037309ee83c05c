import type { BackgroundTasks } from '../background-tasks.ts';
import type { Intake } from '../intake/intake.ts';
import { describeHold } from '../reports/reports.ts';
import type { Repository } from '../repository/repository.ts';
import type { AlertKind, Alerts } from './alerts.ts';

export const HOLD: AlertKind = {
  begins: { type: 'hold', words: (_site, reason) => reason },
  ends: { type: 'release', words: (site) => `no removals of ${site} are held any more.` },
};

interface HoldParts {
  repository: Repository;
  intake: Intake;
  tasks: BackgroundTasks;
  /** Of the kind `HOLD`. */
  alerts: Alerts;
}

/** Raises one alert when a site's removals come to be held, and one when none is any more. */
export class HeldRemovals {
  readonly #parts: HoldParts;
  readonly #releaseListeners = new Set<(site: string) => Promise<void>>();

  constructor(parts: HoldParts) {
    this.#parts = parts;
    const { intake, tasks, alerts } = parts;
    intake.listen(({ digest: { site, status }, outcome }) => {
      if (!outcome.applied) return;
      const { heldRemovals } = outcome;
      // Within a pass, pages may return while others are yet to be held.
      if (heldRemovals === 0 && status !== 'done') return;
      const telling = heldRemovals > 0 ? alerts.raise(site, describeHold(site, heldRemovals)) : alerts.end(site);
      tasks.run(`tell of the held removals of ${site}`, telling);
    });
  }

  /** The operator approves, unless `check` throws. Resolves to the number of pages that this took from view. */
  async release(site: string, check?: () => Promise<void>): Promise<number> {
    const { repository, intake, alerts } = this.#parts;
    const removed = await intake.change(async () => {
      await check?.();
      return repository.releaseRemovals(site);
    });
    await Promise.all([alerts.end(site), ...[...this.#releaseListeners].map((listener) => listener(site))]);
    return removed;
  }

  /** Returns how to stop listening. */
  onRelease(listener: (site: string) => Promise<void>): () => void {
    this.#releaseListeners.add(listener);
    return () => void this.#releaseListeners.delete(listener);
  }

  /** The site is no longer watched. */
  async forget(site: string): Promise<void> {
    await this.#parts.alerts.forget(site);
  }
}
