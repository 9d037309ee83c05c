import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { keyIn } from '../../../atp/addresses/key-address.ts';
import { messageOf } from '../../../lib/error-record.ts';
import { groupBy } from '../../common/group-by.ts';
import { systemClock, within } from '../../common/time/clock.ts';
import type { SiteActions } from '../actions/site-actions.ts';
import { stalledStatus } from '../actions/status.ts';
import type { Requester } from '../actions/syncing.ts';
import type { LocalWork } from '../backend/backend.ts';
import type { SiteStatus } from '../reports/reports.ts';
import { StoreUnavailableError } from '../repository/unavailable.ts';
import type { Cluster } from './cluster.ts';
import type { LeaseManager } from './lease-manager.ts';
import { leaseOf } from './leases.ts';
import { MemberCalls, Misdirected } from './member-calls.ts';
import type { ClusterMember } from './membership.ts';

type Operation = keyof SiteActions;
type ArgsOf<Name extends Operation> = Parameters<SiteActions[Name]>[0];
type ResultOf<Name extends Operation> = Awaited<ReturnType<SiteActions[Name]>>;
type SiteOperation = Exclude<Operation, 'status'>;

interface Request {
  name: Operation;
  args: ArgsOf<Operation>;
}

/** In renewals. A dead member's sites are taken over within about six. */
const PATIENCE = 30;
const STATUS_LIMIT_MS = 5000;
const AT_HOSTS = 'Digests wait at their hosts. ';
const DATABASE_LIMIT_MS = 4000;

/** Has the holder of a site do what is asked, whichever member was asked. */
export class ForwardedActions implements SiteActions {
  readonly calls: MemberCalls<Request>;
  readonly #cluster: Cluster;
  readonly #local: LocalWork;
  readonly #leaseManager: LeaseManager;

  constructor(cluster: Cluster, local: LocalWork, leaseManager: LeaseManager) {
    this.#cluster = cluster;
    this.#local = local;
    this.#leaseManager = leaseManager;
    this.calls = new MemberCalls(cluster.database, cluster.membership, (request, run) => this.#doHere(request, run));
  }

  async watch(args: ArgsOf<'watch'>, run: Requester): Promise<ResultOf<'watch'>> {
    await this.#cluster.leases.allot(leaseOf(args.site), keyIn(args.wish.via ?? ''));
    return this.#atHolder('watch', args, run);
  }

  unwatch(args: ArgsOf<'unwatch'>): Promise<ResultOf<'unwatch'>> {
    return this.#atHolder('unwatch', args);
  }

  sync(args: ArgsOf<'sync'>, run: Requester): Promise<ResultOf<'sync'>> {
    return this.#atHolder('sync', args, run);
  }

  block(args: ArgsOf<'block'>): Promise<ResultOf<'block'>> {
    return this.#atHolder('block', args);
  }

  preview(args: ArgsOf<'preview'>): Promise<ResultOf<'preview'>> {
    return this.#atHolder('preview', args);
  }

  async pageStatus(args: ArgsOf<'pageStatus'>): Promise<SiteStatus[]> {
    const statuses = await this.status({ sites: [args.site] });
    if (statuses[0]?.state === 'stalled') return statuses;
    return (await this.#atHolder('pageStatus', args)).map((status) => ({ ...statuses[0], ...status }));
  }

  /** It waits for no take-over and for no database: it says that they are lacking. */
  async status({ sites }: ArgsOf<'status'>): Promise<SiteStatus[]> {
    const { database, membership, leases } = this.#cluster;
    if (membership.problem) return this.#stalled(sites, AT_HOSTS + membership.problem, false);
    try {
      const asking = Promise.all([leases.holdersOf(sites.map(leaseOf)), membership.readRoster()]);
      const [holders, roster] = await within(systemClock, DATABASE_LIMIT_MS, asking, () => {
        throw new StoreUnavailableError(`The database ${database.label} is slow to answer.`);
      });
      const byHolder = groupBy(sites, (site) => livingMember(roster, holders.get(leaseOf(site))));
      const statuses = await Promise.all([...byHolder].map(([holder, own]) => this.#statusFrom(holder, own)));
      const bySite = new Map(statuses.flat().map((status) => [status.site, status]));
      return sites.flatMap((site) => bySite.get(site) ?? []);
    } catch (error) {
      if (!(error instanceof StoreUnavailableError)) throw error;
      return this.#stalled(sites, AT_HOSTS + error.message, false);
    }
  }

  async #statusFrom(holder: ClusterMember | undefined, sites: string[]): Promise<SiteStatus[]> {
    if (!holder) return this.#stalled(sites, 'It has no living member, and one is about to take it over.', true);
    const run = { progress() {}, signal: AbortSignal.timeout(STATUS_LIMIT_MS) };
    try {
      const statuses = (await this.#ask(holder, { name: 'status', args: { sites } }, run)) as SiteStatus[];
      return statuses.map((status) => ({ ...status, member: holder.home }));
    } catch (error) {
      if (error instanceof StoreUnavailableError) throw error;
      const why = run.signal.aborted ? '' : ` ${messageOf(error)}`;
      return this.#stalled(sites, `Its member ${holder.home} does not answer.${why}`, true);
    }
  }

  async #stalled(sites: string[], problem: string, hasDatabase: boolean): Promise<SiteStatus[]> {
    const statuses: SiteStatus[] = [];
    for (const site of sites) {
      const status = await stalledStatus(this.#local.status, site, problem, hasDatabase);
      if (status) statuses.push(status);
    }
    return statuses;
  }

  /** Each operation may be done again after its member has died in the middle of it. */
  async #atHolder<Name extends SiteOperation>(
    name: Name,
    args: ArgsOf<Name>,
    run = this.#unattended(),
  ): Promise<ResultOf<Name>> {
    const { membership, leases, notes } = this.#cluster;
    const lease = leaseOf(args.site);
    // One command may wait for many sites.
    setMaxListeners(0, run.signal);
    for (let attempt = 0; attempt < PATIENCE; attempt++) {
      if (attempt > 0) {
        run.progress(`${args.site}: waiting for a member to take it over`);
        await sleep(membership.intervalMs, undefined, { signal: run.signal });
      }
      const holderId = (await leases.holdersOf([lease])).get(lease);
      if (holderId === undefined) await leases.offer([lease]);
      const holder = livingMember(await membership.readRoster(), holderId);
      if (!holder) continue;
      try {
        const result = await this.#ask(holder, { name, args }, run);
        await notes.refresh();
        return result as ResultOf<Name>;
      } catch (error) {
        if (!(error instanceof Misdirected)) throw error;
      }
    }
    throw new Error(`No member has taken over ${args.site}. See: aglets members`);
  }

  #ask(holder: ClusterMember, request: Request, run: Requester): Promise<unknown> {
    return holder.id === this.#cluster.membership.id
      ? this.#doHere(request, run)
      : this.calls.call(holder, request, run);
  }

  #doHere({ name, args }: Request, run: Requester): Promise<unknown> {
    const { actions, tasks } = this.#local;
    const operation = actions[name] as (args: Request['args'], run: Requester) => Promise<unknown>;
    const sites = 'sites' in args ? args.sites : [args.site];
    return this.#leaseManager.whileHolding(sites, async () => {
      const result = await operation(args, run);
      // What was learnt of its host must outlast this member, as the watch does.
      if (name === 'watch') await this.#cluster.safeguards.share();
      // What it says of a member that was stopping, or had been given up for dead, is not the last word.
      if (tasks.closing.aborted || !sites.every((site) => this.#cluster.held.has(leaseOf(site))))
        throw new Misdirected('The site is changing hands.');
      return result;
    });
  }

  #unattended(): Requester {
    return { progress() {}, signal: this.#local.tasks.closing };
  }
}

function livingMember(roster: ClusterMember[], id: string | null | undefined): ClusterMember | undefined {
  return roster.find((member) => member.isAlive && member.id === id);
}
