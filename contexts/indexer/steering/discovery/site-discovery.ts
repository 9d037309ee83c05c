import { messageOf } from '../../../../lib/error-record.ts';
import type { Candidates, FoundSite, ProbingTerms } from '../../../../lib/services/candidates.ts';
import { MINUTE_MS } from '../../../../lib/time-units.ts';
import type { Hooks } from '../../../server/hooks.ts';
import { PAGE_TIME_LIMIT_MS } from '../../../sites/basics/limits.ts';
import type { Fetcher } from '../../../sites/crawler/fetching/fetcher.ts';
import { ReaderThread } from '../../../sites/reader/reader-thread.ts';
import type { BackgroundTasks } from '../../background-tasks.ts';
import type { Intake } from '../../intake/intake.ts';
import type { Repository } from '../../repository/repository.ts';
import type { BuiltInAglets } from '../built-in-aglets.ts';
import { urlsOf } from './addresses.ts';
import { Adoption, unwatched, type Watches } from './adoption.ts';
import type { CandidateStore, LinkBounds } from './candidate-store.ts';
import { candidateMetric, type DiscoveryCommands, discoveryCommands } from './discovery-commands.ts';
import { DiscoveryScope, LINK_BOUNDS } from './scope.ts';
import { webService } from './web-service.ts';

export type DiscoveryLimits = ProbingTerms & LinkBounds;

/** `takeOver` gets the found sites in place of anyone else, so that probes can be measured alone. */
export type ProbingOptions = Partial<DiscoveryLimits> & { takeOver?(found: FoundSite): Promise<void> };

const DISCOVERY_LIMITS: DiscoveryLimits = {
  probes: 32,
  requestMs: 10_000,
  deadlineMs: 3 * MINUTE_MS,
  retriesMs: [MINUTE_MS, 15 * MINUTE_MS, 240 * MINUTE_MS, 1440 * MINUTE_MS],
  ...LINK_BOUNDS,
};

const DISPATCHER = 'probe-dispatcher';
const WAKING = 'wake the dispatcher of probes';
const BEING_SCOUTED = 'it is crawled once it passes: see `aglets scouts`';
const READING = 'look for candidates among links';

interface DiscoveryParts {
  store: CandidateStore;
  builtIns: BuiltInAglets;
  fetcher: Fetcher;
  repository: Repository;
  intake: Pick<Intake, 'listen'>;
  tasks: BackgroundTasks;
  hooks: Hooks;
  watches: Watches;
  /** Has a found site judged before it is crawled. It resolves once it has stored one, and may get it twice. */
  scout(found: FoundSite): Promise<void>;
  options?: ProbingOptions;
}

/** The host's side of discovery: it keeps the candidates for the probes' dispatcher, and acts on what that decides. */
export class SiteDiscovery {
  readonly commands: DiscoveryCommands;
  readonly #parts: DiscoveryParts;
  readonly #limits: DiscoveryLimits;
  readonly #scope: DiscoveryScope;
  readonly #adoption: Adoption;

  constructor(parts: DiscoveryParts) {
    const { store, builtIns, fetcher, repository, intake, tasks, hooks, watches } = parts;
    this.#parts = parts;
    this.#limits = { ...DISCOVERY_LIMITS, ...parts.options };
    this.#scope = new DiscoveryScope(store, repository, this.#limits, tasks.clock);
    this.#adoption = new Adoption(watches, this.#scope);
    const work = { wakeProbes: () => this.#wakeProbes(), readLinks: () => this.#readLinks() };
    this.commands = discoveryCommands(store, this.#scope, work, tasks.clock);

    hooks.onStop(() => store.close());
    hooks.measure(candidateMetric(store));
    fetcher.allow((url) => this.#scope.reachOf(url));
    const thread = new ReaderThread(PAGE_TIME_LIMIT_MS);
    hooks.onStop(() => thread.close());
    builtIns.offer('web', webService(fetcher, thread));
    builtIns.offer('candidates', this.#service());
    builtIns.onStarted(() => {
      this.#wakeProbes();
      this.#readLinks();
    });
    intake.listen(({ digest }) => digest.changes.length > 0 && this.#readLinks());
    watches.watchCopies.onEnd((site) =>
      tasks.run(
        `note that ${site} is unwatched`,
        store.settleSite(site, ['crawled', 'pushed', 'covered'], unwatched(site)),
      ),
    );
  }

  /** Call it before any aglet runs. */
  load(): Promise<void> {
    return this.#scope.load();
  }

  /** Resolves to whether the site is watched now. It is not if the operator has unwatched it, or taken it out of scope. */
  async crawl(site: string): Promise<boolean> {
    const settlement = await this.#adoption.adopt(site, 'crawl');
    await this.#parts.store.settleSite(site, ['probing', 'scouting'], settlement);
    return settlement.state === 'crawled' || settlement.state === 'covered';
  }

  #service(): Candidates {
    const { store, hooks } = this.#parts;
    const { clock } = this.#parts.tasks;
    const isStopping = (): boolean => hooks.phase === 'stopping';
    // A stop cuts probes short, which says nothing about their sites. The next start takes their leases back.
    const fail: CandidateStore['settle'] = async (id, settlement) => {
      if (!isStopping()) await store.settle(id, settlement);
    };
    return {
      begin: async () => {
        await store.releaseAll(clock.now());
        const { probes, requestMs, deadlineMs, retriesMs } = this.#limits;
        return { probes, requestMs, deadlineMs, retriesMs };
      },
      lease: async (forMs) => {
        for (;;) {
          const record = !isStopping() && (await store.lease(clock.now(), clock.now() + forMs));
          if (!record) return undefined;
          const urls = urlsOf(record);
          const obstacle = this.#adoption.obstacleTo(urls[0] as string);
          if (!obstacle) return { id: record.id, urls, attempts: record.attempts };
          await store.settle(record.id, obstacle);
        }
      },
      async timeToNext() {
        const dueAt = await store.nextDue();
        return dueAt && Math.max(dueAt - clock.now(), 0);
      },
      push: async (id, site) => {
        const settlement = await this.#adoption.adopt(site, 'push').catch(messageOf);
        if (typeof settlement === 'string') return settlement;
        await store.settle(id, { site, ...settlement });
        return undefined;
      },
      handOver: (id, found, remark) => this.#handOver(id, found, remark),
      postpone: (id, forMs, reason) => fail(id, { state: 'retrying', reason, dueAt: clock.now() + forMs }),
      giveUp: (id, state, reason) => fail(id, { state, reason }),
    };
  }

  async #handOver(id: number, found: FoundSite, remark?: string): Promise<void> {
    const { store } = this.#parts;
    const { site } = found;
    const obstacle = this.#adoption.obstacleTo(site);
    if (obstacle) return store.settle(id, { site, ...obstacle });
    // It stays due until it is safely in other hands, which may have it crawled before they even say so.
    const dueAt = this.#parts.tasks.clock.now() + this.#limits.deadlineMs;
    await store.settle(id, { state: 'scouting', reason: '', site, remark, dueAt });
    const { takeOver } = this.#parts.options ?? {};
    if (!takeOver) await store.settleSite(site, ['scouting'], { state: 'scouting', reason: BEING_SCOUTED });
    await (takeOver ?? this.#parts.scout)(found);
    await store.endLease(id);
  }

  /** While there is work it is woken now and then, so that one that was disposed of gets a successor. */
  #wakeProbes(afterMs = 0): void {
    const { store, builtIns, tasks } = this.#parts;
    tasks.after(WAKING, afterMs, async () => {
      const dueAt = await store.nextDue();
      if (dueAt === undefined) return;
      this.#wakeProbes(MINUTE_MS);
      await builtIns.send(DISPATCHER, 'wake');
    });
  }

  #readLinks(): void {
    const { tasks } = this.#parts;
    if (!this.#scope.hasPatterns || tasks.has(READING)) return;
    tasks.after(READING, 0, async () => {
      const added = await this.#scope.readOn();
      if (added) this.#wakeProbes();
      if (added !== undefined) this.#readLinks();
    });
  }
}
