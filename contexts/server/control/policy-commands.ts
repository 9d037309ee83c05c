import type { Eviction, OwnerUsage } from '../../runtime/policy/public-types.ts';
import type { Runtime } from '../../runtime/runtime.ts';

export type PolicyCommands = {
  untrust(args: { key: string; keep?: boolean }): Promise<Eviction[]>;
  evict(args: { id: string; keep?: boolean }): Promise<Eviction>;
  usage(args: object): Promise<OwnerUsage[]>;
  /** Says that the trust table has been changed. */
  reviewPolicy(args: object): Promise<void>;
};

export function policyCommands({ warden, quotas }: Runtime): PolicyCommands {
  return {
    untrust: ({ key, keep }) => warden.untrust(key, { keep }),
    evict: ({ id, keep }) => warden.evict(id, { keep }),
    usage: async () => quotas.usage(),
    reviewPolicy: () => warden.review(),
  };
}
