// What programs that embed a server see of policy. It depends on nothing, so that their types need no other package.

/** Bytes, or text such as `256MB`. */
type Size = number | string;
type OneOrMore = string | string[];

/** docs/reference/settings.md says what each means. */
export interface PolicySettingsInput {
  sites?: OneOrMore;
  paths?: OneOrMore;
  excludePaths?: OneOrMore;
  /** In cores, or text such as `25%`. */
  cpu?: number | string;
  memory?: Size;
  storage?: Size;
  aglets?: number;
  clones?: number;
  bytesPerDay?: Size;
  reach?: 'home' | 'trusted' | 'tour' | 'any';
  destinations?: OneOrMore;
  hours?: OneOrMore;
  timeZone?: string;
}

export interface PolicyInput {
  defaults?: PolicySettingsInput | null;
  /** By key. An entry admits nobody. */
  owners?: Record<string, PolicySettingsInput | null> | null;
}

/** A null quota is no limit. */
export interface Measure {
  used: number;
  quota: number | null;
}

/** What `usage` gives for each owner. */
export interface OwnerUsage {
  owner: string;
  /** Why its aglets may not run now. */
  waiting?: string;
  /** What it may read, under all of its policy. */
  reads: { sites: string[] | 'all'; paths: string[] | 'all'; excludePaths: string[] };
  /** Its posts that wait for the operator to release or discard them. */
  heldPosts: number;
  /** Since this server started. */
  cpuSeconds: number;
  /** In cores, over about the last minute. */
  cpu: Measure;
  memory: Measure;
  storage: Measure;
  aglets: Measure;
  clones: Measure;
  /** Sent today, by UTC. */
  bytes: Measure;
}

/** What `evict` and `untrust` give for each aglet. */
export interface Eviction {
  id: string;
  /** `leaving`: its home has not yet said whether it took it. */
  outcome: 'home' | 'kept' | 'leaving';
  home: string;
  /** Why it is not at home, unless it was to be kept. */
  reason?: string;
}
