import type { Runtime } from '../../runtime/runtime.ts';
import type { Eviction, OwnerUsage } from '../../runtime/services/policy/public-types.ts';

export type PolicyCommands = {
  untrust(args: { key: string; keep?: boolean }): Promise<Eviction[]>;
  evict(args: { id: string; keep?: boolean }): Promise<Eviction & { owner: string }>;
  usage(args: object): Promise<OwnerUsage[]>;
  /** Says that the trust table has been changed. */
  reviewPolicy(args: object): Promise<void>;
};

export function policyCommands({ enforcer, quotas, residents }: Runtime): PolicyCommands {
  return {
    untrust: ({ key, keep }) => enforcer.untrust(key, { keep }),
    async evict({ id, keep }) {
      const owner = residents.load(id)?.passport.owner ?? '';
      return { ...(await enforcer.evict(id, { keep })), owner };
    },
    usage: async () => quotas.usage(),
    reviewPolicy: () => enforcer.review(),
  };
}
