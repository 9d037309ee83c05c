import { type Cancel, within } from '../../../common/time/clock.ts';
import { type Deferred, deferred } from '../../../common/time/deferred.ts';
import type { Needs } from '../needs.ts';
import { MAX_STEPS } from '../operations/locator.ts';
import type { Operations } from '../operations/operations.ts';
import { Priority } from '../resident/mailbox.ts';
import type { Resident } from '../resident/resident.ts';

interface Parts extends Needs<'clock' | 'limits' | 'events' | 'residents'> {
  operations: Operations;
}

/**
 * Lets an upgrade catch an aglet that moves on in its first turn on every host. When it comes back to a host where it
 * has been missed, it waits there before `onArrival`. To refuse its dispatch, as a retract does, would end its tour.
 */
export class Holds {
  readonly #parts: Parts;
  readonly #expected = new Map<string, { bundle: string; cancel: Cancel }>();
  readonly #held = new WeakMap<Resident, Deferred<void>>();

  constructor(parts: Parts) {
    this.#parts = parts;
    parts.events.listen(({ type, aglet }) => type === 'agletArrived' && aglet && this.#noteArrival(aglet.id));
  }

  /** Hold that aglet at its next arrival, if it still has that code. This lasts as long as a pursuit can. */
  expect({ id, bundle }: { id: string; bundle: string }): void {
    const { clock, limits } = this.#parts;
    this.forget(id);
    this.#expected.set(id, { bundle, cancel: clock.after(MAX_STEPS * limits.patienceMs, () => this.forget(id)) });
  }

  forget(id: string): void {
    this.#expected.get(id)?.cancel();
    this.#expected.delete(id);
  }

  /** True if it was held. The caller must then queue its work at once, ahead of all else, and start the aglet. */
  takeOver(resident: Resident): boolean {
    this.#held.get(resident)?.resolve();
    return this.#held.delete(resident);
  }

  #noteArrival(id: string): void {
    const { clock, limits, residents, operations } = this.#parts;
    const expected = this.#expected.get(id);
    const resident = expected && residents.peek(id);
    this.forget(id);
    if (!resident || resident.passport.bundle !== expected.bundle) return;
    const hold = deferred();
    this.#held.set(resident, hold);
    resident.isSeized = true;
    void resident.schedule(Priority.START, async () => {
      await within(clock, limits.patienceMs, hold.promise, hold.resolve);
      if (!this.#held.delete(resident)) return;
      if (!operations.isWanted(resident)) resident.isSeized = false;
      void resident.start();
    });
  }
}
