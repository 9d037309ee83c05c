import { Passport } from '../../../../atp/identity/passport.ts';
import type { Link } from '../../../../atp/transport.ts';
import { messageOf } from '../../../../lib/error-record.ts';
import {
  AgletException,
  CallCycleException,
  SecurityException,
  TransferInDoubtException,
} from '../../../../lib/exceptions.ts';
import type { AgletRef } from '../../../../lib/host-link.ts';
import { noteSent } from '../cycles/sent-calls.ts';
import { Moved } from '../failures.ts';
import { NETWORK_ALLOWANCE_MS } from '../limits.ts';
import type { Needs } from '../needs.ts';
import { ask, callerFields, type RequestOf } from '../network/wire.ts';
import type { Caller } from '../operations/caller.ts';
import { type Locator, STEPS_BEFORE_DETAINING } from '../operations/locator.ts';
import { parseDestination } from '../places.ts';
import type { Resident } from '../resident/resident.ts';
import type { Departures } from './departures.ts';

interface Parts extends Needs<'store' | 'limits' | 'places' | 'admission' | 'hooks'> {
  locator: Locator;
  departures: Departures;
}

/** Calls an aglet back. Its holder then makes an ordinary hand-over, so nothing new can lose or double it. */
export class Retracts {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Bring the aglet from `address`, or from wherever it has gone since, into that context of this server. */
  async retract(id: string, address: string, context: string, caller: Caller): Promise<AgletRef> {
    const { places, limits, store, hooks } = this.#parts;
    const to = places.urlOf(context);
    const { url } = parseDestination(address);
    const timeoutMs = limits.operationMs + NETWORK_ALLOWANCE_MS;
    // The caller knows where it is. This server's own trace, if it has one, says only when it left.
    const trace = store.aglets.get(id);
    const start = { id, address: url, home: trace?.destination ?? url, hop: trace?.status === 'gone' ? trace.hop : 0 };
    let steps = 0;
    try {
      return await this.#parts.locator.follow(start, {
        by: caller,
        here: async (resident) => {
          const isAlreadyHere = resident.context === context && resident.custody === 'here';
          return isAlreadyHere ? resident.ref : this.#giveUp(resident, caller, to);
        },
        there: async (link, { hop }, { url: place }) => {
          hooks.emit('sendingRequest', caller, { place, detail: 'retract' });
          const wait = noteSent(caller.wait, link);
          const fields = { id, hop, to, detain: ++steps > STEPS_BEFORE_DETAINING, wait, ...callerFields(caller) };
          const failure = await ask(link, 'RETRACT', fields, { timeoutMs }).then(
            () => new AgletException('Its holder did not send it.'),
            (error: unknown) => error,
          );
          // It has succeeded when this server has committed the arrival, whatever the holder says or fails to say.
          const arrival = store.aglets.get(id);
          if (failure instanceof Moved || !arrival || arrival.hop <= hop) throw failure;
          return { id, address: to, home: arrival.home, hop: hop + 1 };
        },
      });
    } catch (error) {
      if (error instanceof TransferInDoubtException || error instanceof CallCycleException) throw error;
      throw new AgletException(`The aglet ${id} was not retracted. ${messageOf(error)}`, { cause: error });
    }
  }

  /** Answers RETRACT. */
  async answer({ id, hop, to, detain }: RequestOf<'RETRACT'>, caller: Caller, link: Link): Promise<AgletRef> {
    if (detain) this.#detain(id, caller);
    return this.#parts.locator.atHome(id, async (resident) => {
      // A request that was meant for an earlier visit must not end this one.
      if (resident.hop !== hop) throw new Moved(resident.ref);
      if (this.#parts.places.isOurs(parseDestination(to))) {
        throw new SecurityException(`Both servers call themselves ${to}. Give each its own --advertise address.`);
      }
      return this.#giveUp(resident, caller, to, link);
    });
  }

  /** Its protections have left with it, so only one who speaks for its owner can have it detained. */
  #detain(id: string, caller: Caller): void {
    const { store, admission } = this.#parts;
    const row = store.aglets.get(id);
    if (row && admission.actsAsOwner(caller, Passport.verify(row.passport))) this.#parts.departures.detain(id);
  }

  #giveUp(resident: Resident, caller: Caller, to: string, link?: Link): Promise<AgletRef> {
    const { admission, hooks } = this.#parts;
    admission.checkMayControl(caller, resident, 'retract');
    hooks.emit('checkRetract', resident, caller);
    return this.#parts.departures.revert(resident, caller, to, link);
  }
}
