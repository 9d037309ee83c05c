import type { FeedPosition } from '../../repository/repository.ts';
import type { CandidateAddress } from './addresses.ts';
import type { CandidateState, ScopeReport, SeedReport } from './reports.ts';
import type { ScopePattern } from './scope-patterns.ts';

export interface CandidateRecord extends CandidateAddress {
  id: number;
  state: CandidateState;
  reason: string;
  remark: string | null;
  attempts: number;
  /** When it is to be probed, or its lease ends. Null once it is settled. */
  dueAt: number | null;
  /** The page whose link brought it. Null for a seed. */
  linkedFrom: string | null;
  /** The site that its probe found. */
  site: string | null;
}

export interface CandidateOutcome {
  state: CandidateState;
  reason: string;
  /** From its probe. Unlike the reason, it outlasts what `settleSite` does. */
  remark?: string;
  dueAt?: number;
  site?: string;
}

/** The hosts in scope that one page links to. */
export interface PageLinks {
  page: URL;
  links: { address: CandidateAddress; pattern: ScopePattern }[];
}

export interface LinkBounds {
  perPage: number;
  /** For all pages of one host together. */
  perHost: number;
  /** How many links away from a site that the operator has named. */
  depth: number;
}

/** An indexer's candidates and scope. */
export interface CandidateStore {
  /** One transaction. Those that were given up are tried anew. */
  addSeeds(addresses: CandidateAddress[], isPrivate: boolean, now: number): Promise<SeedReport>;
  removeSeeds(addresses: CandidateAddress[]): Promise<number>;
  /** Undefined if no seed is on that host. Every request waits for this, so it answers at once. */
  seedAt(host: string): { isPrivate: boolean } | undefined;

  patterns(): Promise<ScopeReport[]>;
  /** Both make `linkPosition` undefined, so that all pages are read again. */
  putPatterns(patterns: ScopePattern[]): Promise<void>;
  /** The candidates that they brought go too, unless those are watched. */
  removePatterns(patterns: string[]): Promise<void>;
  linkPosition(): Promise<FeedPosition | undefined>;
  /** Adds hosts that are no candidates yet, within the bounds and their patterns' limits. Returns how many. */
  addLinks(pages: PageLinks[], bounds: LinkBounds, position: FeedPosition, now: number): Promise<number>;

  /** The one that has been due longest, on a host with no other lease. */
  lease(now: number, until: number): Promise<CandidateRecord | undefined>;
  releaseAll(now: number): Promise<void>;
  nextDue(): Promise<number | undefined>;
  endLease(id: number): Promise<void>;
  settle(id: number, settlement: CandidateOutcome): Promise<void>;
  /** For the candidates that led to this site, if they are in one of these states. */
  settleSite(site: string, from: CandidateState[], settlement: CandidateOutcome): Promise<void>;

  counts(): Promise<Partial<Record<CandidateState, number>>>;
  /** In order of id. */
  list(range: { state?: CandidateState; host?: string; after: number; limit: number }): Promise<CandidateRecord[]>;

  close(): Promise<void>;
}
