import { Passport } from '../../../../atp/identity/passport.ts';
import type { Link } from '../../../../atp/transport.ts';
import { messageOf } from '../../../../lib/error-record.ts';
import {
  AgletException,
  LimitExceededException,
  RequestRefusedException,
  SecurityException,
} from '../../../../lib/exceptions.ts';
import { StorageError } from '../../../common/sqlite/storage-errors.ts';
import { readBundle } from '../../bundler/bundle.ts';
import { bearerOf, noteOnRefusal } from '../../services/audit/notes.ts';
import { isConfined } from '../../services/policy/confinement.ts';
import type { Inbox } from '../../services/ports/inbox.ts';
import type { Verdict } from '../../store/tables/receipt-table.ts';
import type { Environment } from '../environment.ts';
import { megabytes } from '../limits.ts';
import { ownStoreName, storeNameOf } from '../network/peers.ts';
import { ask, type RequestOf } from '../network/wire.ts';
import { residentRow } from '../operations/aglet-factory.ts';
import type { Residents } from '../resident/residents.ts';
import { readSnapshot } from '../resident/snapshot.ts';
import type { Departures } from './departures.ts';
import { NEVER_CAME } from './dispatch-client.ts';

/** The receiver's half of a hand-over: one permanent verdict for each attempt, whose commit is the moment of transfer. */
export class Arrivals {
  readonly #environment: Environment;
  readonly #residents: Residents;
  readonly #departures: Departures;
  readonly #inbox: Inbox;
  #diskFault?: string;

  constructor(environment: Environment, residents: Residents, departures: Departures, inbox: Inbox) {
    this.#environment = environment;
    this.#residents = residents;
    this.#departures = departures;
    this.#inbox = inbox;
  }

  /** Say whether this aglet would be let in, and fetch its code if that is new here. */
  async admit(link: Link, context: string, request: RequestOf<'ADMIT'>): Promise<void> {
    const { store } = this.#environment;
    const { bundle: hash } = this.#screen(link, context, request);
    const origin = storeNameOf(link.peer);
    const bundle = store.bundles.has(hash) ? undefined : readBundle((await ask(link, 'FETCH', { bundle: hash })).text);
    if (bundle && bundle.hash !== hash)
      throw new SecurityException("The aglet's code is not the code that its owner signed.");
    if (!bundle && store.receipts.knows(origin)) return;
    await this.#commit(() => {
      store.receipts.addPeer(origin);
      if (bundle) store.bundles.put(bundle);
    });
  }

  async receive(link: Link, context: string, dispatch: RequestOf<'DISPATCH'>, snapshot: string): Promise<Verdict> {
    const { store, audit } = this.#environment;
    const port = dispatch.port && { name: dispatch.port.name, size: snapshot.length };
    let arrived: Passport | undefined;
    const verdict = await this.#decide(link, dispatch, () => {
      try {
        arrived = this.#screen(link, context, { ...dispatch, port });
        this.#checkCargo(arrived, dispatch.hop, snapshot);
        this.#environment.quotas.checkRoom(arrived, snapshot.length);
      } catch (error) {
        arrived = undefined;
        audit.write(noteOnRefusal('DISPATCH', link.peer, error));
        return { verdict: 'refused', reason: messageOf(error).slice(0, 2000) };
      }
      store.aglets.putHere(residentRow(arrived, context, dispatch.hop, { snapshot, owed: 'onArrival' }));
      const sender = link.peer.owner === arrived.owner ? 'its owner' : link.peer.owner;
      const detail = `sent by ${sender}, code ${arrived.bundle}`;
      audit.write({
        event: 'arrived',
        ...bearerOf(arrived),
        place: dispatch.from,
        detail,
        bytes: Buffer.byteLength(snapshot),
      });
      if (isConfined(arrived) && link.peer.owner !== arrived.owner) store.aglets.setActivity(arrived.id, 'quarantined');
      if (port) this.#inbox.keepAglet(arrived, port.name, port.size);
      return { verdict: 'accepted' };
    });
    if (arrived) {
      this.#departures.confirmByReturn(arrived.id, dispatch.hop);
      if (port) this.#inbox.announce(port.name);
      else this.#residents.load(arrived.id)?.emit('agletArrived', { text: dispatch.from });
    }
    return verdict;
  }

  /** An attempt that has not arrived by now never will: recording that blocks it. */
  resolve(link: Link, attempt: RequestOf<'RESOLVE'>): Promise<Verdict> {
    return this.#decide(link, attempt, () => ({
      verdict: 'refused',
      reason: NEVER_CAME,
    }));
  }

  async #decide(link: Link, { destination, seq, floor }: RequestOf<'RESOLVE'>, judge: () => Verdict): Promise<Verdict> {
    const { store } = this.#environment;
    const origin = storeNameOf(link.peer);
    if (destination !== ownStoreName(this.#environment)) {
      throw new AgletException('That transfer is addressed to another store.');
    }
    // An honest sender is admitted before it freezes an aglet, so a stranger has nothing here to ask about.
    if (!store.receipts.knows(origin)) throw new SecurityException('This server has never admitted an aglet from you.');
    const verdict = await this.#commit(() => store.receipts.decide({ origin, seq, floor }, judge));
    if (verdict === 'stale') throw new AgletException('That transfer is settled already.');
    return verdict;
  }

  /** The sender hears of a fault of the disk, but it is this server's operator who can mend it. */
  async #commit<Result>(work: () => Result): Promise<Result> {
    const { store, events } = this.#environment;
    try {
      const result = await store.commit(work);
      this.#diskFault = undefined;
      return result;
    } catch (error) {
      if (error instanceof StorageError && error.message !== this.#diskFault) {
        this.#diskFault = error.message;
        events.log(`An aglet could not come in. ${error.message}`, 'error');
      }
      throw error;
    }
  }

  #screen(link: Link, context: string, { passport: text, evicted, port }: RequestOf<'ADMIT'>): Passport {
    const { admission, places, isStopping } = this.#environment;
    const passport = admission.admitArrival(link.peer, text, evicted && !port);
    if (!places.has(context)) throw new RequestRefusedException(places.noSuchContext(context));
    if (isStopping()) throw new RequestRefusedException('That server is stopping.');
    if (port) this.#inbox.checkAglet(passport, port.name, port.size, link.peer.owner);
    return passport;
  }

  #checkCargo(passport: Passport, hop: number, snapshot: string): void {
    const { store, limits } = this.#environment;
    if (!store.bundles.has(passport.bundle)) throw new RequestRefusedException('Its code is not there. Try again.');
    const { state = '', init = '' } = readSnapshot(snapshot);
    if (state.length + init.length > limits.stateSize) {
      throw new LimitExceededException(`Its state is larger than the ${megabytes(limits.stateSize)} allowed there.`);
    }

    // Honest servers never cause these. A host picks the ids of the offspring that it signs for, so it could pick a used one.
    const known = store.aglets.get(passport.id);
    if (!known) return;
    if (!passport.hasLabelsOf(Passport.verify(known.passport))) {
      throw new SecurityException('Its id belongs to another aglet.');
    }
    if (known.status === 'here' || known.status === 'disposed' || hop <= known.hop) {
      throw new SecurityException('That aglet is there already, or has been there since.');
    }
  }
}
