import type { Runtime } from '../../runtime/runtime.ts';
import type { Eviction, OwnerUsage } from '../../runtime/services/policy/public-types.ts';

export type PolicyCommands = ReturnType<typeof policyCommands>;

export function policyCommands({ enforcer, quotas, residents }: Runtime) {
  return {
    untrust: ({ key, keep }: { key: string; keep?: boolean }): Promise<Eviction[]> => enforcer.untrust(key, { keep }),
    async evict({ id, keep }: { id: string; keep?: boolean }): Promise<Eviction & { owner: string }> {
      const owner = residents.load(id)?.passport.owner ?? '';
      return { ...(await enforcer.evict(id, { keep })), owner };
    },
    usage: async (_args: object): Promise<OwnerUsage[]> => quotas.usage(),
    /** Says that the trust table has been changed. */
    reviewPolicy: (_args: object): Promise<void> => enforcer.review(),
  };
}
