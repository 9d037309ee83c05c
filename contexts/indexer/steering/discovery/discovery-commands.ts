import type { Metric } from '../../../common/metric.ts';
import type { Clock } from '../../../common/time/clock.ts';
import { type CandidateAddress, describeAddress, isLiteral } from './addresses.ts';
import type { CandidateRecord, CandidateStore } from './candidate-store.ts';
import {
  CANDIDATE_PAGE,
  CANDIDATE_STATES,
  type CandidateReport,
  type CandidateState,
  type CandidatesReport,
  type ScopeReport,
  type SeedReport,
} from './reports.ts';
import type { DiscoveryScope } from './scope.ts';
import { DEFAULT_SCOPE_LIMIT, parsePattern } from './scope-patterns.ts';

/** An address as a row, so that a million fit in one command. */
export type Seed = [scheme: CandidateAddress['scheme'], host: string, path: string];

export type DiscoveryCommands = ReturnType<typeof discoveryCommands>;

interface WakeUps {
  wakeProbes(): void;
  readLinks(): void;
}

export function discoveryCommands(store: CandidateStore, scope: DiscoveryScope, work: WakeUps, clock: Clock) {
  const addressesOf = (seeds: Seed[]): CandidateAddress[] =>
    seeds.map(([scheme, host, path]) => ({ scheme, host, path }));
  const changing = async (change: Promise<void>): Promise<ScopeReport[]> => {
    await change;
    work.readLinks();
    return store.patterns();
  };
  return {
    async seed({ seeds, isPrivate = false }: { seeds: Seed[]; isPrivate?: boolean }): Promise<SeedReport> {
      const report = await store.addSeeds(addressesOf(seeds), isPrivate, clock.now());
      work.wakeProbes();
      return report;
    },
    unseed: async ({ seeds }: { seeds: Seed[] }): Promise<{ removed: number }> => ({
      removed: await store.removeSeeds(addressesOf(seeds)),
    }),

    /** These three give the whole scope as it then is. */
    async addScope(args: { patterns: string[]; isPrivate?: boolean; limit?: number }): Promise<ScopeReport[]> {
      const { patterns, isPrivate, limit } = args;
      const known = new Map((await store.patterns()).map((each) => [each.pattern, each]));
      const entries = patterns.map(parsePattern).map((pattern) => ({
        pattern,
        isPrivate: isPrivate ?? known.get(pattern)?.isPrivate ?? isLiteral(pattern),
        limit: limit ?? known.get(pattern)?.limit ?? DEFAULT_SCOPE_LIMIT,
      }));
      if (entries.some((each) => each.pattern === '*' && each.isPrivate))
        throw new Error(
          'With * and --private, any page could send the indexer into your network. Name your own domain.',
        );
      return changing(scope.add(entries));
    },
    removeScope: async ({ patterns }: { patterns: string[] }): Promise<ScopeReport[]> =>
      changing(scope.remove(patterns.map(parsePattern))),
    scope: (_args: object): Promise<ScopeReport[]> => store.patterns(),

    async candidates(args: {
      state?: CandidateState;
      host?: string;
      after?: number;
      limit?: number;
    }): Promise<CandidatesReport> {
      const { state, host, after = 0, limit = CANDIDATE_PAGE.usual } = args;
      const records = await store.list({ state, host, after, limit: limit + 1 });
      const candidates = records.slice(0, limit).map(reportOf);
      return { counts: await countsIn(store), candidates, next: records[limit] && candidates.at(-1)?.id };
    },
  };
}

export function candidateMetric(store: CandidateStore): Metric {
  return {
    name: 'candidates',
    help: 'Candidate sites, by state. Those in "probing" are the outstanding probes.',
    read: async () => Object.entries(await countsIn(store)).map(([state, count]) => [{ state }, count]),
  };
}

async function countsIn(store: CandidateStore): Promise<CandidatesReport['counts']> {
  const counts = await store.counts();
  return Object.fromEntries(CANDIDATE_STATES.map((state) => [state, counts[state] ?? 0])) as CandidatesReport['counts'];
}

function reportOf(record: CandidateRecord): CandidateReport {
  const { id, state, reason, remark, attempts, dueAt, linkedFrom, site } = record;
  return {
    id,
    address: describeAddress(record),
    state,
    reason: [reason, remark].filter(Boolean).join('; '),
    attempts,
    nextTry: state === 'retrying' && dueAt !== null ? new Date(dueAt).toISOString() : undefined,
    linkedFrom: linkedFrom ?? undefined,
    site: site ?? undefined,
  };
}
