import type { RuntimeBasics } from '../../core/core.ts';
import type { DomainName, ProtectionDomain } from '../../domains/domain.ts';
import { Admission } from './admission.ts';
import { DEFAULT_POLICY } from './effective.ts';
import { Holds } from './holds.ts';
import { Keyring } from './keyring.ts';
import { Policies } from './policies.ts';
import type { PolicyInput } from './public-types.ts';
import { Quotas } from './quotas.ts';
import { Reach } from './reach.ts';

/** The parts that hold owners to their policies. */
export interface PolicyParts {
  keyring: Keyring;
  admission: Admission;
  policies: Policies;
  quotas: Quotas;
  reach: Reach;
  holds: Holds;
}

interface PolicyOptions {
  server: string;
  domains: Record<DomainName, ProtectionDomain>;
  isNative?(bundle: string): boolean;
  limits?: { memoryBytes?: number };
  policy?: PolicyInput;
}

export function makePolicyParts(
  options: PolicyOptions,
  basics: Omit<RuntimeBasics, 'hooks' | 'isStopping'>,
): PolicyParts {
  const { server, domains, policy: config, isNative = () => false } = options;
  const { identity, store, clock, limits } = basics;
  const builtIn = {
    ...DEFAULT_POLICY,
    memory: options.limits?.memoryBytes ?? DEFAULT_POLICY.memory,
    storage: limits.storageSize,
  };
  const policies = new Policies({ self: identity.owner, server, trust: store.trust, clock, builtIn, config });
  const keyring = new Keyring(identity, store, () => clock.now());
  const parts = { ...basics, policies };
  return {
    keyring,
    admission: new Admission({ owner: identity.owner, server, trust: store.trust, keyring, policies, isNative }),
    policies,
    quotas: new Quotas({ ...parts, memoryOf: (owner) => domains.sandbox.memoryOf?.(owner) ?? 0 }),
    reach: new Reach(parts),
    holds: new Holds(parts),
  };
}
