import { Passport } from '../../../../atp/identity/passport.ts';
import { backOff } from '../../../../lib/back-off.ts';
import { InvalidAgletException, RequestRefusedException, SecurityException } from '../../../../lib/exceptions.ts';
import type { AgletRef } from '../../../../lib/host-link.ts';
import { MINUTE_MS, SECOND_MS } from '../../../../lib/time-units.ts';
import { sleep, within } from '../../../common/time/clock.ts';
import type { Notes } from '../../store/tables/notes.ts';
import type { Needs } from '../needs.ts';
import { Unknown } from '../network/wire.ts';
import type { AgletFactory, CreationOptions } from '../operations/aglet-factory.ts';
import type { Caller } from '../operations/caller.ts';
import { Priority } from '../resident/mailbox.ts';
import { principalOf } from '../rules.ts';
import type { Requests } from './requests.ts';

/** A slow line is not silence: the code and the initial value get the time that they take at this rate. */
const BYTES_PER_SECOND = 50_000;

interface Parts extends Needs<'store' | 'clock' | 'limits' | 'places' | 'residents'> {
  factory: AgletFactory;
  requests: Requests;
  newAgletId(): string;
}

/**
 * `createAgletAt`: the aglet is stored here, inactive, and then dispatched. Until its creator has the proxy it is noted
 * as unclaimed, so that it is disposed of if the call fails or this server crashes.
 */
export class CreationsElsewhere {
  readonly #parts: Parts;
  readonly #unclaimed: Notes<true>;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#unclaimed = parts.store.notes('unclaimed aglets');
  }

  async create(options: CreationOptions, destination: string, caller: Caller): Promise<AgletRef> {
    const { store, clock, limits, factory, requests, newAgletId } = this.#parts;
    const id = newAgletId();
    await this.#unclaimed.set(id, true);
    let isSilent = false;
    try {
      const { ref, passport } = await factory.create({ ...options, id, isDormant: true });
      const bytes = options.init.length + (store.bundles.text(passport.bundle)?.length ?? 0);
      const waitMs = limits.patienceMs + Math.floor(bytes / BYTES_PER_SECOND) * SECOND_MS;
      const sending = requests.send(ref, { op: 'dispatch', destination }, caller);
      const arrived = await within(clock, waitMs, sending, () => {
        isSilent = true;
        throw new RequestRefusedException(
          `The aglet was not created, because ${destination} did not answer within ${waitMs / 1000} s.`,
        );
      });
      await this.#unclaimed.delete(id);
      return arrived.ref;
    } catch (error) {
      // One that is still here is gone by the time that its creator hears.
      const isHere = !isSilent && store.aglets.get(id)?.status === 'here';
      if (!(isHere && (await this.#discard(id)))) void this.#keepDiscarding(id);
      throw error;
    }
  }

  /** Those that the last run of this server left. Call it when their transfers have been taken up. */
  discardUnclaimed(): void {
    for (const [id] of this.#unclaimed.all()) void this.#keepDiscarding(id);
  }

  async #keepDiscarding(id: string): Promise<void> {
    const { clock, residents } = this.#parts;
    // A transfer holds the mailbox until it has ended, in either way.
    await residents.peek(id)?.schedule(Priority.REQUEST, async () => {});
    for (let failures = 0; !(await this.#discard(id)); failures++)
      await sleep(clock, backOff(failures, SECOND_MS, MINUTE_MS));
  }

  /** False if it is worth another try. */
  async #discard(id: string): Promise<boolean> {
    try {
      await this.#dispose(id);
      await this.#unclaimed.delete(id);
      return true;
    } catch {
      return false;
    }
  }

  async #dispose(id: string): Promise<void> {
    const { store, clock, limits, places, requests } = this.#parts;
    const row = store.aglets.get(id);
    // One from a backup may have been claimed since, and is the operator's to settle.
    if (!row || store.restoration.get(id) || clock.now() - row.changedAt > limits.retentionMs) return;
    const ref = { id, address: places.urlOf(row.context), home: row.home, hop: 0 };
    try {
      await requests.send(ref, { op: 'dispose' }, principalOf(Passport.verify(row.passport)));
    } catch (error) {
      const hasEnded = error instanceof Unknown || (error instanceof InvalidAgletException && !error.cause);
      if (!hasEnded && !(error instanceof SecurityException)) throw error;
    }
  }
}
