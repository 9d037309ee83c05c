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
import type { Verdict } from '../../store/tables/receipt-table.ts';
import type { Arrival } from '../hooks.ts';
import { megabytes } from '../limits.ts';
import type { Needs } from '../needs.ts';
import type { Envelope } from '../network/atp-router.ts';
import { storeNameOf } from '../network/peers.ts';
import { ShownPassports } from '../network/shown-passports.ts';
import { type RequestOf, type ResponseOf, Unknown } from '../network/wire.ts';
import { residentRow } from '../operations/aglet-factory.ts';
import type { Residents } from '../resident/residents.ts';
import { readSnapshot, type Snapshot } from '../resident/snapshot.ts';
import { type Hashes, unpackDelta } from './cargo.ts';
import type { Departures } from './departures.ts';
import { fetchCode, NEVER_CAME } from './dispatch-client.ts';

interface Parts extends Needs<'peers' | 'store' | 'limits' | 'places' | 'events' | 'admission' | 'quotas' | 'hooks'> {
  residents: Residents;
  departures: Departures;
  isStopping(): boolean;
}

/** The receiver's half of a hand-over: one permanent verdict for each attempt, whose commit is the moment of transfer. */
export class Arrivals {
  readonly #parts: Parts;
  readonly #shown = new ShownPassports();
  #diskFault?: string;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** Answers ADMIT: say whether this aglet would be let in, and fetch its code if that is new here. */
  async admit(request: RequestOf<'ADMIT'>, { link, context }: Envelope): Promise<ResponseOf<'ADMIT'>> {
    const { store } = this.#parts;
    const hash = this.#screen(link, context, request).passport.bundle;
    const origin = storeNameOf(link.peer);
    const bundle = store.bundles.has(hash) ? undefined : await fetchCode(link, hash);
    if (bundle || !store.receipts.knows(origin)) {
      await this.#commit(() => {
        store.receipts.addPeer(origin);
        if (bundle) store.bundles.put(bundle);
      });
    }
    link.welcome?.();
    return {};
  }

  /** Answers DISPATCH. Loading the aglet starts it, with the `onArrival` that its row says it is owed. */
  async receiveDispatch(dispatch: RequestOf<'DISPATCH'>, { link, context, payload }: Envelope): Promise<Verdict> {
    const { delta, evicted } = dispatch;
    const text = this.#shown.read(link, dispatch);
    const snapshot = delta
      ? await this.#unpack(link, { ...dispatch, passport: text }, delta, payload)
      : payload.toString();
    const { store, hooks, quotas, residents, departures } = this.#parts;
    const port = dispatch.port && { name: dispatch.port.name, size: snapshot.length };
    let taken: Arrival | undefined;
    let cargo: Snapshot | undefined;
    const verdict = await this.#decide(link, dispatch, () => {
      try {
        taken = this.#screen(link, context, { passport: text, evicted, port });
        cargo = this.#checkCargo(taken.passport, dispatch.hop, snapshot);
        quotas.checkRoom(taken.passport, snapshot.length);
      } catch (error) {
        taken = undefined;
        hooks.emit('arrivalRefused', link.peer, error);
        return { verdict: 'refused', reason: messageOf(error).slice(0, 2000) };
      }
      store.aglets.putHere(residentRow(taken.passport, context, dispatch.hop, { snapshot, owed: 'onArrival' }));
      if (store.aglets.headIfLarge(snapshot)) store.states.setOrigins(taken.passport.id, dispatch.origins ?? []);
      hooks.emit('arrived', taken, { place: dispatch.from, bytes: Buffer.byteLength(snapshot) });
      return { verdict: 'accepted' };
    });
    if (taken) {
      this.#shown.note(link, dispatch);
      departures.confirmByReturn(taken.passport.id, dispatch.hop);
      hooks.emit('arrivalCommitted', taken);
      if (!port) residents.load(taken.passport.id, cargo)?.emit('agletArrived', { text: dispatch.from });
    }
    return verdict;
  }

  /** Answers RESOLVE. An attempt that has not arrived by now never will: recording that blocks it. */
  resolve(attempt: RequestOf<'RESOLVE'>, { link }: Envelope): Promise<Verdict> {
    return this.#decide(link, attempt, () => ({ verdict: 'refused', reason: NEVER_CAME }));
  }

  /** Only one that would be let in can build on the state that it has left. Any other is told why when it comes whole. */
  async #unpack(
    link: Link,
    dispatch: RequestOf<'ADMIT'> & { hop: number },
    hashes: Hashes,
    payload: Buffer,
  ): Promise<string> {
    try {
      const passport = this.#parts.admission.admitArrival(
        link.peer,
        dispatch.passport,
        dispatch.evicted && !dispatch.port,
      );
      return await unpackDelta(this.#parts, passport, dispatch.hop, hashes, payload);
    } catch {
      throw new Unknown('Send its state whole.');
    }
  }

  async #decide(link: Link, { destination, seq, floor }: RequestOf<'RESOLVE'>, judge: () => Verdict): Promise<Verdict> {
    const { store, peers } = this.#parts;
    const origin = storeNameOf(link.peer);
    if (destination !== storeNameOf(peers.self)) {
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
    const { store, events } = this.#parts;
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

  #screen(link: Link, context: string, { passport: text, evicted, port }: RequestOf<'ADMIT'>): Arrival {
    const { admission, places, hooks, isStopping } = this.#parts;
    const passport = admission.admitArrival(link.peer, text, evicted && !port);
    if (!places.has(context)) throw new RequestRefusedException(places.noSuchContext(context));
    if (isStopping()) throw new RequestRefusedException('That server is stopping.');
    const arrival = { passport, sender: link.peer, port };
    hooks.emit('checkArrival', arrival);
    return arrival;
  }

  #checkCargo(passport: Passport, hop: number, snapshot: string): Snapshot {
    const { store, limits } = this.#parts;
    if (!store.bundles.has(passport.bundle)) throw new RequestRefusedException('Its code is not there. Try again.');
    const cargo = readSnapshot(snapshot);
    const { state = '', init = '' } = cargo;
    if (state.length + init.length > limits.stateSize) {
      throw new LimitExceededException(`Its state is larger than the ${megabytes(limits.stateSize)} allowed there.`);
    }

    // Honest servers never cause these. A host picks the ids of the offspring that it signs for, so it could pick a used one.
    const known = store.aglets.custodyOf(passport.id);
    if (!known) return cargo;
    const last = Passport.verify(known.passport);
    if (!passport.hasLabelsOf(last)) throw new SecurityException('Its id belongs to another aglet.');
    if (passport.upgradedAt < last.upgradedAt) throw new SecurityException('Its owner has replaced that code since.');
    if (known.status === 'here' || known.status === 'disposed' || hop <= known.hop) {
      throw new SecurityException('That aglet is there already, or has been there since.');
    }
    return cargo;
  }
}
