import type { AtpAddress } from '../../../../atp/addresses/address.ts';
import { AtpError } from '../../../../atp/error.ts';
import { Passport } from '../../../../atp/identity/passport.ts';
import type { Link } from '../../../../atp/transport.ts';
import { InvalidAgletException } from '../../../../lib/exceptions.ts';
import type { AgletRef } from '../../../../lib/host-link.ts';
import type { Whereabouts } from '../../../../lib/whereabouts.ts';
import { Moved } from '../failures.ts';
import type { Needs } from '../needs.ts';
import { Unknown } from '../network/wire.ts';
import { parseDestination } from '../places.ts';
import type { Resident } from '../resident/resident.ts';
import type { Principal } from '../rules.ts';
import { disposedOf } from './lifecycle.ts';

/** What to do with an aglet once it is found. Either may reject with `Moved`, and the search goes on. */
export interface WhenFound<Result> {
  here(resident: Resident): Promise<Result>;
  /** On whose behalf other servers are called. */
  by: Principal;
  there(link: Link, ref: AgletRef, address: AtpAddress): Promise<Result>;
}

/** Hops rise along a trail, so it cannot loop; but an aglet can outrun its pursuer. */
export const MAX_STEPS = 100;
/** A retract or an upgrade that has been sent on this often asks each host to detain the aglet, which may be the faster. */
export const STEPS_BEFORE_DETAINING = 4;

type Parts = Needs<'store' | 'peers' | 'places' | 'admission' | 'reach' | 'residents'>;

/** Finds aglets by following the trail that they leave. */
export class Locator {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async follow<Result>(start: Whereabouts, whenFound: WhenFound<Result>): Promise<Result> {
    let ref: AgletRef = start;
    let fallback = start.fallback && { ...start.fallback, id: start.id };
    let hasAskedHome = ref.home === ref.address;
    for (let step = 0; step < MAX_STEPS; step++) {
      try {
        return await this.#try(ref, whenFound, fallback !== undefined);
      } catch (error) {
        if (error instanceof Moved && error.ref.id === start.id) ref = error.ref;
        else if (error instanceof Unknown && fallback) [ref, fallback, hasAskedHome] = [fallback, undefined, false];
        else if (error instanceof Unknown && !hasAskedHome) {
          hasAskedHome = true;
          // The hop stays, or this server's own trace would seem newer and lead back to the dead end.
          ref = { ...ref, address: ref.home };
        } else if ((error instanceof Unknown || error instanceof AtpError) && this.#hasEnded(start.id)) {
          throw disposedOf(start.id);
        } else if (error instanceof AtpError) {
          throw new InvalidAgletException(`The aglet ${ref.id} cannot be reached. ${error.message}`, { cause: error });
        } else throw error;
      }
    }
    throw new InvalidAgletException(`The aglet ${ref.id} moved on ${MAX_STEPS} times while it was being followed.`);
  }

  /** Do `work` with the aglet if it is here. Otherwise reject with `Moved`, `Unknown`, or that it is disposed of. */
  async atHome<Result>(id: string, work: (resident: Resident) => Promise<Result>): Promise<Result> {
    const resident = this.#parts.residents.load(id);
    if (resident) return await this.#parts.residents.using(resident, () => work(resident));
    const trace = this.#traceOf(id);
    if (trace) throw new Moved(trace);
    throw new Unknown(`There is no aglet ${id} at ${this.#parts.places.urlOf('')}.`);
  }

  #try<Result>(ref: AgletRef, whenFound: WhenFound<Result>, hasFallback: boolean): Promise<Result> {
    const { residents } = this.#parts;
    const resident = residents.load(ref.id);
    // One that is leaving may be known to have arrived before this server has heard so.
    if (resident && (resident.custody === 'here' || resident.hop >= ref.hop))
      return residents.using(resident, () => whenFound.here(resident));
    return this.#tryElsewhere(ref, whenFound, hasFallback);
  }

  async #tryElsewhere<Result>(ref: AgletRef, whenFound: WhenFound<Result>, hasFallback: boolean): Promise<Result> {
    const { reach, peers } = this.#parts;
    const trace = this.#traceOf(ref.id);
    if (trace && trace.hop > ref.hop) throw new Moved(trace);

    const address = parseDestination(ref.address);
    const { link } = await peers.reach(address.url, undefined, reach.transportFor(whenFound.by)).catch((error) => {
      // Nothing has been sent yet, so the request may still go elsewhere.
      throw hasFallback ? new Unknown(`${address.url} cannot be reached.`) : error;
    });
    if (!link) return this.atHome(ref.id, whenFound.here);
    return await whenFound.there(link, ref, address).catch((error: unknown) => {
      if (!(error instanceof Moved) || !this.#isConfined(ref.id)) throw error;
      // It cannot have left, so its host must not get to choose whom this server calls next.
      throw new InvalidAgletException(`The aglet ${ref.id} is no longer at ${address.url}, where it had to stay.`);
    });
  }

  #hasEnded(id: string): boolean {
    return this.#parts.store.aglets.endingOf(id) !== undefined;
  }

  #isConfined(id: string): boolean {
    const row = this.#parts.store.aglets.get(id);
    return row !== undefined && this.#parts.admission.isConfined(Passport.verify(row.passport));
  }

  #traceOf(id: string): AgletRef | undefined {
    const row = this.#parts.store.aglets.traceOf(id);
    if (row?.status === 'disposed') throw disposedOf(id);
    return row?.status === 'gone'
      ? { id, address: row.destination as string, home: row.home, hop: row.hop }
      : undefined;
  }
}
