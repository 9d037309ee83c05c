import { type Clock, within } from '../../../common/time/clock.ts';
import { type Deferred, deferred } from '../../../common/time/deferred.ts';

const LONGEST_WAIT_MS = 10;

interface Gathering {
  /** How many states have been asked for, and have not come. */
  awaited: number;
  group?: { release: Deferred<void>['resolve']; released: Promise<void> };
}

/**
 * Lets an owner's aglets that are stored or sent at the same time share a commit. A sandbox gives their states one by
 * one, and each would flush the disk by itself. One that is alone does not wait.
 */
export class Gatherings {
  readonly #clock: Clock;
  readonly #byOwner = new Map<string, Gathering>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  /** Settles as `state` does, but after a short wait for the owner's other states that are on their way. */
  async join(owner: string, state: Promise<unknown>): Promise<void> {
    const gathering = this.#byOwner.get(owner) ?? { awaited: 0 };
    this.#byOwner.set(owner, gathering);
    gathering.awaited++;
    try {
      await state;
    } finally {
      if (--gathering.awaited === 0) {
        this.#byOwner.delete(owner);
        gathering.group?.release();
      }
    }
    if (gathering.awaited === 0) return;
    if (!gathering.group) {
      const { promise, resolve } = deferred();
      const disband = (): void => {
        gathering.group = undefined;
      };
      gathering.group = { release: resolve, released: within(this.#clock, LONGEST_WAIT_MS, promise, disband) };
    }
    await gathering.group.released;
  }
}
