import { type Metric, type Sample, sharedLook } from '../../common/metric.ts';
import type { OwnerUsage } from '../../runtime/services/policy/public-types.ts';

const RESOURCES = ['cpu', 'memory', 'storage', 'aglets', 'clones', 'bytes'] as const;

/** Only keys that the operator has admitted become labels. */
export function ownerMetrics(usage: () => OwnerUsage[]): Metric[] {
  const owners = sharedLook(async () => usage());
  const byResource = (side: 'used' | 'quota') => async (): Promise<Sample[]> =>
    (await owners()).flatMap((each) =>
      RESOURCES.flatMap((resource): Sample[] => {
        const value = each[resource][side];
        return value === null ? [] : [[{ owner: each.owner, resource }, value]];
      }),
    );
  return [
    {
      name: 'owner_cpu_seconds_total',
      help: "Processor time of an owner's aglets.",
      read: async () => (await owners()).map(({ owner, cpuSeconds }) => [{ owner }, cpuSeconds]),
    },
    { name: 'owner_used', help: 'What an owner uses: in cores, bytes or aglets.', read: byResource('used') },
    { name: 'owner_quota', help: 'What its policy lets an owner use.', read: byResource('quota') },
  ];
}
