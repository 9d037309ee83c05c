import PQueue from 'p-queue';
import { keyIn } from '../../../atp/key-address.ts';
import type { Contract } from '../../../lib/digest.ts';
import { messageOf } from '../../../lib/error-record.ts';
import type { Whereabouts } from '../detectors/detectors.ts';
import { sendDetector } from '../detectors/send-detector.ts';
import type { Receipt } from '../intake/intake.ts';
import type { IndexerParts } from '../parts.ts';
import type { Orders, Watch, WatchState } from '../repository/repository.ts';
import { StoreUnavailableError } from '../repository/unavailable.ts';
import { placeOf } from '../routes/routing.ts';
import { type SiteFilter, watchesWhere } from '../site-filter.ts';
import type { Waitlist } from './waitlist.ts';

/** What the supervisor has in mind about one site. A restart may forget all of it. */
interface Charge {
  /** Detectors are sent and taken away one at a time. */
  turns: PQueue;
  /** A detector that has been found to be lost. */
  lost?: { agletId: string; reason: string };
  /** Why its host does not let the detector work, if the last inquiry found that. */
  rest?: string;
  /** Detectors sent in repair since the last pass that ended well. */
  repairs: number;
  /** Inquiries since the last digest. */
  inquiries: number;
  owesConfirmation: boolean;
}

const OUTDATED = 'its detector was made before an upgrade, a restore, a take-over, or a change of address or key';
const REPAIRS_AT_ONCE = 8;
/** Repairs that do not help amount to an outage. */
const REPAIRS_BEFORE_ALERT = 3;

/** Keeps a working detector at every watched site. It acts on digests and on their absence, and never polls. */
export class Supervisor {
  readonly waitlist: Waitlist;
  readonly #parts: IndexerParts;
  readonly #charges = new Map<string, Charge>();
  readonly #repairs = new PQueue({ concurrency: REPAIRS_AT_ONCE });

  constructor(parts: IndexerParts, waitlist: Waitlist) {
    this.waitlist = waitlist;
    this.#parts = parts;
    parts.intake.listen((receipt) =>
      parts.chores.run(`act on a digest of ${receipt.digest.site}`, this.#note(receipt)),
    );
  }

  /** Call it once the runtime can send aglets. */
  async start(): Promise<void> {
    const { dismissals, detectors, holds } = this.#parts;
    dismissals.resume();
    // One that was left in its port before a restart has nobody else to take it away.
    detectors.onRefusal((agletId) => void dismissals.dismiss({ agletId }));
    detectors.onHostCalling((key) => this.#catchUpSoon(key));
    await this.takeOn(holds);
  }

  /** Begins to look after these sites. */
  async takeOn(concerns: SiteFilter): Promise<void> {
    const { repository, detectors } = this.#parts;
    for (const { site, host } of this.waitlist.all())
      if (concerns(site) && detectors.isConnected(host)) this.#mendSoon(site);
    for (const state of await watchesWhere(repository, concerns)) {
      // Its host may have dialled in before anybody listened for that.
      const key = keyIn(state.watch.host);
      if (key !== undefined && detectors.isConnected(state.watch.host)) this.#catchUpSoon(key);
      this.#expectDigest(state);
      if (this.#reasonToReplace(state)) this.#mendSoon(state.watch.site);
    }
  }

  /** Resolves to nothing if the orders must wait for their host to dial in. */
  watch(orders: Orders): Promise<Watch | undefined> {
    const charge = this.#chargeOf(orders.site);
    return charge.turns.add(async () => {
      charge.repairs = 0;
      const watch = await this.waitlist.sendOrKeep(orders);
      // Its host may have dialled in while the orders were being stored.
      if (!watch) this.#mendSoon(orders.site);
      return watch;
    });
  }

  /** Puts other orders in the place of this watch. Resolves to nothing if it is no longer the site's last word. */
  replace({ site, agletId }: Watch, orders: Orders): Promise<Watch | undefined> {
    const charge = this.#chargeOf(site);
    return charge.turns.add(async () => {
      const isCurrent = (await this.#parts.repository.watch(site))?.watch.agletId === agletId;
      if (!isCurrent || this.waitlist.get(site)) return undefined;
      const watch = await sendDetector(this.#parts, orders);
      charge.repairs = 0;
      return watch;
    });
  }

  /** Needs no host: a detector that cannot be reached now is disposed of later. */
  unwatch(site: string, keepPages: boolean): Promise<{ removed: number; isDetectorGone: boolean }> {
    const { repository, intake, orderBook, alerts, dismissals, chores } = this.#parts;
    return this.#chargeOf(site).turns.add(async () => {
      await this.waitlist.remove(site);
      await orderBook.strike(site, keepPages);
      const { watches, removed } = await intake.change(() => repository.unwatch(site, { keepPages }));
      for (const chore of [mending(site), inquiring(site)]) chores.cancel(chore);
      await alerts.forget(site);
      const gone = await Promise.all(watches.map((watch) => dismissals.dismiss(watch)));
      await this.#parts.crawls.settle(site);
      return { removed, isDetectorGone: gone.every(Boolean) };
    });
  }

  /** Replaces the site's detector now if it needs that. Resolves to the watch that is then in force, if any. */
  mend(site: string): Promise<Watch | undefined> {
    const charge = this.#chargeOf(site);
    return charge.turns.add(async () => {
      if (!this.#parts.holds(site)) return undefined;
      const isStillWaiting = await this.waitlist.tryAgain(site);
      const state = await this.#parts.repository.watch(site);
      const reason = state && this.#reasonToReplace(state);
      if (!reason) {
        if (isStillWaiting) this.#mendSoon(site, ++charge.repairs);
        return state?.watch;
      }
      this.#parts.chores.cancel(mending(site));
      if (charge.repairs++ === 0) this.#parts.log(`${site} gets a new detector, because ${reason}.`);
      if (charge.repairs > REPAIRS_BEFORE_ALERT && state.fault) await this.#parts.alerts.raise(site, reason);
      try {
        return await sendDetector(this.#parts, state.watch);
      } catch (error) {
        this.#parts.chores.closing.throwIfAborted();
        this.#mendSoon(site);
        // One that is merely old goes on working meanwhile.
        if (!this.faultOf(state)) return state.watch;
        const failure = `${reason}, and a new detector could not be sent. ${messageOf(error)}`;
        await this.#parts.alerts.raise(site, failure);
        throw new Error(failure);
      }
    });
  }

  /** Asks the host about a detector that has not been heard from. One that is lost will be replaced. */
  async isLost(watch: Watch): Promise<boolean> {
    return (await this.#locate(watch)).state === 'lost';
  }

  /** Why the site's detector is of no more use, if that is so. */
  faultOf({ watch, fault }: WatchState): string | undefined {
    const { lost } = this.#chargeOf(watch.site);
    if (this.#parts.detectors.isQuarantinedHere(watch.agletId)) return fault ?? 'its detector is here, in quarantine';
    return fault ?? (lost?.agletId === watch.agletId ? lost.reason : undefined);
  }

  restOf(site: string): string | undefined {
    return this.#chargeOf(site).rest;
  }

  /** How long a detector with this contract may say nothing. */
  patienceMs({ heartbeatMs }: Contract): number {
    return heartbeatMs * this.#parts.limits.missedHeartbeats;
  }

  async #note({ digest, outcome, agletId }: Receipt): Promise<void> {
    const { repository, dismissals, orderBook, alerts } = this.#parts;
    const { site, status } = digest;
    if (outcome.fault) this.#mendSoon(site);
    if (!outcome.applied) {
      if (outcome.reason === 'stale' || outcome.reason === 'foreign') await this.#dismissStray(agletId, site);
      return;
    }
    // Whoever sent this detector may have been cut short, and so cannot be relied on to finish the job.
    for (const old of outcome.replaced) void dismissals.dismiss(old);
    const state = await repository.watch(site);
    if (state?.watch.agletId !== agletId) return;
    const charge = this.#chargeOf(site);
    charge.inquiries = 0;
    charge.rest = undefined;
    charge.owesConfirmation ||= status === 'ready' || digest.changes.length > 0;
    this.#expectDigest(state);

    if (status === 'ready') await orderBook.enter(state.watch);
    else if (state.error) await alerts.raise(site, state.error);
    else if (!outcome.fault && status !== 'looking') {
      if (status === 'done' && !this.#reasonToReplace(state)) charge.repairs = 0;
      await Promise.all([alerts.end(site), this.#confirm(charge, state.watch, digest.seq)]);
    }
  }

  /** A data folder from a backup has no trace of the detectors that were sent since, so it must guess their host. */
  async #dismissStray(agletId: string, site: string): Promise<void> {
    const { repository, dismissals } = this.#parts;
    const watches = (await repository.watches()).map(({ watch }) => watch);
    if (watches.some((watch) => watch.agletId === agletId)) return;
    const own = watches.filter((watch) => watch.site === site);
    await dismissals.dismiss({ agletId }, [...new Set([...own, ...watches].map(({ host }) => host))]);
  }

  /** If it fails, the next pass or heartbeat brings another try. */
  async #confirm(charge: Charge, watch: Watch, seq: number): Promise<void> {
    if (!charge.owesConfirmation) return;
    charge.owesConfirmation = false;
    await this.#parts.detectors.confirm(watch, seq).catch(() => {
      charge.owesConfirmation = true;
    });
  }

  #expectDigest(state: WatchState): void {
    const { watch, contract } = state;
    const { chores } = this.#parts;
    if (contract) chores.after(inquiring(watch.site), this.patienceMs(contract), () => this.#inquire(state));
    else chores.cancel(inquiring(watch.site));
  }

  async #inquire(lastSeen: WatchState): Promise<void> {
    const { watch } = lastSeen;
    const { repository, intake, alerts, chores, holds } = this.#parts;
    const { site, host, agletId } = watch;
    if (!holds(site)) return;
    const found = await this.#locate(watch);
    const state = await repository.watch(site);
    const isOvertaken = state?.watch.agletId !== agletId || chores.has(inquiring(site));
    if (isOvertaken || found.state === 'lost' || chores.closing.aborted) return;
    // Another member has applied its digests, while this one was frozen or cut off.
    if (state.lastContact > lastSeen.lastContact) return this.#expectDigest(state);
    chores.after(inquiring(site), chores.backOff(++this.#chargeOf(site).inquiries), () => this.#inquire(state));
    // Its host's hours are no outage.
    if (found.state === 'resting') return;
    const cause =
      'reason' in found
        ? found.reason
        : 'it is running, but its digests do not arrive; `aglets outbox` on its host says why';
    await alerts.raise(
      site,
      intake.problem
        ? `the index cannot be written: ${intake.problem}`
        : `the detector ${placeOf(host)} is silent: ${cause}`,
    );
  }

  async #locate({ site, agletId, host }: Watch): Promise<Whereabouts> {
    const found = await this.#parts.detectors.locate({ agletId, host });
    this.#chargeOf(site).rest = found.state === 'resting' ? found.reason : undefined;
    // It may have been replaced meanwhile, and dismissed for that reason.
    if (found.state === 'lost' && (await this.#parts.repository.watch(site))?.watch.agletId === agletId) {
      this.#chargeOf(site).lost = { agletId, reason: found.reason };
      this.#mendSoon(site);
    }
    return found;
  }

  #catchUpSoon(key: string): void {
    this.#parts.chores.after(`catch up with the host ${key}`, 0, () => this.#catchUp(key));
  }

  /** A host has dialled in. What it has missed need not wait for the next attempt, which may be far off. */
  async #catchUp(key: string): Promise<void> {
    const { repository, dismissals, chores, holds } = this.#parts;
    const isThere = ({ site, host }: Orders): boolean => keyIn(host) === key && holds(site);
    dismissals.resumeAt(key);
    const watches = (await repository.watches()).map(({ watch }) => watch).filter(isThere);
    for (const { site } of [...watches, ...this.waitlist.all().filter(isThere)]) {
      chores.cancel(mending(site));
      this.#mendSoon(site, 0);
    }
    await Promise.all(watches.map((watch) => this.#locate(watch)));
  }

  #mendSoon(site: string, attempts = this.#chargeOf(site).repairs): void {
    const { chores } = this.#parts;
    if (chores.has(mending(site))) return;
    const attempt = (): Promise<unknown> =>
      this.#repairs
        .add(() => this.mend(site))
        .catch((error) => {
          // Any other failure has raised its alert, and asked for the next attempt.
          if (error instanceof StoreUnavailableError) throw error;
        });
    chores.after(mending(site), chores.backOff(attempts), attempt);
  }

  #reasonToReplace(state: WatchState): string | undefined {
    const isOutdated = !this.#parts.detectors.isCurrent(state.watch);
    return this.faultOf(state) ?? (isOutdated ? OUTDATED : undefined);
  }

  #chargeOf(site: string): Charge {
    let charge = this.#charges.get(site);
    if (!charge) {
      charge = { turns: new PQueue({ concurrency: 1 }), repairs: 0, inquiries: 0, owesConfirmation: true };
      this.#charges.set(site, charge);
    }
    return charge;
  }
}

const mending = (site: string): string => `replace the detector of ${site}`;
const inquiring = (site: string): string => `ask after the detector of ${site}`;
