import PQueue from 'p-queue';
import { keyIn, withIds } from '../../../atp/addresses/key-address.ts';
import { messageOf } from '../../../lib/error-record.ts';
import type { Log } from '../../runtime/core/events.ts';
import type { DetectorSender } from '../detectors/detector-sender.ts';
import type { Dismissals } from '../detectors/dismissals.ts';
import type { Receipt } from '../intake/intake.ts';
import { breakdownOf } from '../reports/notices.ts';
import type { Orders, Watch, WatchState } from '../repository/repository.ts';
import { CRAWL } from '../repository/routing.ts';
import { StoreUnavailableError } from '../repository/unavailable.ts';
import type { CrawledSites } from '../routes/crawled-sites.ts';
import type { WatchCopies } from '../watch-copies.ts';
import type { SiteFilter } from '../watches.ts';
import { type ConfirmationParts, Confirmations } from './confirmations.ts';
import { type MonitorParts, SilenceMonitor } from './silence-monitor.ts';
import type { Waitlist } from './waitlist.ts';

interface SupervisorParts extends MonitorParts, ConfirmationParts {
  sender: DetectorSender;
  dismissals: Dismissals;
  watchCopies: WatchCopies;
  crawls: CrawledSites;
  log: Log;
}

/** What the supervisor has in mind about one site. A restart may forget all of it. */
interface Upkeep {
  /** Detectors are sent and taken away one at a time. */
  turns: PQueue;
  /** Detectors sent in repair since the last pass that ended well. */
  repairs: number;
  /** The last repair that failed: which detector it was to replace, and all that the operator is told. */
  failedRepair?: { agletId: string; failure: string };
}

const OUTDATED = 'its detector was made before an upgrade, a restore, a take-over, or a change of address or key';
const REPAIRS_AT_ONCE = 8;
/** Repairs that do not help amount to an outage. */
const REPAIRS_BEFORE_ALERT = 3;

/** Keeps a working detector at every watched site. It acts on digests, and on what its monitor finds. */
export class Supervisor {
  readonly waitlist: Waitlist;
  readonly monitor: SilenceMonitor;
  readonly confirmations: Confirmations;
  readonly #parts: SupervisorParts;
  readonly #upkeeps = new Map<string, Upkeep>();
  readonly #repairs = new PQueue({ concurrency: REPAIRS_AT_ONCE });

  constructor(parts: SupervisorParts, waitlist: Waitlist) {
    this.waitlist = waitlist;
    this.monitor = new SilenceMonitor(parts, (site) => this.#mendSoon(site));
    this.#parts = parts;
    this.confirmations = new Confirmations(parts);
    parts.intake.listen((receipt) => parts.tasks.run(`act on a digest of ${receipt.digest.site}`, this.#note(receipt)));
  }

  /** Call it once the runtime can send aglets. */
  start(): void {
    const { dismissals, detectors } = this.#parts;
    dismissals.resume();
    // One that was left in its port before a restart has nobody else to take it away.
    detectors.onRefusal((agletId) => void dismissals.dismiss({ agletId }));
    detectors.onHostCalling((key) => this.#catchUpSoon(key));
  }

  /** Begins to look after these sites, whose watches in force are `states`. */
  takeOn(concerns: SiteFilter, states: WatchState[]): void {
    const { detectors } = this.#parts;
    for (const { site, host } of this.waitlist.all())
      if (concerns(site) && detectors.isConnected(host)) this.#mendSoon(site);
    for (const state of states) {
      // Its host may have dialled in before anybody listened for that.
      const key = keyIn(state.watch.host);
      if (key !== undefined && detectors.isConnected(state.watch.host)) this.#catchUpSoon(key);
      this.monitor.expectDigest(state);
      if (this.#reasonToReplace(state)) this.#mendSoon(state.watch.site);
    }
  }

  /** Resolves to nothing if the orders must wait for their host to dial in. */
  watch(orders: Orders): Promise<Watch | undefined> {
    const upkeep = this.#upkeepOf(orders.site);
    return upkeep.turns.add(async () => {
      upkeep.repairs = 0;
      const watch = await this.waitlist.sendOrKeep(orders);
      // Its host may have dialled in while the orders were being stored.
      if (!watch) this.#mendSoon(orders.site);
      return watch;
    });
  }

  /** Puts other orders in the place of this watch. Resolves to nothing if it is no longer the site's last word. */
  replace({ site, agletId }: Watch, orders: Orders): Promise<Watch | undefined> {
    const upkeep = this.#upkeepOf(site);
    return upkeep.turns.add(async () => {
      const isCurrent = (await this.#parts.repository.watch(site))?.watch.agletId === agletId;
      if (!isCurrent || this.waitlist.get(site)) return undefined;
      const watch = await this.#parts.sender.send(orders);
      upkeep.repairs = 0;
      return watch;
    });
  }

  /** Needs no host: a detector that cannot be reached now is disposed of later. */
  unwatch(site: string, keepPages: boolean): Promise<{ removed: number; isDetectorGone: boolean }> {
    const { repository, intake, watchCopies, alerts, dismissals, tasks } = this.#parts;
    return this.#upkeepOf(site).turns.add(async () => {
      await this.waitlist.remove(site);
      await watchCopies.end(site, keepPages);
      const { watches, removed } = await intake.change(() => repository.unwatch(site, { keepPages }));
      tasks.cancel(mending(site));
      this.monitor.forget(site);
      await Promise.all([alerts.forget(site), this.#parts.heldRemovals.forget(site), this.#parts.refusals.lift(site)]);
      const gone = await Promise.all(watches.map((watch) => dismissals.dismiss(watch)));
      await this.#parts.crawls.settle(site);
      return { removed, isDetectorGone: gone.every(Boolean) };
    });
  }

  /** Replaces the site's detector now if it needs that. Resolves to the watch that is then in force, if any. */
  mend(site: string): Promise<Watch | undefined> {
    const upkeep = this.#upkeepOf(site);
    return upkeep.turns.add(async () => {
      if (!this.#parts.holds(site)) return undefined;
      const isStillWaiting = await this.waitlist.tryAgain(site);
      const state = await this.#parts.repository.watch(site);
      const reason = state && this.#reasonToReplace(state);
      if (!reason) {
        if (isStillWaiting) this.#mendSoon(site, ++upkeep.repairs);
        return state?.watch;
      }
      this.#parts.tasks.cancel(mending(site));
      if (upkeep.repairs++ === 0) this.#parts.log(`${site} gets a new detector, because ${reason}.`);
      if (upkeep.repairs > REPAIRS_BEFORE_ALERT && state.fault) await this.#parts.alerts.raise(site, reason);
      try {
        return await this.#parts.sender.send(state.watch);
      } catch (error) {
        this.#parts.tasks.closing.throwIfAborted();
        this.#mendSoon(site);
        if (state.watch.host !== CRAWL) await this.#parts.refusals.noteFailure(site, messageOf(error));
        const failure = `${reason}, and a new detector could not be sent. ${messageOf(error)}`;
        upkeep.failedRepair = { agletId: state.watch.agletId, failure };
        // One that is merely old goes on working meanwhile.
        if (!this.faultOf(state)) return state.watch;
        await this.#parts.alerts.raise(site, failure);
        throw new Error(failure);
      }
    });
  }

  /** Why the site's detector is of no more use, if that is so. */
  faultOf({ watch, fault }: WatchState): string | undefined {
    if (this.#parts.detectors.isQuarantinedHere(watch.agletId)) return fault ?? 'its detector is here, in quarantine';
    return fault ?? this.monitor.lossOf(watch);
  }

  /** Why a detector that is merely old is still there. */
  explainDelay(state: WatchState): string | undefined {
    const failed = this.#upkeeps.get(state.watch.site)?.failedRepair;
    const isDelayed = failed?.agletId === state.watch.agletId && this.#reasonToReplace(state) === OUTDATED;
    return isDelayed ? withIds(failed.failure) : undefined;
  }

  /** The fault, with what has kept it from being repaired. */
  explainFault(state: WatchState): string | undefined {
    const fault = this.faultOf(state);
    const failed = this.#upkeeps.get(state.watch.site)?.failedRepair;
    return fault && failed?.agletId === state.watch.agletId ? withIds(failed.failure) : fault;
  }

  async #note({ digest, outcome, agletId }: Receipt): Promise<void> {
    const { repository, dismissals, watchCopies, alerts, refusals } = this.#parts;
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
    const upkeep = this.#upkeepOf(site);
    // At an outage's end, a confirmation shows whether the way to its host is open again too.
    if (status === 'ready' || digest.changes.length > 0 || alerts.outageOf(site)) this.confirmations.noteNews(site);
    this.monitor.heardFrom(state);
    await this.#noteWelcome(state);

    if (status === 'ready') await watchCopies.save(state.watch);
    else if (state.error) await alerts.raise(site, state.error);
    else if (!outcome.fault && status !== 'looking' && !refusals.of(site)) {
      if (status === 'done' && !this.#reasonToReplace(state)) upkeep.repairs = 0;
      await Promise.all([this.#reviewOutage(site), this.confirmations.sendFor(digest, outcome.heldRemovals, state)]);
    }
  }

  /** Its detector is well, but the site may not be. */
  async #reviewOutage(site: string): Promise<void> {
    const { repository, alerts } = this.#parts;
    // Its start page first, which spares most digests a count of all pages.
    const record = (await repository.standing(site, site)).failure ? await repository.site(site) : undefined;
    const breakdown = record && breakdownOf(record);
    await (breakdown ? alerts.raise(site, breakdown) : alerts.end(site));
  }

  /** A detector at its host shows whether that still admits it, and still grants it the site. */
  async #noteWelcome(state: WatchState): Promise<void> {
    const { refusals } = this.#parts;
    const { site, host } = state.watch;
    if (host === CRAWL || this.faultOf(state)) return;
    await (state.error ? refusals.noteFailure(site, state.error) : refusals.lift(site));
  }

  /** A data folder from a backup has no trace of the detectors that were sent since, so it must guess their host. */
  async #dismissStray(agletId: string, site: string): Promise<void> {
    const { repository, dismissals } = this.#parts;
    const watches = (await repository.watches()).map(({ watch }) => watch);
    if (watches.some((watch) => watch.agletId === agletId)) return;
    const own = watches.filter((watch) => watch.site === site);
    await dismissals.dismiss({ agletId }, [...new Set([...own, ...watches].map(({ host }) => host))]);
  }

  #catchUpSoon(key: string): void {
    this.#parts.tasks.after(`catch up with the host ${key}`, 0, () => this.#catchUp(key));
  }

  /** A host has dialled in. What it has missed need not wait for the next attempt, which may be far off. */
  async #catchUp(key: string): Promise<void> {
    const { repository, dismissals, tasks, holds } = this.#parts;
    const isThere = ({ site, host }: Orders): boolean => keyIn(host) === key && holds(site);
    dismissals.resumeAt(key);
    const watches = (await repository.watches()).map(({ watch }) => watch).filter(isThere);
    for (const { site } of [...watches, ...this.waitlist.all().filter(isThere)]) {
      tasks.cancel(mending(site));
      this.#mendSoon(site, 0);
    }
    await Promise.all(watches.map((watch) => this.monitor.locate(watch)));
  }

  #mendSoon(site: string, attempts = this.#upkeepOf(site).repairs): void {
    const { tasks } = this.#parts;
    if (tasks.has(mending(site))) return;
    const attempt = (): Promise<unknown> =>
      this.#repairs
        .add(() => this.mend(site))
        .catch((error) => {
          // Any other failure has raised its alert, and asked for the next attempt.
          if (error instanceof StoreUnavailableError) throw error;
        });
    tasks.after(mending(site), tasks.backOff(attempts), attempt);
  }

  #reasonToReplace(state: WatchState): string | undefined {
    const isOutdated = !this.#parts.detectors.isCurrent(state.watch);
    return this.faultOf(state) ?? (isOutdated ? OUTDATED : undefined);
  }

  #upkeepOf(site: string): Upkeep {
    let upkeep = this.#upkeeps.get(site);
    if (!upkeep) {
      upkeep = { turns: new PQueue({ concurrency: 1 }), repairs: 0 };
      this.#upkeeps.set(site, upkeep);
    }
    return upkeep;
  }
}

const mending = (site: string): string => `replace the detector of ${site}`;
