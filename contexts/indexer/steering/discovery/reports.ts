import type { ScopePattern } from './scope-patterns.ts';

export const CANDIDATE_STATES = [
  'waiting',
  'probing',
  'retrying',
  'scouting',
  'crawled',
  'pushed',
  'covered',
  'unwatched',
  'rejected',
  'silent',
] as const;

export type CandidateState = (typeof CANDIDATE_STATES)[number];

export const CANDIDATE_PAGE = { usual: 50, most: 10_000 };

export interface CandidateReport {
  id: number;
  /** A URL, or a bare name and path. */
  address: string;
  state: CandidateState;
  reason: string;
  attempts: number;
  nextTry?: string;
  /** The page whose link brought it. A seed has none. */
  linkedFrom?: string;
  /** The site that its probe found, after redirects. */
  site?: string;
}

export interface CandidatesReport {
  counts: Record<CandidateState, number>;
  candidates: CandidateReport[];
  /** The `after` for the next page, if there is one. */
  next?: number;
}

export interface SeedReport {
  added: number;
  /** They had been given up, and are tried again. */
  renewed: number;
  known: number;
}

export interface ScopeReport extends ScopePattern {
  candidates: number;
  /** The links that a bound has kept out since the scope last changed. */
  passedOver: number;
}
