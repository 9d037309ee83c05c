import type { Identity } from '../../../../atp/identity/identity.ts';
import type { Environment } from '../../core/environment.ts';
import type { DomainName, ProtectionDomain } from '../../domains/domain.ts';
import type { Store } from '../../store/store.ts';
import { DEFAULT_POLICY, type Policy } from './effective.ts';
import { Holds } from './holds.ts';
import { Policies } from './policies.ts';
import type { PolicyInput } from './public-types.ts';
import { Quotas } from './quotas.ts';
import { Reach } from './reach.ts';

export type Governance = Pick<Environment, 'policies' | 'quotas' | 'reach' | 'holds'>;

interface GovernanceOptions {
  server: string;
  identity: Identity;
  store: Store;
  domains: Record<DomainName, ProtectionDomain>;
  limits?: { memoryBytes?: number };
  policy?: PolicyInput;
}

/** Joins the parts that hold owners to their policies. */
export function govern(
  options: GovernanceOptions,
  ground: Pick<Environment, 'transport' | 'limits' | 'clock' | 'places' | 'events'>,
): Governance {
  const { server, identity, store, domains, policy: config } = options;
  const builtIn: Policy = {
    ...DEFAULT_POLICY,
    memory: options.limits?.memoryBytes ?? DEFAULT_POLICY.memory,
    storage: ground.limits.storageSize,
  };
  const { clock } = ground;
  const policies = new Policies({ self: identity.owner, server, trust: store.trust, clock, builtIn, config });
  const parts = { ...ground, identity, store, policies };
  const memoryOf = (owner: string): number => domains.sandbox.memoryOf?.(owner) ?? 0;
  return {
    policies,
    quotas: new Quotas({ ...parts, memoryOf }),
    reach: new Reach(parts),
    holds: new Holds(parts),
  };
}
