import type { AtpAddress } from '../../../../atp/addresses/address.ts';
import type { Link } from '../../../../atp/transport.ts';
import { messageOf } from '../../../../lib/error-record.ts';
import { RequestRefusedException } from '../../../../lib/exceptions.ts';
import type { AgletRef } from '../../../../lib/host-link.ts';
import { sleep, within } from '../../../common/time/clock.ts';
import { type Deferred, deferred } from '../../../common/time/deferred.ts';
import type { AgletRow, Transfer } from '../../store/tables/aglet-table.ts';
import type { Verdict } from '../../store/tables/receipt-table.ts';
import { retryDelays } from '../limits.ts';
import type { Needs } from '../needs.ts';
import { storeNameOf } from '../network/peers.ts';
import { residentRow } from '../operations/aglet-factory.ts';
import type { Caller } from '../operations/caller.ts';
import { whilePaused } from '../operations/lifecycle.ts';
import type { Operations } from '../operations/operations.ts';
import { parseDestination } from '../places.ts';
import { Priority } from '../resident/mailbox.ts';
import type { Resident } from '../resident/resident.ts';
import type { Residents } from '../resident/residents.ts';
import { principalOf } from '../rules.ts';
import { packCargo } from './cargo.ts';
import type { DispatchClient, Purpose } from './dispatch-client.ts';

interface Departure extends Purpose {
  resident: Resident;
  to: AtpAddress;
  /** A link that the destination opened. Using it lets a server retract from behind NAT. */
  link?: Link;
  event: 'agletDispatched' | 'agletReverted';
  byTurn?: number;
  /** Who asks for it. Unless that is the operator, the aglet goes only where its owner's policy allows. */
  caller?: Caller;
}

/** The next leg of a posted aglet's way: into a port, or to its collector. */
export interface Forwarding extends Pick<Departure, 'link' | 'port'> {
  to: string;
  /** Whether it still waits for this leg when its turn comes. */
  isDue(): boolean;
}

interface Parts
  extends Needs<'identity' | 'store' | 'peers' | 'clock' | 'limits' | 'places' | 'quotas' | 'reach' | 'hooks'> {
  residents: Residents;
  operations: Operations;
  dispatchClient: DispatchClient;
  isStopping(): boolean;
}

/**
 * The sender's custody in a hand-over: it freezes the aglet first, and lets go or resumes only on a verdict.
 * A dispatch, a retract, an eviction and a posted aglet are all handed over so. docs/internals/hand-over.md numbers the steps.
 */
export class Departures {
  readonly #parts: Parts;
  /** For each aglet that is leaving: how to end its transfer, as moved or as failed. */
  readonly #underWay = new Map<string, { hop: number; complete(): void; cancel(reason: string): void }>();
  /** The aglets that a retract has been chasing, each until it catches up or its time is over. */
  readonly #detained = new Map<string, Deferred<void>>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async dispatch(resident: Resident, caller: Caller, destination: string): Promise<AgletRef> {
    const to = parseDestination(destination);
    const { operations, isStopping } = this.#parts;
    return operations.run(resident, caller, async (turnState, byTurn) => {
      const { instance } = resident;
      if (!operations.isWanted(resident)) await this.#detained.get(resident.id)?.promise;
      // Or an aglet that is always on the move could never be caught. A stopping server loses nothing by letting it go.
      if (operations.isWanted(resident) && !isStopping()) {
        throw new RequestRefusedException('The aglet is being retracted or disposed of.');
      }
      if (resident.activity === 'active' && instance?.hearsDispatch)
        await resident.callback(turnState, { name: 'onDispatching', location: to.url });
      if (instance?.isEnded) throw new RequestRefusedException('The aglet was stopped in onDispatching.');
      return this.#dispatch({ resident, to, event: 'agletDispatched', byTurn, caller });
    });
  }

  /** The holder's half of a retract: an ordinary hand-over, which the aglet cannot delay. */
  async revert(resident: Resident, caller: Caller, destination: string, link?: Link): Promise<AgletRef> {
    const to = parseDestination(destination);
    if (link) this.#parts.reach.checkCaller(principalOf(resident.passport), to.url, link);
    this.#detained.get(resident.id)?.resolve();
    return this.#parts.operations.seize(resident, caller, async (turnState) => {
      if (resident.activity === 'active') await resident.callback(turnState, { name: 'onReverting', location: to.url });
      return this.#dispatch({ resident, to, link, event: 'agletReverted' });
    });
  }

  /** Send an aglet that is no longer running to its owner. */
  async evict(resident: Resident, operator: Caller, home: string): Promise<AgletRef> {
    const departure: Departure = { resident, to: parseDestination(home), event: 'agletDispatched', evicted: true };
    return this.#parts.operations.seize(resident, operator, () => this.#dispatch(departure));
  }

  forward(resident: Resident, operator: Caller, { to, isDue, ...leg }: Forwarding): Promise<AgletRef> {
    return this.#parts.operations.run(resident, operator, async () => {
      if (!isDue()) throw new RequestRefusedException(`The aglet ${resident.id} is no longer waiting.`);
      return this.#dispatch({ ...leg, resident, to: parseDestination(to), event: 'agletDispatched' });
    });
  }

  /** Make that aglet's next dispatch from here wait a while, for a retract that it keeps outrunning. */
  detain(id: string): void {
    if (this.#detained.has(id)) return;
    const { clock, limits } = this.#parts;
    const detention = deferred();
    this.#detained.set(id, detention);
    void within(clock, limits.patienceMs, detention.promise, detention.resolve).then(() => this.#detained.delete(id));
  }

  /** Take up a transfer that the last run of this server left in doubt. */
  resume(resident: Resident): void {
    const transfer = this.#parts.store.aglets.get(resident.id) as AgletRow & Transfer;
    const departure: Departure = { resident, to: parseDestination(transfer.destination), event: 'agletDispatched' };
    void resident.schedule(Priority.START, async () => {
      await this.#awaitVerdict(departure, transfer, Promise.resolve(undefined)).catch((error) => {
        resident.fail('Its dispatch', error);
        void resident.start();
      });
    });
  }

  /** The aglet has come back, which proves that its transfer succeeded, though the verdict has not come yet. */
  confirmByReturn(id: string, hop: number): void {
    const transfer = this.#underWay.get(id);
    if (transfer && transfer.hop < hop) transfer.complete();
  }

  /** The operator has settled its transfer, and the store has that. */
  overrule(id: string, isMoved: boolean): void {
    const transfer = this.#underWay.get(id);
    if (isMoved) transfer?.complete();
    else transfer?.cancel("This server's operator has called the transfer off.");
  }

  /** The caller may stop waiting. An inactive aglet must stay in memory even so, or a second one could be loaded. */
  #dispatch(departure: Departure): Promise<AgletRef> {
    const { residents, places } = this.#parts;
    return residents.using(departure.resident, () =>
      places.isOurs(departure.to) ? this.#dispatchWithin(departure) : this.#dispatchAway(departure),
    );
  }

  async #dispatchAway(departure: Departure): Promise<AgletRef> {
    const { identity, store, peers, limits, hooks, dispatchClient } = this.#parts;
    const { resident, to, evicted, port } = departure;
    return whilePaused(resident, async () => {
      const { instance } = resident;
      const link = departure.link ?? (await refusedOnFailure(to, () => this.#connect(departure)));
      if (peers.isThisServer(link.peer)) return this.#dispatchWithin(departure);
      const passport = await refusedOnFailure(to, async () => resident.passport.withHost(identity, link.peer.owner));
      await refusedOnFailure(to, () => dispatchClient.prepare(link, passport, to.context, departure));
      if (instance?.isEnded) throw new RequestRefusedException('The aglet was stopped as it was about to leave.');

      const { transfer, cargo } = await resident.checkpoints.commit(({ snapshot }) => {
        const transfer = store.aglets.freeze(resident.id, to.url, storeNameOf(link.peer));
        if (transfer.span > limits.unsettledSpan)
          throw notSent(to, 'An earlier transfer to that server is still in doubt.');
        hooks.emit('leaving', passport, { place: to.url, bytes: Buffer.byteLength(snapshot) });
        return { transfer, cargo: packCargo(store, resident.id, snapshot, storeNameOf(peers.self), transfer.peer) };
      });
      resident.custody = 'leaving';
      const { hop, ref } = resident;
      const outgoing = { evicted, port, passport, cargo, hop: hop + 1, from: ref.address, context: to.context };
      const moved = await this.#awaitVerdict(departure, transfer, dispatchClient.dispatch(link, transfer, outgoing));
      // A large state stays here. If the disk refuses to drop older ones, the next departure or the sweep will.
      const trim = (): void => store.states.trim(passport.owner, limits.keptStateSize);
      if (cargo.origins) store.commit(trim, { mayBeLost: true }).catch(() => {});
      return moved;
    });
  }

  #connect({ resident, to, caller }: Departure): Promise<Link> {
    const { reach, quotas } = this.#parts;
    const isHosts = !caller || caller.isOperator;
    if (!isHosts) quotas.checkMaySend(resident.passport.owner);
    return reach.transportFor({ isOperator: isHosts, ...principalOf(resident.passport) }).connect(to.url);
  }

  /** Between contexts of one server, a single transaction does it. */
  async #dispatchWithin(departure: Departure): Promise<AgletRef> {
    const { store, places } = this.#parts;
    const { resident, to } = departure;
    if (!places.has(to.context)) throw new RequestRefusedException(places.noSuchContext(to.context));
    await whilePaused(resident, () =>
      resident.checkpoints.commit(({ snapshot }) =>
        store.aglets.putHere(
          residentRow(resident.passport, to.context, resident.hop + 1, { snapshot, owed: 'onArrival' }),
        ),
      ),
    );
    const ref = this.#letGo({ ...departure, to: { ...to, url: places.urlOf(to.context) } });
    this.#parts.residents.load(resident.id)?.emit('agletArrived', { text: resident.ref.address });
    return ref;
  }

  #awaitVerdict(
    departure: Departure,
    transfer: Transfer,
    firstAnswer: Promise<Verdict | undefined>,
  ): Promise<AgletRef> {
    const { id, hop, passport } = departure.resident;
    return new Promise((resolve, reject) => {
      const entry = {
        hop,
        complete: (): void => {
          if (forget()) resolve(this.#letGo(departure));
        },
        cancel: (reason: string): void => {
          if (!forget()) return;
          departure.resident.custody = 'here';
          this.#parts.hooks.emit('stayed', passport, { place: transfer.destination, detail: reason });
          reject(notSent(departure.to, reason));
        },
      };
      const forget = (): boolean => this.#underWay.get(id) === entry && this.#underWay.delete(id);
      this.#underWay.set(id, entry);
      this.#settle(departure, transfer, firstAnswer)
        .then((verdict) => {
          if (verdict?.verdict === 'accepted') entry.complete();
          else if (verdict) entry.cancel(verdict.reason);
        })
        .catch(reject);
    });
  }

  /** Steps 4 and 5. Gives the verdict once it is committed, or none if the transfer ended in another way. */
  async #settle(
    { resident, link }: Departure,
    transfer: Transfer,
    firstAnswer: Promise<Verdict | undefined>,
  ): Promise<Verdict | undefined> {
    const { store, clock, limits } = this.#parts;
    const entry = this.#underWay.get(resident.id);
    const isWanted = (): boolean => resident.custody !== 'released' && this.#underWay.get(resident.id) === entry;
    const warn = (text: string): void => resident.emit('agletFailed', { text });
    let verdict = await firstAnswer;
    if (!verdict && isWanted()) {
      resident.custody = 'in-doubt';
      verdict = await this.#parts.dispatchClient.resolve(transfer, { link, isWanted, warn });
    }
    for (const delay of retryDelays(limits)) {
      if (!verdict || !isWanted()) break;
      const isAccepted = verdict.verdict === 'accepted';
      try {
        // If an acceptance is lost, the peer repeats it: no floor can pass it before the next freeze is on disk.
        const isSettled = await store.commit(() => store.aglets.settle(transfer, isAccepted), {
          mayBeLost: isAccepted,
        });
        return isSettled ? verdict : undefined;
      } catch (error) {
        warn(`The outcome of its transfer cannot be stored: ${messageOf(error)}`);
        await sleep(clock, delay);
      }
    }
    return undefined;
  }

  #letGo({ resident, to, event, byTurn }: Departure): AgletRef {
    const ref = { ...resident.ref, address: to.url, hop: resident.hop + 1 };
    this.#parts.residents.release(resident, ref, byTurn);
    resident.emit(event, { aglet: ref, text: to.url });
    return ref;
  }
}

async function refusedOnFailure<Result>(to: AtpAddress, attempt: () => Promise<Result>): Promise<Result> {
  try {
    return await attempt();
  } catch (error) {
    throw notSent(to, messageOf(error), { cause: error });
  }
}

function notSent(to: AtpAddress, reason: string, options?: ErrorOptions): Error {
  return new RequestRefusedException(`The aglet did not go to ${to.url}. ${reason}`, options);
}
