import { exclusionOf } from '../../../../lib/watch-paths.ts';
import { DEFAULT_LIMITS } from '../../core/limits.ts';
import { DEFAULT_MEMORY_BYTES } from '../../domains/sandbox/worker-protocol.ts';
import type { Policy } from '../../store/tables/stored-policy.ts';
import type { Trust } from '../../store/tables/trust-table.ts';
import type { PolicyConfig } from './schema.ts';

/** Those of a web host. A server with no sites lets visitors go on tour. */
export const DEFAULT_POLICY: Policy = {
  sites: 'all',
  paths: 'all',
  excludePaths: [],
  cpu: 2,
  memory: DEFAULT_MEMORY_BYTES,
  storage: DEFAULT_LIMITS.storageSize,
  aglets: 20_000,
  clones: 10_000,
  bytesPerDay: 20 * 2 ** 30,
  reach: 'trusted',
  destinations: [],
  hours: 'always',
  timeZone: 'UTC',
};

const OWN_POLICY: Partial<Policy> = {
  cpu: Number.POSITIVE_INFINITY,
  aglets: Number.POSITIVE_INFINITY,
  clones: Number.POSITIVE_INFINITY,
  bytesPerDay: Number.POSITIVE_INFINITY,
  reach: 'any',
};

export interface PolicySources {
  owner: string;
  /** This server's own owner, who is no visitor. */
  self: string;
  trust: Trust | undefined;
  /** For one that has been untrusted: what it had until then. */
  former?: Trust;
  config?: PolicyConfig;
  builtIn?: Policy;
}

/**
 * Each source overrides those before it: built in, the defaults, the owner's entry, the flags of `aglets trust`.
 * But a flag that excludes one more path must not offer those that the config file excludes.
 */
export function effectivePolicy(sources: PolicySources): Policy {
  const { owner, self, trust, former, config = {}, builtIn = DEFAULT_POLICY } = sources;
  const entry = config.owners?.[owner];
  if (owner === self) return overridden(builtIn, OWN_POLICY, entry);
  const configured = overridden(builtIn, config.defaults, entry);
  const flags = (trust ?? former)?.policy;
  return overridden(configured, flags, {
    sites: trust?.sites === 'all' ? undefined : (trust?.sites ?? []),
    excludePaths: [...new Set([...configured.excludePaths, ...(flags?.excludePaths ?? [])])],
  });
}

function overridden(policy: Policy, ...layers: (Partial<Policy> | null | undefined)[]): Policy {
  const settings = layers.flatMap((layer) => Object.entries(layer ?? {})).filter(([, value]) => value !== undefined);
  return { ...policy, ...Object.fromEntries(settings) };
}

/** The policy that holds for a visitor, or that would once it was trusted with no flags. */
export interface Prospect {
  policy: Policy;
  isAdmitted: boolean;
}

export function prospectOf(sources: PolicySources): Prospect {
  const trust = sources.trust ?? sources.former ?? { key: sources.owner, domain: 'sandbox', sites: 'all' };
  return { policy: effectivePolicy({ ...sources, trust }), isAdmitted: sources.trust !== undefined };
}

export function offersSite({ sites }: Policy, site: string): boolean {
  return sites === 'all' || sites.includes(site);
}

export function offersPage({ paths, excludePaths }: Policy, url: string): boolean {
  if (paths.length === 0) return false;
  return exclusionOf(url, { include: paths === 'all' ? [] : paths, exclude: excludePaths }) === undefined;
}
