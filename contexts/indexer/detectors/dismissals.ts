import { keyIn } from '../../../atp/addresses/key-address.ts';
import { DAY_MS } from '../../../lib/time-units.ts';
import type { Notes } from '../../runtime/store/tables/notes.ts';
import type { BackgroundTasks } from '../background-tasks.ts';
import type { Detectors, Placed } from './detectors.ts';

/** A host that has been away for longer is taken to be gone for good. */
const GIVE_UP_MS = 30 * DAY_MS;

interface Dismissal {
  since: number;
  host?: string;
}

/** Disposes of detectors that are no longer wanted, as soon as their hosts can be reached. */
export class Dismissals {
  readonly #detectors: Detectors;
  readonly #tasks: BackgroundTasks;
  /** By the detector's id. */
  readonly #pending: Notes<Dismissal>;
  readonly #running = new Map<string, Promise<boolean>>();

  constructor(detectors: Detectors, tasks: BackgroundTasks, pending: Notes<Dismissal>) {
    this.#detectors = detectors;
    this.#tasks = tasks;
    this.#pending = pending;
  }

  resume(): void {
    for (const [agletId, { host }] of this.#pending.all()) void this.dismiss({ agletId, host });
  }

  /** The host with this id has dialled in. */
  resumeAt(key: string): void {
    for (const [agletId, { host }] of this.#pending.all())
      if (keyIn(host ?? this.#detectors.hostOf(agletId) ?? '') === key) void this.dismiss({ agletId, host });
  }

  /** Resolves to whether it is gone already. Never rejects. `guesses` are searched for one that has left no trace. */
  dismiss(detector: Placed, guesses: string[] = [], attempts = 0): Promise<boolean> {
    const { agletId } = detector;
    const dismissal =
      this.#running.get(agletId) ??
      this.#attempt(detector, guesses, attempts)
        .catch(() => false)
        .finally(() => this.#running.delete(agletId));
    this.#running.set(agletId, dismissal);
    return dismissal;
  }

  async #attempt(detector: Placed, guesses: string[], attempts: number): Promise<boolean> {
    const { agletId, host } = detector;
    const since = this.#pending.get(agletId)?.since ?? this.#tasks.clock.now();
    if (attempts === 0) await this.#pending.set(agletId, { since, host });
    const isGone = await this.#detectors.dispose(detector, guesses);
    if (isGone || this.#tasks.clock.now() - since > GIVE_UP_MS) await this.#pending.delete(agletId);
    else {
      const wait = this.#tasks.backOff(attempts + 1);
      this.#tasks.after(`dismiss ${agletId}`, wait, () => this.dismiss(detector, guesses, attempts + 1));
    }
    return isGone;
  }
}
